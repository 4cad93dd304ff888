from django.urls import include, path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.delivery import to_remote
from services.remotes import pull_checks, tracked_branch
from services.remotes.models import Delivery, Judging, OutgoingChange, PullCheck, Remote
from web.api.base import Endpoint, Id, lists

LEAVE_HELP = (
    "Lets submodules, LFS links and redirects into the server's network. For administrators."
)


class RemoteSerializer(serializers.ModelSerializer):
    has_token = serializers.BooleanField()
    fetching = serializers.SerializerMethodField()

    class Meta:
        model = Remote
        fields = [
            "url",
            "branch",
            "delivery",
            "username",
            "has_token",
            "allow_local",
            "judging",
            "commit",
            "fetching",
            "fetched_at",
            "problem",
        ]

    def get_fetching(self, remote: Remote) -> bool:
        return tracked_branch.is_fetching(remote.project_id)


class RemoteSettings(serializers.Serializer):
    url = serializers.CharField(max_length=tracked_branch.LONGEST_URL)
    delivery = serializers.ChoiceField(Delivery.choices)
    branch = serializers.CharField(default="", allow_blank=True, help_text="Empty: the default.")
    username = serializers.CharField(default="", allow_blank=True)
    token = serializers.CharField(
        required=False,
        allow_blank=True,
        help_text="Never shown again. Left out, the stored one is kept if the URL is the same.",
    )
    allow_local = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text=f"{LEAVE_HELP} Left out, it is kept.",
    )
    judging = serializers.ChoiceField(
        Judging.choices, required=False, help_text="Of open pull requests. Left out, it is kept."
    )


class PullCheckSerializer(serializers.ModelSerializer):
    status = serializers.CharField(help_text=f"One of: {', '.join(PullCheck.Status.values)}.")

    class Meta:
        model = PullCheck
        fields = [
            "id",
            "number",
            "title",
            "author",
            "url",
            "is_fork",
            "closed_at",
            "commit",
            "status",
            "waived_by",
            "problem",
        ]


class OutgoingChangeSerializer(serializers.ModelSerializer):
    status = serializers.CharField(help_text=f"One of: {', '.join(OutgoingChange.Status.values)}.")
    number = serializers.IntegerField(allow_null=True, help_text="The pull request's.")

    class Meta:
        model = OutgoingChange
        fields = [
            "id",
            "title",
            "task",
            "reverts",
            "status",
            "problem",
            "commit",
            "branch",
            "number",
            "url",
            "created_at",
        ]


class OutgoingChangeFilter(serializers.Serializer):
    task = Id(required=False)


@extend_schema(tags=["git"])
class OneRemote(Endpoint):
    @extend_schema(summary="Read the tracked remote", responses=RemoteSerializer)
    def get(self, request: Request, id: int) -> Response:
        return self.show(RemoteSerializer, tracked_branch.remote_for(self.user, id))

    @extend_schema(summary="Track a branch", request=RemoteSettings, responses=RemoteSerializer)
    def put(self, request: Request, id: int) -> Response:
        return self.show(
            RemoteSerializer, tracked_branch.track(self.user, id, **self.body(RemoteSettings))
        )

    @extend_schema(summary="Stop tracking, and forget the token", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        to_remote.stop_tracking(self.user, id)
        return Response(status=204)


@extend_schema(tags=["git"])
class Fetch(Endpoint):
    @extend_schema(summary="Fetch now", request=None, responses={202: RemoteSerializer})
    def post(self, request: Request, id: int) -> Response:
        return self.show(RemoteSerializer, tracked_branch.request_fetch(self.user, id), 202)


@extend_schema(tags=["git"])
class OutgoingChanges(Endpoint):
    @lists(OutgoingChangeSerializer, "List pushes and pull requests", OutgoingChangeFilter)
    def get(self, request: Request, id: int) -> Response:
        changes = tracked_branch.outgoing_changes_of(self.user, id).filter(
            **self.query(OutgoingChangeFilter)
        )
        return self.newest_first(OutgoingChangeSerializer, changes)


@extend_schema(tags=["git"])
class PullChecks(Endpoint):
    @lists(PullCheckSerializer, "List the pull requests that are judged")
    def get(self, request: Request, id: int) -> Response:
        return self.newest_first(PullCheckSerializer, pull_checks.checks_of(self.user, id))


of_a_project = [
    path("", OneRemote.as_view()),
    path("fetch/", Fetch.as_view()),
    path("pull-checks/", PullChecks.as_view()),
    path("shipments/", OutgoingChanges.as_view()),
]
urlpatterns = [path("projects/<int:id>/remote/", include(of_a_project))]
