"""What each refusal is in HTTP, whichever way the request came in."""

import json
from typing import Any

from django.core import exceptions as django_errors
from django.http import Http404, UnreadablePostError

from services.errors import Forbidden, NotFound, OutOfDate, TooOften
from workspace.errors import PlayproofError, Unavailable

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
    Forbidden: 403,
    NotFound: 404,
    OutOfDate: 409,
    TooOften: 429,
    Unavailable: 503,
    PlayproofError: 400,
    django_errors.PermissionDenied: 403,
    django_errors.RequestDataTooBig: 413,
    django_errors.SuspiciousOperation: 400,
    django_errors.BadRequest: 400,
    UnreadablePostError: 400,
    Http404: 404,
}


def status_of(error: Exception) -> int:
    return next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 500)


def headers_of(status: int, error: Exception | None = None) -> dict[str, str]:
    if isinstance(error, TooOften):
        return {"Retry-After": str(error.retry_after)}
    return {"WWW-Authenticate": "Bearer"} if status == 401 else {}


def error_body(status: int, detail: str, **more: object) -> dict[str, object]:
    return {"code": CODES.get(status, CODES[400]), "detail": detail, **more}


async def refuse(send: Any, status: int, detail: str, error: Exception | None = None) -> None:
    """For what stands ahead of Django."""
    headers = {"Content-Type": "application/json", **headers_of(status, error)}
    encoded = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": status, "headers": encoded})
    body = json.dumps(error_body(status, detail)).encode()
    await send({"type": "http.response.body", "body": body})
