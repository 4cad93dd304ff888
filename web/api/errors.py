"""The one error format: `code`, `detail`, and where they help, `fields` or `paths`."""

import logging
from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from web.refusals import CODES, error_body, headers_of, status_of

logger = logging.getLogger(__name__)


class ErrorSerializer(serializers.Serializer):
    code = serializers.ChoiceField(list(CODES.values()))
    detail = serializers.CharField(help_text="The cause, in words for a person.")
    fields = serializers.DictField(  # type: ignore[assignment]
        child=serializers.CharField(), required=False, help_text="What is wrong with each field."
    )
    paths = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="The files at fault."
    )


def handle(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, exceptions.ValidationError):
        fields = dict(_complaints(error.detail))
        detail = " ".join(f"{name}: {text}" if name else text for name, text in fields.items())
        fields.pop("", None)
        return Response(error_body(400, detail, fields=fields), 400)
    status = error.status_code if isinstance(error, exceptions.APIException) else status_of(error)
    if status == 500:
        logger.error("A request failed: %s", context["request"].path, exc_info=error)
        return Response(
            error_body(500, _("Playproof failed. The server's log has the cause.")), 500
        )
    more = {"paths": list(error.paths)} if hasattr(error, "paths") else {}
    body = error_body(status, str(error) or CODES[status], **more)
    return Response(body, status, headers=headers_of(status, error))


@csrf_exempt
def unknown_route(request: HttpRequest) -> JsonResponse:
    detail = _("There is no such route. Routes end with a slash, and /api/docs/ lists them.")
    return JsonResponse(error_body(404, detail), status=404)


def _complaints(detail: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, list) and not all(isinstance(one, str) for one in detail):
        detail = dict(enumerate(detail))  # One entry for each item of a list.
    if isinstance(detail, dict):
        for key, inner in detail.items():
            inner_name = f"{name}.{key}" if name else str(key)
            yield from _complaints(inner, name if key == "non_field_errors" else inner_name)
    else:
        yield name, " ".join(map(str, detail))
