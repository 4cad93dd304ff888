"""The asset studio: its library, its jobs, and putting assets in the game."""

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from pydantic import Field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.media.facts import Facts
from core.media.orders import Order
from services.assets import library
from services.assets.models import Asset, AssetJob
from services.projects.snapshots import snapshot_for
from services.studio import jobs, placement
from web.api.base import Endpoint, Id, lists
from web.api.task_shapes import TaskSerializer
from web.downloads import asset_file

tagged = extend_schema(tags=["assets"])


@extend_schema_field(Facts)  # type: ignore[arg-type]
class FactsField(serializers.JSONField):
    pass


class AssetSerializer(serializers.ModelSerializer):
    facts = FactsField(source="facts_data")
    made_from = serializers.CharField(source="source")

    class Meta:
        model = Asset
        fields = [
            "id", "project", "task", "job", "path", "sha256", "kind", "origin", "provider",
            "made_from", "facts", "notes", "review", "created_at",
        ]  # fmt: skip


class UseSerializer(serializers.Serializer):
    path = serializers.CharField()
    mentions = serializers.ListField(child=serializers.CharField(), help_text="`file:line`.")


class UsesSerializer(serializers.Serializer):
    uses = UseSerializer(many=True)


class AssetJobSerializer(serializers.ModelSerializer):
    order = serializers.JSONField(source="order_data")
    assets = AssetSerializer(many=True)
    cost = serializers.DecimalField(
        None, 6, allow_null=True, help_text="In US dollars. Null if a price is unknown."
    )
    can_resume = serializers.BooleanField()

    class Meta:
        model = AssetJob
        fields = [
            "id", "project", "task", "order", "state", "percent", "message", "assets", "cost",
            "can_resume", "created_at",
        ]  # fmt: skip


class AssetFiles(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True))


class ImportedSerializer(serializers.Serializer):
    assets = AssetSerializer(many=True)
    refused = serializers.ListField(child=serializers.CharField())


class Placement(serializers.Serializer):
    asset = Id()
    replaces = serializers.CharField(
        default="", allow_blank=True, help_text="A path. Without one, the asset is added."
    )
    fit = serializers.ChoiceField(
        ["crop", "pad"], required=False, help_text="For a picture of another shape."
    )


class Placements(serializers.Serializer):
    placements = Placement(many=True)
    keep_size = serializers.BooleanField(
        default=True, help_text="Scales an image to the size of the one that it replaces."
    )
    snapshot = serializers.CharField(default="", help_text="Makes it a change for that folder.")


class OrderFromFolder(Order):
    snapshot: str = Field("", description="Reads `source` from that folder, not from the head.")


@tagged
class Library(Endpoint):
    @lists(AssetSerializer, "List a project's assets")
    def get(self, request: Request, id: int) -> Response:
        assets = library.assets_of(self.user, id)
        return self.newest_first(AssetSerializer, assets)

    @extend_schema(
        summary="Import files",
        request={"multipart/form-data": AssetFiles},
        responses={201: ImportedSerializer},
    )
    def post(self, request: Request, id: int) -> Response:
        files = [(file.name, file) for file in self.body(AssetFiles)["files"]]
        return self.show(ImportedSerializer, library.import_files(self.user, id, files), 201)


@tagged
class OneAsset(Endpoint):
    @extend_schema(summary="Read an asset's record", responses=AssetSerializer)
    def get(self, request: Request, id: int) -> Response:
        return self.show(AssetSerializer, library.asset_for(self.user, id))

    @extend_schema(summary="Take an asset out of the library", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        library.unlist(self.user, id)
        return Response(status=204)


@tagged
class AssetFile(Endpoint):
    @extend_schema(summary="Download an asset", responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: int) -> HttpResponse:
        return asset_file(request, library.asset_for(self.user, id))


@tagged
class Uses(Endpoint):
    @extend_schema(summary="Find where the game uses an asset", responses=UsesSerializer)
    def get(self, request: Request, id: int) -> Response:
        uses = library.uses_of(library.asset_for(self.user, id))
        return self.show(UsesSerializer, {"uses": uses})


@tagged
class Place(Endpoint):
    @extend_schema(
        summary="Add assets to the game, or put them in place of its files, as one task",
        request=Placements,
        responses={201: TaskSerializer},
    )
    def post(self, request: Request, id: int) -> Response:
        body = self.body(Placements)
        placements = [(one["asset"], one["replaces"]) for one in body["placements"]]
        fits = {one["asset"]: one["fit"] for one in body["placements"] if "fit" in one}
        snapshot = snapshot_for(self.user, id, body["snapshot"]) if body["snapshot"] else None
        task = placement.place(
            self.user, id, placements, keep_size=body["keep_size"], fits=fits, snapshot=snapshot
        )
        return self.show(TaskSerializer, task, 201)


@tagged
class Jobs(Endpoint):
    @lists(AssetJobSerializer, "List a project's asset jobs")
    def get(self, request: Request, id: int) -> Response:
        return self.newest_first(AssetJobSerializer, jobs.jobs_of(self.user, id))

    @extend_schema(
        summary="Order an asset", request=OrderFromFolder, responses={201: AssetJobSerializer}
    )
    def post(self, request: Request, id: int) -> Response:
        fields = OrderFromFolder.of(request.data).model_dump(exclude_unset=True)
        sent = fields.pop("snapshot", "")
        snapshot = snapshot_for(self.user, id, sent) if sent else None
        job = jobs.start(self.user, id, Order.of(fields), snapshot)
        return self.show(AssetJobSerializer, job, 201)


@tagged
class OneJob(Endpoint):
    @extend_schema(summary="Read an asset job", responses=AssetJobSerializer)
    def get(self, request: Request, id: int) -> Response:
        return self.show(AssetJobSerializer, jobs.job_for(self.user, id))


@tagged
class CancelJob(Endpoint):
    @extend_schema(summary="Stop an asset job", request=None, responses=AssetJobSerializer)
    def post(self, request: Request, id: int) -> Response:
        return self.show(AssetJobSerializer, jobs.cancel(self.user, id))


@tagged
class ResumeJob(Endpoint):
    @extend_schema(summary="Resume an asset job", request=None, responses=AssetJobSerializer)
    def post(self, request: Request, id: int) -> Response:
        return self.show(AssetJobSerializer, jobs.resume(self.user, id))


urlpatterns = [
    path("projects/<int:id>/assets/", Library.as_view()),
    path("projects/<int:id>/assets/place/", Place.as_view()),
    path("projects/<int:id>/asset-jobs/", Jobs.as_view()),
    path("assets/<int:id>/", OneAsset.as_view()),
    path("assets/<int:id>/file/", AssetFile.as_view()),
    path("assets/<int:id>/uses/", Uses.as_view()),
    path("asset-jobs/<int:id>/", OneJob.as_view()),
    path("asset-jobs/<int:id>/cancel/", CancelJob.as_view()),
    path("asset-jobs/<int:id>/resume/", ResumeJob.as_view()),
]
