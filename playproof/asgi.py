"""The server's entry point: the portal and the API over HTTP, and the WebSockets."""

import asyncio
import os
from typing import Any

from channels.routing import ProtocolTypeRouter
from django.conf import settings
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "playproof.settings")
django_application = get_asgi_application()

# These use models, which exist only once Django is set up.
from services import live  # noqa: E402
from web.mcp.endpoint import McpEndpoint  # noqa: E402
from web.sockets.consumers import router  # noqa: E402
from web.uploads import BoundedUploads  # noqa: E402


async def lifespan(scope: dict[str, Any], receive: Any, send: Any) -> None:
    await receive()
    live.publish_on(asyncio.get_running_loop())
    if settings.REDIS_URL:
        from playproof.celery import send_wake_ups

        send_wake_ups()
    await send({"type": "lifespan.startup.complete"})
    await receive()
    live.publish_on(None)
    await send({"type": "lifespan.shutdown.complete"})


application = ProtocolTypeRouter(
    {
        "http": McpEndpoint(BoundedUploads(django_application)),
        "websocket": router,
        "lifespan": lifespan,
    }
)
