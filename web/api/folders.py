"""A person's own folder: sending it, and getting a change back."""

import base64
from io import BytesIO
from typing import Any

from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import UnsupportedMediaType
from rest_framework.request import Request
from rest_framework.response import Response

from services.delivery import followed_folder, to_folder
from services.projects import folders, snapshots
from services.tasks.access import task_for
from web.api.base import Endpoint
from web.api.parsers import JsonParser
from web.api.task_shapes import TaskSerializer, texts
from workspace.git.tree import Change, File, Tree

BLOBS = "application/octet-stream"


class FolderKey(serializers.RegexField):
    def __init__(self, **options: Any) -> None:
        help_text = "The SHA-256, in hex, of the game folder's absolute path, with / as separator."
        super().__init__("^[0-9a-f]{64}$", help_text=help_text, **options)


class ListedFile(serializers.Serializer):
    blob = serializers.CharField(help_text="The git blob id of its content.")
    executable = serializers.BooleanField(default=False)


class Listing(serializers.Serializer):
    files = serializers.DictField(child=ListedFile(), help_text="By path within the game.")
    folder = FolderKey(default="")


class SnapshotSerializer(serializers.Serializer):
    missing = texts()
    snapshot = serializers.CharField(allow_null=True, help_text="Null while blobs are missing.")


class StoredSerializer(serializers.Serializer):
    stored = texts()


class Offer(serializers.Serializer):
    snapshot = serializers.CharField()


class Sent(Offer):
    folder = FolderKey(default="")


class Named(serializers.Serializer):
    folder = FolderKey(default="")


class Following(Offer):
    folder = FolderKey()


class Collected(Following):
    revision = serializers.CharField(help_text="With `snapshot`, as the offer gave them.")


class FileChangeSerializer(serializers.Serializer):
    path = serializers.CharField()
    old = serializers.CharField(allow_null=True, help_text="The blob id that it must have now.")
    new = serializers.CharField(allow_null=True, help_text="Null when it is to be deleted.")
    executable = serializers.BooleanField()
    content = serializers.CharField(allow_null=True, help_text="In base64.")


class ChangesSerializer(serializers.Serializer):
    files = FileChangeSerializer(many=True)


class WaitingSerializer(serializers.Serializer):
    revision = serializers.CharField(source="id")
    title = serializers.CharField(source="subject")
    author = serializers.CharField()


class FolderOfferSerializer(ChangesSerializer):
    follows = serializers.BooleanField(help_text="Whether the project follows this folder.")
    state = serializers.ChoiceField(
        ["nothing", "checking", "ready", "breaks"],
        help_text="`breaks`: together with the folder's later edits, the changes add an error.",
    )
    revision = serializers.CharField(allow_null=True)
    snapshot = serializers.CharField(allow_null=True, help_text="The one that `files` apply to.")
    changes = WaitingSerializer(many=True)


@extend_schema(tags=["folders"])
class Snapshots(Endpoint):
    parser_classes = [JsonParser]

    @extend_schema(summary="List a folder's files", request=Listing, responses=SnapshotSerializer)
    def post(self, request: Request, id: int) -> Response:
        body = self.body(Listing)
        files = {path: File(**file) for path, file in body["files"].items()}
        taken = followed_folder.take_snapshot(self.user, id, files, body["folder"])
        return self.show(SnapshotSerializer, taken)


@extend_schema(tags=["folders"])
class Followed(Endpoint):
    @extend_schema(
        summary="Read what was accepted here and is not yet in the followed folder",
        parameters=[Named],
        responses=FolderOfferSerializer,
    )
    def get(self, request: Request, id: int) -> Response:
        offer = followed_folder.offer_for(self.user, id, self.query(Named)["folder"])
        changes = offer.after.changes_from(offer.before) if offer else []
        shown = {
            "follows": offer is not None,
            "state": offer.state if offer else "nothing",
            "revision": offer and offer.head,
            "snapshot": offer and offer.before.id,
            "changes": offer.revisions if offer else [],
            "files": [file_change(change, offer.after) for change in changes if offer],
        }
        return self.show(FolderOfferSerializer, shown)

    @extend_schema(summary="Follow a folder", request=Following, responses={204: None})
    def put(self, request: Request, id: int) -> Response:
        body = self.body(Following)
        followed_folder.start_following(self.user, id, body["folder"], body["snapshot"])
        return Response(status=204)

    @extend_schema(summary="Stop following a folder", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        folders.stop_following(self.user, id)
        return Response(status=204)


@extend_schema(tags=["folders"])
class FolderCollected(Endpoint):
    @extend_schema(
        summary="Confirm that the followed folder has what was offered",
        request=Collected,
        responses={204: None},
    )
    def post(self, request: Request, id: int) -> Response:
        body = self.body(Collected)
        followed_folder.confirm_collected(self.user, id, body.pop("folder"), **body)
        return Response(status=204)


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
    path("projects/<int:id>/folder/", Followed.as_view()),
    path("projects/<int:id>/folder/collected/", FolderCollected.as_view()),
    path("tasks/<int:id>/offer/", Offers.as_view()),
    path("tasks/<int:id>/changes/", Changes.as_view()),
]
