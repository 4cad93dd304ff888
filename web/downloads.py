"""Responses that carry a file, for the portal, the API and previews alike."""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from whitenoise.responders import StaticFile

from services.accounts.models import User
from services.assets.models import Asset
from services.bugs.triage import footage_for
from services.projects import history
from services.projects.access import project_for

BATCH = 2**18
IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".bmp": "image/bmp",
    ".svg": "image/svg+xml",
}
SOUND_TYPES = {
    ".wav": "audio/wav",
    ".mp3": "audio/mpeg",
    ".ogg": "audio/ogg",
    ".m4a": "audio/mp4",
}


def sound_type(path: str) -> str | None:
    return SOUND_TYPES.get(PurePosixPath(path).suffix.lower())


def image_type(path: str) -> str | None:
    return IMAGE_TYPES.get(PurePosixPath(path).suffix.lower())


def inert(path: str, content: bytes) -> HttpResponse:
    """A project's own file. An <img> runs no script in it, and by itself it is only downloaded."""
    headers = {
        "Content-Type": image_type(path) or sound_type(path) or "application/octet-stream",
        "Content-Disposition": content_disposition_header(True, PurePosixPath(path).name),
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
    }
    return HttpResponse(content, headers=headers)


def plain_text(text: str) -> HttpResponse:
    """Shown by the browser as it is, whatever it holds."""
    headers = {"Content-Security-Policy": "sandbox", "X-Content-Type-Options": "nosniff"}
    return HttpResponse(text, "text/plain; charset=utf-8", headers=headers)


def asset_file(request: HttpRequest, asset: Asset, *, thumbnail: bool = False) -> HttpResponse:
    headers = {
        "Content-Type": "image/png" if thumbnail else asset.facts.media_type,
        "Content-Disposition": content_disposition_header(False, asset.name) or "inline",
    }
    return ranged(request, asset.read(thumbnail=thumbnail), f'"{asset.sha256}"', headers)


def bug_footage(user: User, bug_id: int, kind: str) -> HttpResponse:
    media_type = IMAGE_TYPES[".webp" if kind == "clip" else ".png"]
    return HttpResponse(footage_for(user, bug_id, kind), media_type)


def ranged(
    request: HttpRequest, content: bytes, etag: str, headers: dict[str, str]
) -> HttpResponse:
    """Browsers need ranges to seek in sound and video."""
    first, last, size = 0, len(content) - 1, len(content)
    headers = {**headers, "ETag": etag, "Accept-Ranges": "bytes"}
    if request.headers.get("If-Range", etag) == etag:
        with suppress(ValueError):
            first, end = StaticFile.parse_byte_range(request.headers.get("Range", ""))
            first = max(size + first, 0) if first < 0 else first
            last = last if end is None else min(last, end)
            if first > last:
                return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
            headers["Content-Range"] = f"bytes {first}-{last}/{size}"
    headers["Content-Length"] = str(last + 1 - first)
    status = 206 if "Content-Range" in headers else 200
    return HttpResponse(content[first : last + 1], status=status, headers=headers)


def revision_zip(
    request: HttpRequest, user: User, project_id: int, revision: str
) -> StreamingHttpResponse:
    commit, chunks = history.revision_zip(user, project_id, revision)
    name = slugify(project_for(user, project_id).name, allow_unicode=True) or "game"
    return download(request, chunks, f"{name}-{commit[:8]}.zip")


def download(
    request: HttpRequest,
    chunks: Iterable[bytes],
    filename: str,
    content_type: str = "application/zip",
) -> StreamingHttpResponse:
    response = StreamingHttpResponse(stream_for(request, chunks), content_type=content_type)
    response["Content-Disposition"] = content_disposition_header(True, filename) or "attachment"
    return response


def stream_for(
    request: HttpRequest, chunks: Iterable[bytes]
) -> Iterable[bytes] | AsyncIterator[bytes]:
    """Django reads a whole stream into memory unless it is of the server's kind, sync or async."""
    return _asynchronous(iter(chunks)) if isinstance(request, ASGIRequest) else chunks


async def _asynchronous(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    while batch := await sync_to_async(_next_batch)(chunks):
        yield batch


def _next_batch(chunks: Iterator[bytes]) -> bytes:
    """Small chunks travel together, since each trip to the thread has a cost."""
    batch = bytearray()
    for chunk in chunks:
        batch += chunk
        if len(batch) >= BATCH:
            break
    return bytes(batch)
