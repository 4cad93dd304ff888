"""Responses that are sent as they are made."""

from collections.abc import AsyncIterator, Iterable, Iterator

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header

BATCH = 2**18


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
