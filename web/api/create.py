from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.engines import ENGINES
from services.create import preflight
from web.api.base import Endpoint
from web.api.task_shapes import TaskSerializer


class PreflightLine(serializers.Serializer):
    key = serializers.CharField()
    topic = serializers.CharField()
    status = serializers.CharField(help_text="ok, absent, or missing: the task cannot start.")
    text = serializers.CharField()


class CreationSerializer(serializers.Serializer):
    starters = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="By engine. The first is the default.",
    )
    preflight = PreflightLine(many=True, help_text="A task's own also tries the sandbox.")


class ArtChoice(serializers.Serializer):
    art = serializers.CharField(help_text="generated, imported or code.")


class Creation(Endpoint):
    @extend_schema(summary="What a new game can be made with", responses=CreationSerializer)
    def get(self, request: Request) -> Response:
        starters = {name: list(engine.starters) for name, engine in ENGINES.items()}
        offer = {"starters": starters, "preflight": preflight.routes()}
        return self.show(CreationSerializer, offer)


class Art(Endpoint):
    @extend_schema(
        summary="Choose the art of a task that preflight stopped",
        request=ArtChoice,
        responses=TaskSerializer,
    )
    def post(self, request: Request, id: int) -> Response:
        task = preflight.choose_art(self.user, id, **self.body(ArtChoice))
        return self.show(TaskSerializer, task)


urlpatterns = [
    path("create/", Creation.as_view()),
    path("tasks/<int:id>/art/", Art.as_view()),
]
