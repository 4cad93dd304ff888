"""A person's own folder: sending it, and getting a change back."""

import base64
from io import BytesIO

from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import UnsupportedMediaType
from rest_framework.request import Request
from rest_framework.response import Response

from services.delivery import to_folder
from services.projects import snapshots
from services.tasks.access import task_for
from web.api.base import Endpoint
from web.api.parsers import JsonParser
from web.api.task_shapes import TaskSerializer, texts
from workspace.git.tree import Change, File, Tree

BLOBS = "application/octet-stream"


class ListedFile(serializers.Serializer):
    blob = serializers.CharField(help_text="The git blob id of its content.")
    executable = serializers.BooleanField(default=False)


class Listing(serializers.Serializer):
    files = serializers.DictField(child=ListedFile(), help_text="By path within the game.")


class SnapshotSerializer(serializers.Serializer):
    missing = texts()
    snapshot = serializers.CharField(allow_null=True, help_text="Null while blobs are missing.")


class StoredSerializer(serializers.Serializer):
    stored = texts()


class Offer(serializers.Serializer):
    snapshot = serializers.CharField()


class FileChangeSerializer(serializers.Serializer):
    path = serializers.CharField()
    old = serializers.CharField(allow_null=True, help_text="The blob id that it must have now.")
    new = serializers.CharField(allow_null=True, help_text="Null when it is to be deleted.")
    executable = serializers.BooleanField()
    content = serializers.CharField(allow_null=True, help_text="In base64.")


class ChangesSerializer(serializers.Serializer):
    files = FileChangeSerializer(many=True)


@extend_schema(tags=["folders"])
class Snapshots(Endpoint):
    parser_classes = [JsonParser]

    @extend_schema(summary="List a folder's files", request=Listing, responses=SnapshotSerializer)
    def post(self, request: Request, id: int) -> Response:
        files = {path: File(**file) for path, file in self.body(Listing)["files"].items()}
        return self.show(SnapshotSerializer, snapshots.take_snapshot(self.user, id, files))


@extend_schema(tags=["folders"])
class Blobs(Endpoint):
    @extend_schema(
        summary="Send the content that the server lacks",
        description="For each blob: its size in decimal, a line feed, then its bytes.",
        request={BLOBS: bytes},
        responses=StoredSerializer,
    )
    def post(self, request: Request, id: int) -> Response:
        if request._request.content_type != BLOBS:
            raise UnsupportedMediaType(request.content_type, _("Send blobs as %s.") % BLOBS)
        stored = snapshots.store_blobs(self.user, id, request.stream or BytesIO())
        return self.show(StoredSerializer, {"stored": stored})


@extend_schema(tags=["folders"])
class Offers(Endpoint):
    @extend_schema(
        summary="Fit an accepted change to the folder as it is now",
        request=Offer,
        responses=TaskSerializer,
    )
    def post(self, request: Request, id: int) -> Response:
        project_id = task_for(self.user, id).project_id
        snapshot = snapshots.snapshot_for(self.user, project_id, self.body(Offer)["snapshot"])
        return self.show(TaskSerializer, to_folder.offer_to_folder(self.user, id, snapshot))


@extend_schema(tags=["folders"])
class Changes(Endpoint):
    @extend_schema(summary="Read the files to write in the folder", responses=ChangesSerializer)
    def get(self, request: Request, id: int) -> Response:
        changes = to_folder.changes_for_folder(self.user, id)
        tree = task_for(self.user, id).working_tree
        return self.show(ChangesSerializer, {"files": [file_change(one, tree) for one in changes]})


def file_change(change: Change, tree: Tree) -> dict[str, object]:
    path, old, new = change
    return {
        "path": path,
        "old": old and old.blob,
        "new": new and new.blob,
        "executable": bool(new and new.executable),
        "content": new and base64.b64encode(tree.blob(new.blob)).decode(),
    }


urlpatterns = [
    path("projects/<int:id>/snapshots/", Snapshots.as_view()),
    path("projects/<int:id>/blobs/", Blobs.as_view()),
    path("tasks/<int:id>/offer/", Offers.as_view()),
    path("tasks/<int:id>/changes/", Changes.as_view()),
]
