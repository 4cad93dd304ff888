"""The board, the inbox, and the order of tasks."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.tasks.overview import board, inbox, queue_order
from web.api.base import Endpoint, Id, Limit, NamedChoice, lists
from web.api.task_shapes import TaskSummarySerializer


class CardSerializer(serializers.Serializer):
    project = serializers.IntegerField(source="project.id")
    task = TaskSummarySerializer(allow_null=True)
    job = serializers.CharField(help_text="Empty for a task that needs a person.")
    waits_for = serializers.ChoiceField(board.Wait.choices, allow_null=True)


class ColumnSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    cards = CardSerializer(many=True, help_text="The first `limit` of them.")


class BoardSerializer(serializers.Serializer):
    needs_person = ColumnSerializer()
    running = ColumnSerializer()
    waiting = ColumnSerializer()


class BoardQuery(Limit):
    project = Id(source="project_id", required=False)


class NewPriority(serializers.Serializer):
    priority = NamedChoice(queue_order.Priority)


class NewPlace(serializers.Serializer):
    before = Id(help_text="A task of the same project.")


class QueueBoard(Endpoint):
    @extend_schema(
        summary="Read what needs a person, runs and waits",
        parameters=[BoardQuery],
        responses=BoardSerializer,
    )
    def get(self, request: Request) -> Response:
        return self.show(BoardSerializer, board.board(self.user, **self.query(BoardQuery)))


class Inbox(Endpoint):
    @lists(TaskSummarySerializer, "List the tasks that wait for you", tags=["queue"])
    def get(self, request: Request) -> Response:
        tasks = inbox.waiting_for(self.user).defer("request", "goals", "answer")
        return self.newest_first(TaskSummarySerializer, tasks)


class TaskPriority(Endpoint):
    @extend_schema(
        summary="Set a task's priority", request=NewPriority, responses=TaskSummarySerializer
    )
    def post(self, request: Request, id: int) -> Response:
        task = queue_order.set_priority(self.user, id, **self.body(NewPriority))
        return self.show(TaskSummarySerializer, task)


class TaskPlace(Endpoint):
    @extend_schema(
        summary="Put a task ahead of another", request=NewPlace, responses=TaskSummarySerializer
    )
    def post(self, request: Request, id: int) -> Response:
        task = queue_order.move_before(self.user, id, **self.body(NewPlace))
        return self.show(TaskSummarySerializer, task)


urlpatterns = [
    path("queue/", QueueBoard.as_view()),
    path("inbox/", Inbox.as_view()),
    path("tasks/<int:id>/priority/", TaskPriority.as_view()),
    path("tasks/<int:id>/reorder/", TaskPlace.as_view()),
]
