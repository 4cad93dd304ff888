from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.verdict import CHECKS, Verdict
from services.projects import snapshots, verifications
from services.projects.models import Verification
from web.api.base import Endpoint


@extend_schema_field(Verdict)  # type: ignore[arg-type]
class VerdictField(serializers.JSONField):
    pass


class VerificationSerializer(serializers.ModelSerializer):
    verdict = VerdictField(source="data", allow_null=True)

    class Meta:
        model = Verification
        fields = ["id", "project", "tree", "status", "verdict", "error", "created_at"]


class NewVerification(serializers.Serializer):
    revision = serializers.CharField(default="", help_text="A commit. The default is the head.")
    snapshot = serializers.CharField(required=False, allow_null=True)
    only = serializers.ListField(
        child=serializers.ChoiceField(CHECKS), default=list, max_length=len(CHECKS)
    )
    frame_rates = serializers.BooleanField(
        default=False, help_text="Also find a speed that differs at 30, 60 and 120 FPS."
    )

    def validate(self, attrs: dict) -> dict:
        if attrs["revision"] and attrs.get("snapshot"):
            raise serializers.ValidationError(_("Give a revision or a snapshot, not both."))
        return attrs


@extend_schema(tags=["verifications"])
class Verifications(Endpoint):
    @extend_schema(
        summary="Verify a revision or a snapshot",
        request=NewVerification,
        responses={201: VerificationSerializer},
    )
    def post(self, request: Request, id: int) -> Response:
        body = self.body(NewVerification)
        extent = body["only"], body["frame_rates"]
        if snapshot := body.get("snapshot"):
            tree = snapshots.snapshot_for(self.user, id, snapshot)
            queued = verifications.verify_snapshot(self.user, id, tree, *extent)
        else:
            queued = verifications.request_verification(self.user, id, body["revision"], *extent)
        return self.show(VerificationSerializer, queued, 201)


class OneVerification(Endpoint):
    @extend_schema(summary="Read a verification", responses=VerificationSerializer)
    def get(self, request: Request, id: int) -> Response:
        return self.show(VerificationSerializer, verifications.verification_for(self.user, id))


urlpatterns = [
    path("projects/<int:id>/verifications/", Verifications.as_view()),
    path("verifications/<int:id>/", OneVerification.as_view()),
]
