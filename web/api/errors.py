"""The one error format: `code`, `detail`, and where they help, `fields` or `paths`."""

import logging
from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django_errors
from django.http import Http404, HttpRequest, JsonResponse, UnreadablePostError
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from sandbox.errors import BadInput, Unavailable
from services.errors import Forbidden, NotFound, OutOfDate, TooOften

logger = logging.getLogger(__name__)

CODES = {
    400: "bad_input",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    406: "not_acceptable",
    409: "out_of_date",
    413: "too_large",
    415: "unsupported_media_type",
    429: "too_often",
    500: "internal_error",
    503: "unavailable",
}
STATUSES: dict[type[Exception], int] = {
    BadInput: 400,
    Forbidden: 403,
    NotFound: 404,
    OutOfDate: 409,
    Unavailable: 503,
    django_errors.PermissionDenied: 403,
    django_errors.RequestDataTooBig: 413,
    django_errors.SuspiciousOperation: 400,
    django_errors.BadRequest: 400,
    UnreadablePostError: 400,
    Http404: 404,
}


class ErrorSerializer(serializers.Serializer):
    code = serializers.ChoiceField(list(CODES.values()))
    detail = serializers.CharField(help_text="The cause, in words for a person.")
    fields = serializers.DictField(  # type: ignore[assignment]
        child=serializers.CharField(), required=False, help_text="What is wrong with each field."
    )
    paths = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="The files at fault."
    )


def error_body(status: int, detail: str, **more: object) -> dict[str, object]:
    return {"code": CODES.get(status, CODES[400]), "detail": detail, **more}


def handle(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, exceptions.ValidationError):
        fields = dict(_complaints(error.detail))
        detail = " ".join(f"{name}: {text}" if name else text for name, text in fields.items())
        fields.pop("", None)
        return Response(error_body(400, detail, fields=fields), 400)
    if isinstance(error, exceptions.APIException):
        status = error.status_code
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        return Response(error_body(status, str(error.detail)), status, headers=headers)
    if isinstance(error, TooOften):
        wait = {"Retry-After": str(error.retry_after)}
        return Response(error_body(429, str(error)), 429, headers=wait)
    for kind, status in STATUSES.items():
        if isinstance(error, kind):
            more = {"paths": list(error.paths)} if hasattr(error, "paths") else {}
            return Response(error_body(status, str(error) or CODES[status], **more), status)
    logger.error("A request failed: %s", context["request"].path, exc_info=error)
    return Response(error_body(500, _("Playproof failed. The server's log has the cause.")), 500)


@csrf_exempt
def unknown_route(request: HttpRequest) -> JsonResponse:
    detail = _("There is no such route. Routes end with a slash, and /api/docs/ lists them.")
    return JsonResponse(error_body(404, detail), status=404)


def _complaints(detail: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            inner_name = f"{name}.{key}" if name else str(key)
            yield from _complaints(inner, name if key == "non_field_errors" else inner_name)
    else:
        yield name, " ".join(map(str, detail))
