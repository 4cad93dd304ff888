"""The pictures of a candidate."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from services.tasks.access import task_for
from services.tasks.footage import picture_of
from web.api.base import Endpoint


class Footage(Endpoint):
    @extend_schema(
        operation_id="get_footage",
        summary="A screenshot or clip, by its name in the candidate's `footage`",
        responses={(200, "image/png"): bytes, (200, "image/webp"): bytes},
    )
    def get(self, request: Request, id: int, number: int, name: str) -> HttpResponse:
        candidate = task_for(self.user, id).candidates.filter(number=number).first()
        return HttpResponse(*picture_of(candidate, name))
