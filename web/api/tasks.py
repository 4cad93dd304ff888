from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.projects.snapshots import snapshot_for
from services.tasks import events, requests
from services.tasks.access import task_for, visible_tasks
from services.tasks.models import Accept, ApprovalMode, Kind
from services.tasks.overview.file_browser import version_for
from services.tasks.requests import MAX_ATTACHMENTS, MAX_GOALS, create_task
from services.tasks.review.footage import picture_of
from services.tasks.states import State
from web.api.base import Endpoint, Id, lists, page_of
from web.api.messages import BudgetShape, images_field
from web.api.task_shapes import (
    DiffSerializer,
    EventSerializer,
    TaskSerializer,
    TaskSummarySerializer,
)
from web.attachments import by_name, read_attachment


@extend_schema_field(
    {
        "oneOf": [
            {"type": "string", "format": "binary"},
            {
                "type": "object",
                "properties": {"name": {"type": "string"}, "text": {"type": "string"}},
                "required": ["name", "text"],
            },
        ]
    }
)
class AttachmentField(serializers.Field):
    def to_internal_value(self, data: Any) -> tuple[str, bytes]:
        match data:
            case UploadedFile():
                return read_attachment(data)
            case {"name": str(name), "text": str(text)} if 0 < len(name) <= 255:
                return name, text.encode(errors="replace")
        raise serializers.ValidationError(_("Send a file, or in JSON its `name` and `text`."))


class NewTask(serializers.Serializer):
    project = serializers.IntegerField()
    kind = serializers.ChoiceField(Kind.choices, help_text="Any but `change`.")
    request = serializers.CharField()
    approval = serializers.ChoiceField(ApprovalMode.choices, default=ApprovalMode.MANUAL)
    accept = serializers.ChoiceField(
        Accept.choices,
        default=Accept.PROVEN,
        help_text="With `auto` approval, the least standing that needs no click.",
    )
    goals = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        default=list,
        max_length=MAX_GOALS,
        help_text="What has to hold when the task is done.",
    )
    attachments = serializers.ListField(
        child=AttachmentField(),
        default=list,
        max_length=MAX_ATTACHMENTS,
        help_text="Logs or other text.",
    )
    snapshot = serializers.CharField(
        required=False, allow_null=True, help_text="Work on this folder, not on the head."
    )
    images = images_field()
    follows = serializers.IntegerField(
        required=False, allow_null=True, help_text="A task whose outcome the agent is told."
    )
    budget = BudgetShape(required=False)
    model = serializers.CharField(
        default="", allow_blank=True, help_text="`provider:model`, among those set for any role."
    )
    effort = serializers.CharField(default="", allow_blank=True)
    art = serializers.CharField(
        default="", allow_blank=True, help_text="For `create`: generated, imported or code."
    )
    fps = serializers.IntegerField(
        required=False, allow_null=True, help_text="A new target frame rate: 30, 60 or 120."
    )

    def validate_attachments(self, attachments: list[tuple[str, bytes]]) -> dict[str, bytes]:
        return by_name(attachments)


class TaskTitle(serializers.Serializer):
    title = serializers.CharField()


class TaskFilter(serializers.Serializer):
    project = Id(required=False)
    state = serializers.ListField(
        source="state__in", child=serializers.ChoiceField(State.choices), required=False
    )
    kind = serializers.ChoiceField(Kind.choices, required=False)
    author = serializers.CharField(
        source="author__username", required=False, help_text="A user name."
    )


class EventQuery(serializers.Serializer):
    after = serializers.IntegerField(
        min_value=0, default=0, help_text="The number of the last event that you have."
    )
    limit = serializers.IntegerField(min_value=1, max_value=events.PAGE, default=events.PAGE)


class Tasks(Endpoint):
    @lists(TaskSummarySerializer, "List tasks, newest first", TaskFilter, operation_id="tasks_list")
    def get(self, request: Request) -> Response:
        wanted = self.query(TaskFilter)
        tasks = visible_tasks(self.user).filter(**wanted).defer("request", "goals", "answer")
        return self.newest_first(TaskSummarySerializer, tasks)

    @extend_schema(summary="Start a task", request=NewTask, responses={201: TaskSerializer})
    def post(self, request: Request) -> Response:
        body = self.body(NewTask)
        project_id, snapshot_id = body.pop("project"), body.pop("snapshot", None)
        snapshot = snapshot_for(self.user, project_id, snapshot_id) if snapshot_id else None
        task = create_task(self.user, project_id, snapshot=snapshot, **body)
        return self.show(TaskSerializer, task, 201)


class OneTask(Endpoint):
    @extend_schema(summary="Read a task", responses=TaskSerializer)
    def get(self, request: Request, id: int) -> Response:
        return self.show(TaskSerializer, task_for(self.user, id))

    @extend_schema(summary="Rename a task", request=TaskTitle, responses=TaskSerializer)
    def patch(self, request: Request, id: int) -> Response:
        return self.show(TaskSerializer, requests.rename(self.user, id, **self.body(TaskTitle)))

    @extend_schema(summary="Delete a task and its conversation", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        requests.delete(self.user, id)
        return Response(status=204)


class Events(Endpoint):
    @extend_schema(
        summary="List a task's events, oldest first",
        parameters=[EventQuery],
        responses=page_of(EventSerializer),
    )
    def get(self, request: Request, id: int) -> Response:
        task, query = task_for(self.user, id), self.query(EventQuery)
        after, limit = query["after"], query["limit"]
        found = events.events_after(task.id, after, limit + 1)
        return self.page(EventSerializer, found, limit, after=after + limit)


class Diff(Endpoint):
    @extend_schema(summary="Read what a task has changed so far", responses=DiffSerializer)
    def get(self, request: Request, id: int) -> Response:
        version = version_for(self.user, task_for(self.user, id).project_id, task=id)
        return self.show(DiffSerializer, version)


class Footage(Endpoint):
    @extend_schema(
        operation_id="get_footage",
        summary="A screenshot or clip, by its name in the candidate's `footage`",
        responses={(200, "image/png"): bytes, (200, "image/webp"): bytes},
    )
    def get(self, request: Request, id: int, number: int, name: str) -> HttpResponse:
        candidate = task_for(self.user, id).candidates.filter(number=number).first()
        return HttpResponse(*picture_of(candidate, name))


urlpatterns = [
    path("tasks/", Tasks.as_view()),
    path("tasks/<int:id>/", OneTask.as_view()),
    path("tasks/<int:id>/events/", Events.as_view()),
    path("tasks/<int:id>/diff/", Diff.as_view()),
    path(
        "tasks/<int:id>/candidate/<int:number>/footage/<str:name>",
        Footage.as_view(),
        name="task_footage",
    ),
]
