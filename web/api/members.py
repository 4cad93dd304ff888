"""A project's members and policy, and the audit log."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services import audit_log
from services.audit.models import Entry
from services.projects import policy
from services.projects.models import Role
from services.team import members
from web.api.base import Endpoint, Id, NamedChoice, lists


class MemberSerializer(serializers.Serializer):
    username = serializers.CharField(source="user.username")
    role = NamedChoice(Role)
    active = serializers.BooleanField(source="user.is_active")


class MemberRole(serializers.Serializer):
    role = NamedChoice(Role)


class PolicySerializer(serializers.Serializer):
    approver_role = NamedChoice(Role, help_text="The lowest role that may approve.")
    allow_self_approval = serializers.BooleanField()
    allow_auto_approval = serializers.BooleanField()
    allow_auto_commands = serializers.BooleanField()
    most_jobs = serializers.IntegerField(allow_null=True, help_text="Running at once.")


class AuditEntrySerializer(serializers.ModelSerializer):
    project = serializers.IntegerField(source="project_id", allow_null=True)
    task = serializers.IntegerField(source="task_id", allow_null=True)
    details = serializers.DictField(help_text="A changed value has `from` and `to`.")
    spent = serializers.DecimalField(
        14, 8, allow_null=True, help_text="For `task.created`: the task's known cost until now."
    )

    class Meta:
        model = Entry
        fields = [
            "id",
            "created_at",
            "action",
            "actor",
            "token",
            "project",
            "project_name",
            "task",
            "target",
            "details",
            "spent",
        ]


class AuditFilter(serializers.Serializer):
    project = Id(
        source="project_id", default=None, help_text="Needed unless you are an administrator."
    )
    action = serializers.CharField(default="", help_text="Such as `plan.approved`, or `plan`.")
    actor = serializers.CharField(default="", help_text="A user name.")
    token = serializers.CharField(default="", help_text="A token's name.")


class Members(Endpoint):
    @lists(MemberSerializer, "List a project's members")
    def get(self, request: Request, id: int) -> Response:
        found = members.members_of(self.user, id)
        return self.newest_first(MemberSerializer, found)


class Member(Endpoint):
    @extend_schema(
        summary="Add a member, or change a role", request=MemberRole, responses=MemberSerializer
    )
    def put(self, request: Request, id: int, username: str) -> Response:
        member = members.set_member(self.user, id, username, **self.body(MemberRole))
        return self.show(MemberSerializer, member)

    @extend_schema(summary="Remove a member, or leave", responses={204: None})
    def delete(self, request: Request, id: int, username: str) -> Response:
        members.remove_member(self.user, id, username)
        return Response(status=204)


class ProjectPolicy(Endpoint):
    @extend_schema(summary="Read a project's policy", responses=PolicySerializer)
    def get(self, request: Request, id: int) -> Response:
        return self.show(PolicySerializer, policy.policy_for(self.user, id))

    @extend_schema(
        summary="Change a project's policy", request=PolicySerializer, responses=PolicySerializer
    )
    def patch(self, request: Request, id: int) -> Response:
        changes = self.body(PolicySerializer, partial=True)
        return self.show(PolicySerializer, policy.change_policy(self.user, id, **changes))


class Audit(Endpoint):
    @lists(AuditEntrySerializer, "Read the audit log, newest first", AuditFilter)
    def get(self, request: Request) -> Response:
        entries = audit_log.entries(self.user, **self.query(AuditFilter))
        return self.newest_first(AuditEntrySerializer, entries)


urlpatterns = [
    path("projects/<int:id>/members/", Members.as_view()),
    path("projects/<int:id>/members/<str:username>/", Member.as_view()),
    path("projects/<int:id>/policy/", ProjectPolicy.as_view()),
    path("audit/", Audit.as_view()),
]
