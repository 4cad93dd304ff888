"""Which model plays each role. Keys go in and never come out."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.providers import allowed, connection, routes
from services.providers.catalog import PROVIDERS
from web.api.base import Endpoint


class ModelSettingSerializer(serializers.Serializer):
    role = serializers.CharField()
    provider = serializers.CharField()
    model = serializers.CharField(help_text="Empty when the role has no model of its own.")
    url = serializers.CharField()
    effort = serializers.CharField()
    has_key = serializers.BooleanField()
    locked = serializers.BooleanField(help_text="The environment sets it.")
    problem = serializers.CharField()


class ModelSettingsSerializer(serializers.Serializer):
    roles = ModelSettingSerializer(many=True)
    problem = serializers.CharField(help_text="What keeps tasks from running, if anything.")


class ModelChoice(serializers.Serializer):
    provider = serializers.ChoiceField(list(PROVIDERS))
    model = serializers.CharField()
    url = serializers.CharField(default="", allow_blank=True)
    key = serializers.CharField(
        required=False,
        allow_blank=True,
        write_only=True,
        help_text="Left out, the stored key stays, unless the provider or the host changed.",
    )
    effort = serializers.CharField(default="", allow_blank=True)
    allow_http = serializers.BooleanField(
        default=False, help_text="Allows plain HTTP to a host other than this machine."
    )


class ModelListSerializer(serializers.Serializer):
    models = serializers.ListField(child=serializers.CharField())


class ModelTestSerializer(serializers.Serializer):
    result = serializers.CharField()


class Models(Endpoint):
    @extend_schema(summary="Read the model settings", responses=ModelSettingsSerializer)
    def get(self, request: Request) -> Response:
        return self.show(ModelSettingsSerializer, routes.overview(self.user))


class RoleModel(Endpoint):
    @extend_schema(
        summary="Set the model of a role, or the default one",
        request=ModelChoice,
        responses=ModelSettingsSerializer,
    )
    def put(self, request: Request, role: str) -> Response:
        routes.save_model(self.user, role, **self.body(ModelChoice))
        return self.show(ModelSettingsSerializer, routes.overview(self.user))

    @extend_schema(summary="Clear the model of a role", responses={204: None})
    def delete(self, request: Request, role: str) -> Response:
        routes.clear_model(self.user, role)
        return Response(status=204)


class AvailableModels(Endpoint):
    @extend_schema(summary="Ask a role's provider for its models", responses=ModelListSerializer)
    def get(self, request: Request, role: str) -> Response:
        return self.show(ModelListSerializer, {"models": connection.list_models(self.user, role)})


class AllowedModels(Endpoint):
    @extend_schema(
        summary="Read which more of a role's provider's models a task may choose",
        responses=ModelListSerializer,
    )
    def get(self, request: Request, role: str) -> Response:
        return self.show(ModelListSerializer, {"models": allowed.allowed_through(self.user, role)})

    @extend_schema(
        summary="Let tasks choose more of a role's provider's models",
        request=ModelListSerializer,
        responses=ModelListSerializer,
    )
    def put(self, request: Request, role: str) -> Response:
        allowed.allow(self.user, role, self.body(ModelListSerializer)["models"])
        return self.get(request, role)


class ModelTest(Endpoint):
    @extend_schema(summary="Try a role's model", request=None, responses=ModelTestSerializer)
    def post(self, request: Request, role: str) -> Response:
        result = connection.test_connection(self.user, role)
        return self.show(ModelTestSerializer, {"result": result})


urlpatterns = [
    path("models/", Models.as_view()),
    path("models/<slug:role>/", RoleModel.as_view()),
    path("models/<slug:role>/available/", AvailableModels.as_view()),
    path("models/<slug:role>/allowed/", AllowedModels.as_view()),
    path("models/<slug:role>/test/", ModelTest.as_view()),
]
