from django.http import StreamingHttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.create.new_games import start_project
from services.delivery import to_remote
from services.projects import creation, history
from services.projects.access import project_for, role_of, visible_projects
from services.projects.folders import projects_following
from services.projects.models import Project, Role
from services.projects.verifications import latest_verification
from services.remotes import tracked_branch
from services.remotes.models import Delivery
from web.api.base import LARGEST_NUMBER, Endpoint, Limit, lists, page_of
from web.api.folders import FolderKey
from web.api.remotes import LEAVE_HELP
from web.api.verifications import VerificationSerializer
from web.downloads import revision_zip
from web.links import link

SOURCES = ("archive", "git_url", "engine")
GIT_OPTIONS = ("branch", "token", "username", "delivery", "allow_local")


class ProjectSummarySerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField(help_text="Its page in the portal.")

    class Meta:
        model = Project
        fields = ["id", "name", "engine", "root", "head", "url", "created_at"]

    def get_url(self, project: Project) -> str:
        return link(self.context["request"], f"/projects/{project.id}/")


class ProjectSerializer(ProjectSummarySerializer):
    role = serializers.SerializerMethodField(help_text="Yours: viewer, developer or maintainer.")
    verification = serializers.SerializerMethodField(help_text="The latest one of the head.")

    class Meta(ProjectSummarySerializer.Meta):
        fields = [
            *ProjectSummarySerializer.Meta.fields,
            "role",
            "allow_auto_approval",
            "allow_self_approval",
            "verification",
        ]

    def get_role(self, project: Project) -> str:
        role = role_of(self.context["request"].user, project)
        return role.name.lower() if role else ""

    @extend_schema_field(VerificationSerializer(allow_null=True))
    def get_verification(self, project: Project) -> dict | None:
        latest = latest_verification(project, project.head)
        return VerificationSerializer(latest).data if latest else None


class RevisionSerializer(serializers.Serializer):
    id = serializers.CharField()
    parent = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    message = serializers.CharField()
    author = serializers.CharField()
    time = serializers.DateTimeField()


class NewProject(serializers.Serializer):
    name = serializers.CharField()
    archive = serializers.FileField(required=False, help_text="A zip, sent as multipart.")
    git_url = serializers.CharField(required=False, max_length=2000)
    engine = serializers.CharField(required=False, help_text="A starter: godot, web or neoforge.")
    starter = serializers.CharField(required=False, help_text="For web: canvas, phaser or three.")
    branch = serializers.CharField(required=False, max_length=255, help_text="With `git_url`.")
    token = serializers.CharField(required=False, help_text="With `git_url`, if it is private.")
    username = serializers.CharField(required=False, help_text="If the host wants one.")
    delivery = serializers.ChoiceField(
        Delivery.choices, required=False, help_text="Tracks the branch. Left out, it is a copy."
    )
    allow_local = serializers.BooleanField(required=False, help_text=LEAVE_HELP)
    root = serializers.CharField(  # type: ignore[assignment]
        required=False, max_length=1000, help_text="The game's folder, where there are several."
    )
    folder = FolderKey(required=False)

    def validate(self, attrs: dict) -> dict:
        if sum(source in attrs for source in SOURCES) != 1:
            raise serializers.ValidationError(_("Give exactly one of: %s.") % ", ".join(SOURCES))
        if "branch" in attrs and "git_url" not in attrs:
            raise serializers.ValidationError(_("A branch goes only with git_url."))
        if "folder" in attrs and "archive" not in attrs:
            raise serializers.ValidationError(_("A folder goes only with archive."))
        if "starter" in attrs and "engine" not in attrs:
            raise serializers.ValidationError(_("A starter goes only with engine."))
        if attrs.keys() & {"token", "delivery"} and "git_url" not in attrs:
            raise serializers.ValidationError(_("A token or a delivery goes only with git_url."))
        return attrs


class ProjectFilter(serializers.Serializer):
    name = serializers.CharField(required=False, help_text="Only projects with exactly this name.")
    folder = FolderKey(required=False)


class HistoryQuery(Limit):
    offset = serializers.IntegerField(min_value=0, max_value=LARGEST_NUMBER, default=0)


class ArchiveQuery(serializers.Serializer):
    revision = serializers.CharField(default="", help_text="A commit. The default is the head.")


