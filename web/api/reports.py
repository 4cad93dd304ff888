from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from services.previews import report_triage, reports
from services.previews.models import Report
from web.api.base import Endpoint, lists
from web.api.task_shapes import TaskSerializer


class PlayerReportSerializer(serializers.ModelSerializer):
    author = serializers.CharField(
        source="author.username", allow_null=True, help_text="Null for a guest."
    )

    class Meta:
        model = Report
        fields = [
            *("id", "project", "author", "link_name", "about", "tree", "text", "marks"),
            *("route", "replayed", "task", "created_at"),
        ]


class Expectation(serializers.Serializer):
    expectation = serializers.CharField(
        default="", allow_blank=True, help_text="What should be true after the player's inputs."
    )


@extend_schema(tags=["reports"])
class Reports(Endpoint):
    @lists(PlayerReportSerializer, "List players' reports")
    def get(self, request: Request, id: int) -> Response:
        return self.newest_first(PlayerReportSerializer, reports.reports_of(self.user, id))


@extend_schema(tags=["reports"])
class OneReport(Endpoint):
    @extend_schema(summary="Read a report", responses=PlayerReportSerializer)
    def get(self, request: Request, id: int) -> Response:
        return self.show(PlayerReportSerializer, reports.report_for(self.user, id))

    @extend_schema(summary="Discard a report", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        report_triage.discard(self.user, id)
        return Response(status=204)


@extend_schema(tags=["reports"])
class Picture(Endpoint):
    @extend_schema(summary="Its frame, with the marks", responses={(200, "image/*"): bytes})
    def get(self, request: Request, id: int) -> HttpResponse:
        image = reports.marked_picture(self.user, id)
        return HttpResponse(image.data, image.media_type)


@extend_schema(tags=["reports"], request=Expectation, responses={201: TaskSerializer})
class Fix(Endpoint):
    @extend_schema(summary="Have it fixed")
    def post(self, request: Request, id: int) -> Response:
        task = report_triage.fix(self.user, id, **self.body(Expectation))
        return self.show(TaskSerializer, task, 201)


@extend_schema(tags=["reports"], request=Expectation, responses={201: TaskSerializer})
class Keep(Endpoint):
    @extend_schema(summary="Propose its replay as a playtest")
    def post(self, request: Request, id: int) -> Response:
        task = report_triage.keep(self.user, id, **self.body(Expectation))
        return self.show(TaskSerializer, task, 201)


urlpatterns = [
    path("projects/<int:id>/reports/", Reports.as_view()),
    path("reports/<int:id>/", OneReport.as_view()),
    path("reports/<int:id>/picture/", Picture.as_view()),
    path("reports/<int:id>/fix/", Fix.as_view()),
    path("reports/<int:id>/playtest/", Keep.as_view()),
]
