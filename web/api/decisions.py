"""What a person does to a task. Each route passes its body to one service function."""

from collections.abc import Callable

from django.urls import URLPattern, path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.delivery import to_folder
from services.tasks import requests
from services.tasks.models import ApprovalMode, Task
from services.tasks.review import actions, briefs, candidates, comments, plans
from web.api.base import Endpoint, Id, Shape
from web.api.task_shapes import TaskSerializer


class Feedback(serializers.Serializer):
    feedback = serializers.CharField()


class LineComment(serializers.Serializer):
    path = serializers.CharField(trim_whitespace=False)
    line = Id()
    side = serializers.ChoiceField(
        ["before", "after"], default="after", help_text="`before` for a line that was removed."
    )
    text = serializers.CharField()


class RequestedChanges(serializers.Serializer):
    feedback = serializers.CharField(
        default="", allow_blank=True, help_text="Needed if there are no comments."
    )
    comments = serializers.ListField(
        child=LineComment(), default=list, max_length=comments.MAX_COMMENTS
    )


class Refusal(serializers.Serializer):
    feedback = serializers.CharField(default="", allow_blank=True)


class Acceptance(serializers.Serializer):
    reason = serializers.CharField(
        default="", allow_blank=True, help_text="Needed when the candidate is unverified."
    )


class Continuation(serializers.Serializer):
    note = serializers.CharField(default="", allow_blank=True, help_text="Passed to the agent.")


class BriefCopy(serializers.Serializer):
    approval = serializers.ChoiceField(ApprovalMode.choices, default=ApprovalMode.MANUAL)
    confirmed = serializers.BooleanField(
        default=True, help_text="If not, the copy waits to be confirmed or revised."
    )


def _route(
    tail: str,
    service: Callable[..., Task],
    summary: str,
    shape: Shape | None = None,
    status: int = 200,
) -> URLPattern:
    class Decision(Endpoint):
        @extend_schema(summary=summary, request=shape, responses={status: TaskSerializer})
        def post(self, request: Request, id: int, **proposal: int) -> Response:
            body = self.body(shape) if shape else {}
            return self.show(TaskSerializer, service(self.user, id, **proposal, **body), status)

    return path(f"tasks/<int:id>/{tail}/", Decision.as_view())


urlpatterns = [
    _route("brief/<int:number>/confirm", briefs.confirm, "Confirm a brief"),
    _route("brief/<int:number>/revise", briefs.revise, "Have a brief rewritten", Feedback),
    _route("plan/<int:number>/approve", plans.approve, "Approve a plan"),
    _route("plan/<int:number>/refuse", plans.refuse, "Refuse a plan", Feedback),
    _route("action/<int:number>/approve", actions.approve, "Approve a command or other tool call"),
    _route("action/<int:number>/refuse", actions.refuse, "Refuse a tool call", Refusal),
    _route("candidate/<int:number>/accept", candidates.accept, "Accept a candidate", Acceptance),
    _route(
        "candidate/<int:number>/request-changes",
        comments.request_changes,
        "Send a candidate back",
        RequestedChanges,
    ),
    _route("stop", requests.stop, "Stop a task"),
    _route("continue", requests.resume, "Continue a stopped or blocked task", Continuation),
    _route("discard", requests.discard, "Discard a task"),
    _route("copy-brief", requests.copy_brief, "Start a new task from its brief", BriefCopy, 201),
    _route("collected", to_folder.confirm_collected, "Confirm that the folder has the change"),
]