class Reversal(serializers.Serializer):
    revision = serializers.CharField(help_text="The commit to undo.")


class Renaming(serializers.Serializer):
    name = serializers.CharField()


class NewerArchive(serializers.Serializer):
    archive = serializers.FileField(help_text="A zip of the whole game.")


class Projects(Endpoint):
    @lists(
        ProjectSummarySerializer,
        "List your projects, newest first",
        ProjectFilter,
        operation_id="projects_list",
    )
    def get(self, request: Request) -> Response:
        wanted = self.query(ProjectFilter)
        key = wanted.pop("folder", "")
        projects = projects_following(self.user, key) if key else visible_projects(self.user)
        return self.newest_first(ProjectSummarySerializer, projects.filter(**wanted))

    @extend_schema(
        summary="Import or start a project", request=NewProject, responses={201: ProjectSerializer}
    )
    def post(self, request: Request) -> Response:
        body = self.body(NewProject)
        name, root = body["name"], body.get("root")
        if "archive" in body:
            folder = body.get("folder", "")
            project = creation.import_archive(self.user, name, body["archive"], root, folder)
        elif "git_url" in body:
            options = {name: body[name] for name in GIT_OPTIONS if name in body}
            project = tracked_branch.import_git(self.user, name, body["git_url"], root, **options)
        else:
            project = start_project(self.user, name, body["engine"], body.get("starter", ""))
        return self.show(ProjectSerializer, project, 201)


class OneProject(Endpoint):
    @extend_schema(summary="Read a project", responses=ProjectSerializer)
    def get(self, request: Request, id: int) -> Response:
        return self.show(ProjectSerializer, project_for(self.user, id))

    @extend_schema(summary="Rename a project", request=Renaming, responses=ProjectSerializer)
    def patch(self, request: Request, id: int) -> Response:
        name = self.body(Renaming)["name"]
        return self.show(ProjectSerializer, creation.rename_project(self.user, id, name))

    @extend_schema(summary="Delete a project, its history and its tasks", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        creation.delete_project(self.user, id)
        return Response(status=204)


class History(Endpoint):
    @extend_schema(
        summary="List a project's revisions, newest first",
        parameters=[HistoryQuery],
        responses=page_of(RevisionSerializer),
    )
    def get(self, request: Request, id: int) -> Response:
        query = self.query(HistoryQuery)
        offset, limit = query["offset"], query["limit"]
        revisions = history.revisions(self.user, id, offset, limit + 1)
        return self.page(RevisionSerializer, revisions, limit, offset=offset + limit)


class Archive(Endpoint):
    @extend_schema(
        summary="Download a revision as a zip",
        parameters=[ArchiveQuery],
        responses={(200, "application/zip"): bytes},
    )
    def get(self, request: Request, id: int) -> StreamingHttpResponse:
        return revision_zip(request._request, self.user, id, **self.query(ArchiveQuery))


class Import(Endpoint):
    @extend_schema(
        summary="Make a newer zip the next revision",
        request={"multipart/form-data": NewerArchive},
        responses=ProjectSerializer,
    )
    def post(self, request: Request, id: int) -> Response:
        project_for(self.user, id, Role.MAINTAINER)
        archive = self.body(NewerArchive)["archive"]
        return self.show(ProjectSerializer, creation.import_newer(self.user, id, archive))


class Revert(Endpoint):
    @extend_schema(
        summary="Undo a revision with a new one",
        description="202 if a remote is tracked: the revert is then listed among its pushes.",
        request=Reversal,
        responses={200: ProjectSerializer, 202: ProjectSerializer},
    )
    def post(self, request: Request, id: int) -> Response:
        change = to_remote.revert(self.user, id, self.body(Reversal)["revision"])
        return self.show(ProjectSerializer, project_for(self.user, id), 202 if change else 200)


urlpatterns = [
    path("projects/", Projects.as_view()),
    path("projects/<int:id>/", OneProject.as_view()),
    path("projects/<int:id>/archive/", Archive.as_view()),
    path("projects/<int:id>/history/", History.as_view()),
    path("projects/<int:id>/import/", Import.as_view()),
    path("projects/<int:id>/revert/", Revert.as_view()),
]
