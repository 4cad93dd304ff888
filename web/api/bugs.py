from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.verdict import Finding
from services.bugs import hunts, triage
from services.bugs.coverage import Coverage
from services.bugs.models import DEFAULT_SECONDS, Bug, Hunt
from services.projects.access import project_for
from services.tasks.models import ApprovalMode
from web.api.base import Endpoint, lists
from web.downloads import bug_footage


@extend_schema_field(Finding)  # type: ignore[arg-type]
class FindingField(serializers.JSONField):
    pass


class BugSerializer(serializers.ModelSerializer):
    status = serializers.ChoiceField(Bug.Status.choices)
    finding = FindingField(source="data")
    has_picture = serializers.BooleanField(source="picture")
    has_clip = serializers.BooleanField(source="clip")
    tracing = serializers.BooleanField(source="wants_origin")
    origin_note = serializers.CharField()

    class Meta:
        model = Bug
        fields = [
            *("id", "project", "status", "finding", "has_picture", "has_clip", "task"),
            *("first_commit", "first_seen_at", "last_commit", "last_seen_at", "closed_at"),
            *("tracing", "origin_commit", "origin_note"),
        ]


class HuntSerializer(serializers.ModelSerializer):
    note = serializers.CharField()

    class Meta:
        model = Hunt
        fields = ["id", "project", "status", "seconds", "played", "note", "created_at", "ended_at"]


class NewHunt(serializers.Serializer):
    seconds = serializers.IntegerField(
        min_value=1, max_value=hunts.MAX_SECONDS, default=DEFAULT_SECONDS, help_text="Game-seconds."
    )


class NightlyHunt(NewHunt):
    hour = serializers.IntegerField(
        min_value=0, max_value=23, allow_null=True, help_text="In UTC. Null for no nightly hunt."
    )


class BugFilter(serializers.Serializer):
    status = serializers.ChoiceField(Bug.Status.choices, default=Bug.Status.OPEN)


class BugFix(serializers.Serializer):
    approval = serializers.ChoiceField(ApprovalMode.choices, default=ApprovalMode.MANUAL)


class BugDismissal(serializers.Serializer):
    reason = serializers.CharField(max_length=triage.MAX_REASON, allow_blank=True, default="")


@extend_schema(tags=["bugs"])
class Hunts(Endpoint):
    @lists(HuntSerializer, "List hunts")
    def get(self, request: Request, id: int) -> Response:
        return self.newest_first(HuntSerializer, hunts.hunts_of(self.user, id))

    @extend_schema(summary="Hunt for bugs", request=NewHunt, responses={201: HuntSerializer})
    def post(self, request: Request, id: int) -> Response:
        return self.show(HuntSerializer, hunts.start_hunt(self.user, id, **self.body(NewHunt)), 201)


@extend_schema(tags=["bugs"])
class OneHunt(Endpoint):
    @extend_schema(summary="Read a hunt", responses=HuntSerializer)
    def get(self, request: Request, id: int) -> Response:
        return self.show(HuntSerializer, hunts.hunt_for(self.user, id))


@extend_schema(tags=["bugs"])
class StopHunt(Endpoint):
    @extend_schema(summary="Stop a hunt", request=None, responses=HuntSerializer)
    def post(self, request: Request, id: int) -> Response:
        return self.show(HuntSerializer, hunts.stop_hunt(self.user, id))


@extend_schema(tags=["bugs"])
class Nightly(Endpoint):
    OFF = {"hour": None, "seconds": DEFAULT_SECONDS}

    @extend_schema(summary="Read when the project is hunted", responses=NightlyHunt)
    def get(self, request: Request, id: int) -> Response:
        return self.show(NightlyHunt, hunts.schedule_for(self.user, id) or self.OFF)

    @extend_schema(summary="Hunt every night", request=NightlyHunt, responses=NightlyHunt)
    def put(self, request: Request, id: int) -> Response:
        schedule = hunts.set_schedule(self.user, id, **self.body(NightlyHunt))
        return self.show(NightlyHunt, schedule or self.OFF)


@extend_schema(tags=["bugs"])
class ProjectCoverage(Endpoint):
    @extend_schema(summary="Read where the latest hunt has been", responses=Coverage)
    def get(self, request: Request, id: int) -> Response:
        return Response(hunts.coverage_of(project_for(self.user, id)).model_dump(mode="json"))


@extend_schema(tags=["bugs"])
class Bugs(Endpoint):
    @lists(BugSerializer, "List bugs", BugFilter)
    def get(self, request: Request, id: int) -> Response:
        bugs = triage.bugs_by_status(self.user, id)[self.query(BugFilter)["status"]]
        return self.newest_first(BugSerializer, bugs)


@extend_schema(tags=["bugs"])
class OneBug(Endpoint):
    @extend_schema(summary="Read a bug", responses=BugSerializer)
    def get(self, request: Request, id: int) -> Response:
        return self.show(BugSerializer, triage.bug_for(self.user, id))


@extend_schema(tags=["bugs"])
class Picture(Endpoint):
    @extend_schema(summary="See a bug", responses={(200, "image/png"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: int) -> HttpResponse:
        return bug_footage(self.user, id, "picture")


@extend_schema(tags=["bugs"])
class Clip(Endpoint):
    @extend_schema(summary="Watch a bug", responses={(200, "image/webp"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: int) -> HttpResponse:
        return bug_footage(self.user, id, "clip")


@extend_schema(tags=["bugs"])
class Fix(Endpoint):
    @extend_schema(summary="Open a task to fix a bug", request=BugFix, responses=BugSerializer)
    def post(self, request: Request, id: int) -> Response:
        triage.fix(self.user, id, **self.body(BugFix))
        return self.show(BugSerializer, triage.bug_for(self.user, id))


@extend_schema(tags=["bugs"])
class Trace(Endpoint):
    @extend_schema(summary="Find when a bug began", request=None, responses=BugSerializer)
    def post(self, request: Request, id: int) -> Response:
        return self.show(BugSerializer, triage.trace(self.user, id))


@extend_schema(tags=["bugs"])
class Dismiss(Endpoint):
    @extend_schema(summary="Dismiss a bug", request=BugDismissal, responses=BugSerializer)
    def post(self, request: Request, id: int) -> Response:
        return self.show(BugSerializer, triage.dismiss(self.user, id, **self.body(BugDismissal)))


@extend_schema(tags=["bugs"])
class Restore(Endpoint):
    @extend_schema(summary="No longer dismiss a bug", request=None, responses=BugSerializer)
    def post(self, request: Request, id: int) -> Response:
        return self.show(BugSerializer, triage.restore(self.user, id))


urlpatterns = [
    path("projects/<int:id>/hunts/", Hunts.as_view()),
    path("projects/<int:id>/nightly-hunt/", Nightly.as_view()),
    path("projects/<int:id>/coverage/", ProjectCoverage.as_view()),
    path("projects/<int:id>/bugs/", Bugs.as_view()),
    path("hunts/<int:id>/", OneHunt.as_view()),
    path("hunts/<int:id>/stop/", StopHunt.as_view()),
    path("bugs/<int:id>/", OneBug.as_view()),
    path("bugs/<int:id>/picture/", Picture.as_view()),
    path("bugs/<int:id>/clip/", Clip.as_view()),
    path("bugs/<int:id>/fix/", Fix.as_view()),
    path("bugs/<int:id>/trace/", Trace.as_view()),
    path("bugs/<int:id>/dismiss/", Dismiss.as_view()),
    path("bugs/<int:id>/restore/", Restore.as_view()),
]
