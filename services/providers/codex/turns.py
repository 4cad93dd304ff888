"""One request to a model, through Codex.

Each is a new thread that is given the stored conversation, and ends with the model's first
response. So Codex runs no tool and keeps no state: the agent's loop does, as for any provider.
"""

import base64
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.utils.translation import gettext as _

from services.providers.catalog import CODEX_URL, Route
from services.providers.codex.server import AppServer, Json, app_server, signed_in
from services.providers.errors import ModelRefused, failure
from services.providers.transcript import (
    Call,
    Entry,
    Image,
    Reply,
    Said,
    ToolResult,
    ToolSpec,
    Usage,
)
from workspace.cancellation import Cancellation
from workspace.errors import PlayproofError

DELTAS = {"item/agentMessage/delta": "text", "item/reasoning/summaryTextDelta": "reasoning"}
STATUSES = {
    "contextWindowExceeded": 413,
    "unauthorized": 401,
    "modelNotFound": 404,
    "rateLimitExceeded": 429,
    **dict.fromkeys(["badRequest", "cyberPolicy", "bioPolicy", "misalignmentPolicyViolation"], 400),
}


def complete(
    route: Route,
    system: str,
    history: Sequence[Entry],
    tools: Sequence[ToolSpec] = (),
    on_delta: Callable[[Any, str], object] = lambda kind, text: None,
    cancellation: Cancellation | None = None,
) -> Reply:
    require_account(route)
    items: list[Json] = []
    with app_server(route, cancellation) as server:
        for method, news in turn(server, route, system, history, tools):
            if method in DELTAS:
                on_delta(DELTAS[method], news["delta"])
            elif method == "rawResponseItem/completed" and _is_the_models(news["item"]):
                items.append(news["item"])
            elif method == "rawResponse/completed":
                return _reply(route, items, news["usage"] or {})
    raise failure(route, None, "The turn ended without a response.")


def require_account(route: Route) -> None:
    if route.url == CODEX_URL and not signed_in():
        raise ModelRefused(_("Codex is not signed in. An administrator can, in Settings → Codex."))


def turn(
    server: AppServer,
    route: Route,
    system: str,
    history: Sequence[Entry],
    tools: Sequence[ToolSpec] = (),
) -> Iterator[tuple[str, Json]]:
    """The news of one turn, until it ends."""
    thread = server.ask(
        "thread/start",
        model=route.model or None,
        baseInstructions=system,
        dynamicTools=list(map(_tool, tools)),
        ephemeral=True,
        environments=[],
        sandbox="read-only",
        approvalPolicy="untrusted",
        experimentalRawEvents=True,
    )["thread"]["id"]
    server.ask("thread/inject_items", threadId=thread, items=list(_items(route, history)))
    options = {"threadId": thread, "input": [], "effort": route.effort or None}
    started = server.ask("turn/start", **options)["turn"]["id"]
    for method, news in server.news():
        if method == "turn/completed":
            if error := news["turn"]["error"]:
                raise _failure(route, error)
            return
        if news.get("turnId") == started:
            yield method, news


def _tool(tool: ToolSpec) -> Json:
    return {
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "inputSchema": tool.parameters,
    }


def _is_the_models(item: Json) -> bool:
    return item["type"] in ("reasoning", "function_call") or item.get("role") == "assistant"


def _reply(route: Route, items: list[Json], used: Json) -> Reply:
    def texts(kind: str, field: str) -> list[str]:
        parts = (part for item in items if item["type"] == kind for part in item[field])
        return [part.get("text", "") for part in parts]

    calls = [
        Call(id=item["call_id"], name=item["name"], arguments=item["arguments"])
        for item in items
        if item["type"] == "function_call"
    ]
    read, written, cached = (
        used.get(f"{kind}Tokens", 0) for kind in ("input", "output", "cachedInput")
    )
    cost = route.price.of(read, cached, written) if route.price and read else None
    return Reply(
        text="".join(texts("message", "content")),
        reasoning="\n\n".join(texts("reasoning", "summary")),
        calls=calls,
        usage=Usage(input=read, output=written, cached=cached, cost=cost),
        model=route.name,
        native={"source": f"{route.name} {route.url}", "items": items},
    )


def _items(route: Route, history: Sequence[Entry]) -> Iterator[Json]:
    """The conversation in the form of the Responses API."""
    for entry in history:
        if isinstance(entry, Said):
            yield {"type": "message", "role": "user", "content": _content(entry)}
        elif isinstance(entry, ToolResult):
            output = _content(entry) if entry.images else entry.text
            yield {"type": "function_call_output", "call_id": entry.call_id, "output": output}
        elif own := _own_items(route, entry):
            yield from own
        else:
            if entry.text:
                content = [{"type": "output_text", "text": entry.text}]
                yield {"type": "message", "role": "assistant", "content": content}
            for call in entry.calls:
                named = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
                yield {"type": "function_call", **named}


def _own_items(route: Route, reply: Reply) -> list[Json]:
    """Reasoning goes back only to the model that made it, and only with the reply unchanged."""
    if not reply.native or reply.native.get("source") != f"{route.name} {route.url}":
        return []
    first = _reply(route, items := reply.native["items"], {})
    return items if (first.text, first.calls) == (reply.text, reply.calls) else []


def _content(entry: Said | ToolResult) -> list[Json]:
    return [{"type": "input_text", "text": entry.text}, *map(_image, entry.images)]


def _image(image: Image) -> Json:
    url = f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"
    return {"type": "input_image", "image_url": url}


def _failure(route: Route, error: Json) -> PlayproofError:
    said, kind = error["message"], error.get("codexErrorInfo") or ""
    if isinstance(kind, dict):
        [details] = kind.values()
        status = details.get("httpStatusCode")
    else:
        spent = kind.endswith(("usageLimitExceeded", "SpendLimitExceeded"))
        status = 402 if spent else STATUSES.get(kind, 400 if "invalid_request" in said else None)
    if status == 401 and route.url == CODEX_URL:
        return ModelRefused(_("Codex's sign-in has ended. Sign in again, in Settings → Codex."))
    return failure(route, status, said)
