"""Which provider makes each kind of asset. Keys go in and never come out."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.assets import routes
from services.assets.catalog import PROVIDERS
from web.api.base import Endpoint
from web.api.model_settings import ModelChoice


class MediaSettingSerializer(serializers.Serializer):
    kind = serializers.CharField()
    provider = serializers.CharField(help_text="Empty when none is set.")
    model = serializers.CharField()
    url = serializers.CharField()
    price = serializers.DecimalField(12, 6, allow_null=True)
    has_key = serializers.BooleanField()
    locked = serializers.BooleanField(help_text="The environment sets it.")
    problem = serializers.CharField()


class MediaSettingsSerializer(serializers.Serializer):
    routes = MediaSettingSerializer(many=True)


class MediaChoice(ModelChoice):
    provider = serializers.CharField(help_text=", ".join(PROVIDERS))  # type: ignore[assignment]
    model = serializers.CharField(default="", allow_blank=True)
    price = serializers.DecimalField(
        12, 6, default=None, allow_null=True, help_text="US dollars for one paid request."
    )
    effort = None  # type: ignore[assignment]


@extend_schema(tags=["assets"])
class Media(Endpoint):
    @extend_schema(summary="Read the media settings", responses=MediaSettingsSerializer)
    def get(self, request: Request) -> Response:
        return _settings(self)


@extend_schema(tags=["assets"])
class MediaRoute(Endpoint):
    @extend_schema(
        summary="Set a media route", request=MediaChoice, responses=MediaSettingsSerializer
    )
    def put(self, request: Request, kind: str) -> Response:
        routes.save_route(self.user, kind, **self.body(MediaChoice))
        return _settings(self)

    @extend_schema(summary="Clear a media route", responses={204: None})
    def delete(self, request: Request, kind: str) -> Response:
        routes.clear_route(self.user, kind)
        return Response(status=204)


def _settings(view: Endpoint) -> Response:
    return view.show(MediaSettingsSerializer, {"routes": routes.current_settings(view.user)})


urlpatterns = [path("media/", Media.as_view()), path("media/<slug:kind>/", MediaRoute.as_view())]
