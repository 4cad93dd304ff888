"""A project's own files, served so that they can never run on the portal's origin."""

from pathlib import PurePosixPath

from django.http import HttpResponse
from django.utils.http import content_disposition_header

IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".bmp": "image/bmp",
    ".svg": "image/svg+xml",
}


def image_type(path: str) -> str | None:
    return IMAGE_TYPES.get(PurePosixPath(path).suffix.lower())


def inert(path: str, content: bytes) -> HttpResponse:
    """An <img> shows it and runs no script in it. Opened by itself, it is only downloaded."""
    headers = {
        "Content-Type": image_type(path) or "application/octet-stream",
        "Content-Disposition": content_disposition_header(True, PurePosixPath(path).name),
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
    }
    return HttpResponse(content, headers=headers)
