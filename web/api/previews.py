from django.http import StreamingHttpResponse
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.previews import previews, recordings, shares
from services.previews.models import Build, Preview, Share
from web.api.base import Endpoint, Id, lists
from web.api.task_shapes import TaskSerializer
from web.downloads import download
from web.links import link


class PreviewSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    project = serializers.IntegerField()
    task = serializers.IntegerField(allow_null=True)
    target = serializers.CharField()
    tree = serializers.CharField(allow_null=True, help_text="Null while a task has no candidate.")
    build = serializers.ChoiceField(
        Build.Status.values, allow_null=True, help_text="Null if it is streamed."
    )
    error = serializers.CharField()
    url = serializers.URLField(allow_null=True, help_text="Plays it, for a signed-in member.")


class TargetChoice(serializers.Serializer):
    target = serializers.CharField(
        default="", allow_blank=True, help_text="For Godot: web, windows, macos or linux."
    )


class RevisionChoice(TargetChoice):
    revision = serializers.CharField(default="", help_text="A commit. Else it follows the head.")


class CandidateChoice(TargetChoice):
    candidate = Id(required=False, help_text="Else it follows the task.")


class NewShare(serializers.Serializer):
    hours = serializers.IntegerField(min_value=1, max_value=shares.MAX_HOURS, default=24)
    name = serializers.CharField(required=False, allow_blank=True, help_text="Who it is for.")


class ShareSerializer(serializers.ModelSerializer):
    creator = serializers.CharField(source="creator.username")
    url = serializers.CharField(required=False, help_text="Only in the answer that creates it.")

    class Meta:
        model = Share
        fields = ["id", "preview", "name", "creator", "created_at", "expires_at", "url"]


class Recording(serializers.Serializer):
    name = serializers.CharField()
    steps = serializers.CharField(trim_whitespace=False, help_text="A list, in YAML or JSON.")
    expectation = serializers.CharField(default="", allow_blank=True, help_text="True at the end.")


class PreviewEndpoint(Endpoint):
    def show_preview(self, preview: Preview) -> Response:
        build, url = previews.follow(preview), reverse("enter_preview", args=[preview.id])
        value = {
            "id": preview.id,
            "project": preview.project_id,
            "task": preview.task_id,
            "target": preview.target,
            "tree": (tree := previews.shown_tree(preview)) and tree.id,
            "build": build and build.status,
            "error": build.error if build else "",
            "url": link(self.request, url) if preview.is_playable else None,
        }
        return self.show(PreviewSerializer, value)


@extend_schema(tags=["previews"], responses=PreviewSerializer)
class RevisionPreview(PreviewEndpoint):
    @extend_schema(summary="Build and preview a revision", request=RevisionChoice)
    def post(self, request: Request, id: int) -> Response:
        chosen = self.body(RevisionChoice)
        return self.show_preview(previews.revision_preview(self.user, id, **chosen))


@extend_schema(tags=["previews"], responses=PreviewSerializer)
class TaskPreview(PreviewEndpoint):
    @extend_schema(summary="Build and preview a candidate", request=CandidateChoice)
    def post(self, request: Request, id: int) -> Response:
        return self.show_preview(previews.task_preview(self.user, id, **self.body(CandidateChoice)))


class OnePreview(PreviewEndpoint):
    @extend_schema(summary="Read a preview", responses=PreviewSerializer)
    def get(self, request: Request, id: int) -> Response:
        return self.show_preview(previews.preview_for(self.user, id))


class Rebuild(PreviewEndpoint):
    @extend_schema(summary="Build it again", request=None, responses=PreviewSerializer)
    def post(self, request: Request, id: int) -> Response:
        return self.show_preview(previews.rebuild(self.user, id))


class Bundle(Endpoint):
    @extend_schema(summary="Download its build", responses={(200, "application/zip"): bytes})
    def get(self, request: Request, id: int) -> StreamingHttpResponse:
        name, chunks = previews.download(self.user, id)
        return download(request._request, chunks, name)


class Sharing(Endpoint):
    @extend_schema(summary="Make a share link", request=NewShare, responses={201: ShareSerializer})
    def post(self, request: Request, id: int) -> Response:
        share, secret = shares.create_share(self.user, id, **self.body(NewShare))
        url = link(request, reverse("shared_preview", args=[secret]))
        return self.show(ShareSerializer, share, 201, url=url)


@extend_schema(tags=["previews"])
class Shares(Endpoint):
    @lists(ShareSerializer, "List share links")
    def get(self, request: Request, id: int) -> Response:
        found = shares.shares_of(self.user, id)
        return self.newest_first(ShareSerializer, found)


@extend_schema(tags=["previews"])
class OneShare(Endpoint):
    @extend_schema(summary="Revoke a share link", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        shares.revoke_share(self.user, id)
        return Response(status=204)


@extend_schema(tags=["previews"], request=Recording, responses={201: TaskSerializer})
class Recordings(Endpoint):
    @extend_schema(summary="Propose recorded play as a playtest")
    def post(self, request: Request, id: int) -> Response:
        task = recordings.save_recording(self.user, id, **self.body(Recording))
        return self.show(TaskSerializer, task, 201)


urlpatterns = [
    path("projects/<int:id>/recordings/", Recordings.as_view()),
    path("projects/<int:id>/preview/", RevisionPreview.as_view()),
    path("tasks/<int:id>/preview/", TaskPreview.as_view()),
    path("previews/<int:id>/", OnePreview.as_view()),
    path("previews/<int:id>/rebuild/", Rebuild.as_view()),
    path("previews/<int:id>/download/", Bundle.as_view()),
    path("previews/<int:id>/shares/", Sharing.as_view()),
    path("projects/<int:id>/shares/", Shares.as_view()),
    path("shares/<int:id>/", OneShare.as_view()),
]
