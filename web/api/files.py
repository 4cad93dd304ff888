from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.tasks.overview.file_browser import version_for
from web.api.base import LARGEST_NUMBER, Endpoint, Id, Limit, page_of
from web.api.task_shapes import DiffSerializer
from web.downloads import inert


class VersionQuery(serializers.Serializer):
    revision = serializers.CharField(default="", help_text="A commit. The default is the head.")
    task = Id(required=False, help_text="Instead: the files as this task has them now.")
    candidate = Id(required=False, help_text="With `task`: as this candidate had them.")


class FolderQuery(VersionQuery, Limit):
    path = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    offset = serializers.IntegerField(min_value=0, max_value=LARGEST_NUMBER, default=0)


class FileQuery(VersionQuery):
    path = serializers.CharField(trim_whitespace=False)
    side = serializers.ChoiceField(["before", "after"], default="after")


class FolderEntrySerializer(serializers.Serializer):
    name = serializers.CharField()
    path = serializers.CharField()
    kind = serializers.CharField(help_text="file, folder or submodule.")
    size = serializers.IntegerField(allow_null=True)


@extend_schema(tags=["files"])
class Folder(Endpoint):
    @extend_schema(
        summary="List a folder", parameters=[FolderQuery], responses=page_of(FolderEntrySerializer)
    )
    def get(self, request: Request, id: int) -> Response:
        query = self.query(FolderQuery)
        folder, offset, limit = query.pop("path"), query.pop("offset"), query.pop("limit")
        version = version_for(self.user, id, **query)
        entries = version.entries(folder.strip("/"), offset, limit + 1)
        return self.page(FolderEntrySerializer, entries, limit, offset=offset + limit)


@extend_schema(tags=["files"])
class Content(Endpoint):
    @extend_schema(
        summary="Download one file",
        parameters=[FileQuery],
        responses={(200, "application/octet-stream"): bytes},
    )
    def get(self, request: Request, id: int) -> HttpResponse:
        # A hidden project is refused before a missing path is.
        version = version_for(self.user, id, **self.query(VersionQuery))
        query = self.query(FileQuery)
        return inert(query["path"], version.read(query["path"], before=query["side"] == "before"))


@extend_schema(tags=["files"])
class Changes(Endpoint):
    @extend_schema(
        summary="Read what a revision or a candidate changed",
        parameters=[VersionQuery],
        responses=DiffSerializer,
    )
    def get(self, request: Request, id: int) -> Response:
        return self.show(DiffSerializer, version_for(self.user, id, **self.query(VersionQuery)))


urlpatterns = [
    path("projects/<int:id>/files/", Folder.as_view()),
    path("projects/<int:id>/files/content/", Content.as_view()),
    path("projects/<int:id>/diff/", Changes.as_view()),
]
