"""How a request to a model can fail, by what the caller should do next."""

import json
import re

from services.providers.catalog import Route
from workspace.errors import BadInput, PlayproofError, Unavailable
from workspace.messages import say


class ModelUnavailable(Unavailable):
    """Try again, after `retry_after` seconds if the provider named a time."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class ContextOverflow(BadInput):
    """The conversation is too long for the model: shorten it."""


class ModelRefused(BadInput):
    """A person must mend the key, the quota, the model's name or the request."""


# Neither has one status code: llama.cpp words overflow its own way, and a spent quota is a 429.
OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length|prompt is too long"
    r"|exceeds the (available )?context|request_too_large"
    r"|exceeds the maximum number of tokens",
    re.IGNORECASE,
)
QUOTA = re.compile(
    r"insufficient[_ ](quota|balance)|credit[_ ]balance|spend_limit_exceeded", re.IGNORECASE
)
LONGEST_QUOTE = 500


def failure(
    route: Route, status: int | None, body: object, retry_after: float | None = None
) -> PlayproofError:
    """What a provider's complaint means. One sent inside a stream may have no status."""
    if isinstance(body, dict):
        body = body.get("error") or body
    fields = body if isinstance(body, dict) else {}
    words = fields.get("message") or fields.get("detail") or body or f"HTTP {status}"
    if isinstance(metadata := fields.get("metadata"), dict) and metadata.get("raw"):
        words = f"{words}: {metadata['raw']}"  # OpenRouter's own message only says who failed.
    said = " ".join(route.redact(str(words)).split())[:LONGEST_QUOTE]
    if str(fields.get("code")).isdecimal() and status in (None, 200):
        status = int(fields["code"])

    model = route.name
    if status == 402 or QUOTA.search(str(body)):
        return ModelRefused(
            say(
                "model-out-of-credit",
                "The account for {model} is out of credit or quota: {said}",
                model=model,
                said=said,
            )
        )
    # OpenAI's 429 for one request that is over the limit of a minute never passes by waiting.
    too_large = status == 413 or str(words).startswith("Request too large")
    if too_large or (status != 429 and OVERFLOW.search(str(body))):
        return ContextOverflow(
            say(
                "model-overflow",
                "The conversation is too long for {model}: {said}",
                model=model,
                said=said,
            )
        )
    if (status in (401, 403) or "API_KEY_INVALID" in str(body)) and route.key:
        return ModelRefused(
            say(
                "model-key-refused",
                "{model} cannot be used: its key was refused. {said}",
                model=model,
                said=said,
            )
        )
    if status in (401, 403):
        return ModelRefused(
            say(
                "model-needs-key",
                "{model} cannot be used: it needs a key, and none is set. {said}",
                model=model,
                said=said,
            )
        )
    if status == 404:
        return ModelRefused(
            say(
                "model-not-found",
                "{model} was not found at {url}: {said}",
                url=route.url,
                model=model,
                said=said,
            )
        )
    if status and 400 <= status < 500 and status not in (408, 409, 429):
        return ModelRefused(
            say("model-refused", "{model} refused the request: {said}", model=model, said=said)
        )
    return ModelUnavailable(
        say("model-unavailable", "{model} is unavailable: {said}", model=model, said=said),
        retry_after,
    )


def not_a_stream(route: Route, status: int, content: bytes) -> PlayproofError:
    """Explains an answer that should have been a stream of events."""
    if 300 <= status < 400:
        return ModelRefused(
            say(
                "model-redirects",
                "{url} redirects elsewhere. Set the address it leads to.",
                url=route.url,
            )
        )
    try:
        body = json.loads(content)
    except ValueError:
        body = content.decode(errors="replace")
    if status >= 400 or (isinstance(body, dict) and body.get("error")):
        return failure(route, status, body)
    return ModelRefused(
        say(
            "model-not-streaming",
            "{url} did not answer as a streaming model API does. Check the address: "
            "most end in /v1.",
            url=route.url,
        )
    )
