"""What makes two requests the same one, for an `Idempotency-Key`."""

import hashlib
import json

from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from rest_framework.request import Request

PARSED = ("application/json", "multipart/form-data", "application/x-www-form-urlencoded")


def fingerprint(request: Request) -> str:
    """Of the parsed body, since a multipart boundary is new on each try."""
    body = request.data if request.content_type.startswith(PARSED) else None
    fields = dict(body.lists()) if isinstance(body, QueryDict) else body
    whole = [request.method, request.get_full_path(), fields]
    return hashlib.sha256(json.dumps(whole, sort_keys=True, default=_content).encode()).hexdigest()


def _content(file: UploadedFile) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    file.seek(0)
    return f"{file.name} {digest.hexdigest()}"
