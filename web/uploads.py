"""Django writes a request's whole body to disk before any view may refuse it. This comes first."""

from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings

from web.callers import identify
from web.refusals import refuse
from workspace.git.objects import MAX_PROJECT_BYTES

LARGEST_BODY = MAX_PROJECT_BYTES + 2**26


class BoundedUploads:
    def __init__(self, application: Any) -> None:
        self._application = application

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        stated = dict(scope["headers"]).get(b"content-length")
        scope = {**scope, "headers": list(scope["headers"])}
        received, identified = 0, False

        async def refused(size: int) -> bool:
            nonlocal identified
            if size > LARGEST_BODY:
                detail = f"A request can carry at most {MAX_PROJECT_BYTES >> 30} GiB."
                await refuse(send, 413, detail)
                return True
            if size > settings.FILE_UPLOAD_MAX_MEMORY_SIZE and not identified:
                identified = await database_sync_to_async(identify)(scope) is not None
                if not identified:
                    await refuse(send, 401, "Sign in, or send a valid token, to upload this.")
                    return True
            return False

        async def receive_counted() -> dict[str, Any]:
            nonlocal received
            message = await receive()
            if message["type"] == "http.request":
                received += len(message.get("body", b""))
                if await refused(received):
                    return {"type": "http.disconnect"}
                if stated is None and received and not message.get("more_body"):
                    # Django and DRF take a chunked body, which states no length, for an empty one.
                    scope["headers"].append((b"content-length", b"%d" % received))
            return message

        if not await refused(int(stated or 0)):
            await self._application(scope, receive_counted, send)
