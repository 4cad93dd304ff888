from django.urls import include, path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.webhooks import hooks
from services.webhooks.models import Delivery, Topic, Webhook
from web.api.base import Endpoint, lists


class WebhookSerializer(serializers.ModelSerializer):
    topics = serializers.ListField(child=serializers.CharField())
    secret = serializers.CharField(required=False, help_text="Only in the answer that creates it.")

    class Meta:
        model = Webhook
        fields = ["id", "host", "topics", "allow_local", "created_at", "secret"]


class NewWebhook(serializers.Serializer):
    url = serializers.CharField(max_length=hooks.LONGEST_URL)
    topics = serializers.ListField(
        child=serializers.ChoiceField(Topic.choices), default=Topic.values, max_length=100
    )
    allow_local = serializers.BooleanField(
        default=False, help_text="Opens the server's own network. For administrators."
    )


class DeliverySerializer(serializers.ModelSerializer):
    payload = serializers.DictField()

    class Meta:
        model = Delivery
        fields = ["id", "topic", "payload", "status", "attempts", "result", "created_at"]


@extend_schema(tags=["webhooks"])
class Webhooks(Endpoint):
    @lists(WebhookSerializer, "List webhooks")
    def get(self, request: Request, id: int) -> Response:
        webhooks = hooks.webhooks_of(self.user, id)
        return self.newest_first(WebhookSerializer, webhooks)

    @extend_schema(summary="Add a webhook", request=NewWebhook, responses={201: WebhookSerializer})
    def post(self, request: Request, id: int) -> Response:
        webhook, secret = hooks.create_webhook(self.user, id, **self.body(NewWebhook))
        return self.show(WebhookSerializer, webhook, 201, secret=secret)


@extend_schema(tags=["webhooks"])
class OneWebhook(Endpoint):
    @extend_schema(summary="Delete a webhook", responses={204: None})
    def delete(self, request: Request, id: int, webhook: int) -> Response:
        hooks.delete_webhook(self.user, id, webhook)
        return Response(status=204)


@extend_schema(tags=["webhooks"])
class Ping(Endpoint):
    @extend_schema(summary="Send a test", request=None, responses={201: DeliverySerializer})
    def post(self, request: Request, id: int, webhook: int) -> Response:
        return self.show(DeliverySerializer, hooks.ping(self.user, id, webhook), 201)


@extend_schema(tags=["webhooks"])
class Deliveries(Endpoint):
    @lists(DeliverySerializer, "List deliveries")
    def get(self, request: Request, id: int, webhook: int) -> Response:
        deliveries = hooks.webhook_for(self.user, id, webhook).deliveries.all()
        return self.newest_first(DeliverySerializer, deliveries)


@extend_schema(tags=["webhooks"])
class Redelivery(Endpoint):
    @extend_schema(summary="Send a delivery again", request=None, responses=DeliverySerializer)
    def post(self, request: Request, id: int, webhook: int, delivery: int) -> Response:
        return self.show(DeliverySerializer, hooks.redeliver(self.user, id, webhook, delivery))


of_a_project = [
    path("", Webhooks.as_view()),
    path("<int:webhook>/", OneWebhook.as_view()),
    path("<int:webhook>/ping/", Ping.as_view()),
    path("<int:webhook>/deliveries/", Deliveries.as_view()),
    path("<int:webhook>/deliveries/<int:delivery>/retry/", Redelivery.as_view()),
]
urlpatterns = [path("projects/<int:id>/webhooks/", include(of_a_project))]
