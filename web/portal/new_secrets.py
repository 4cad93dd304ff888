"""Forms that make a secret: a token, an invitation, a reset link, a webhook's key.

The answer is a redirect, so reloading the page makes nothing anew. For a few minutes the secret
waits in the session, encrypted.
"""

import time
from collections.abc import Callable
from secrets import token_urlsafe

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from services.secrets import decrypt, digest, encrypt

SHOWN_FOR_SECONDS = 600


def make_once(request: HttpRequest, page: str, kind: str, make: Callable[[], str]) -> HttpResponse:
    """A form that is sent twice leads to the first secret again.

    Its CSRF token, which differs each time a page is rendered, tells that from a new wish.
    """
    form = digest(f"{request.path} {request.POST.urlencode()}")
    made = _waiting(request)
    if made.get("form") != form:
        made = request.session["secret"] = {
            "form": form,
            "id": token_urlsafe(8),
            "kind": kind,
            "encrypted": encrypt(make()),
            "until": time.time() + SHOWN_FOR_SECONDS,
        }
    return redirect(f"{page}?made={made['id']}")


def shown(request: HttpRequest) -> dict[str, str]:
    made = _waiting(request)
    if not made or made["id"] != request.GET.get("made"):
        return {}
    return {"secret": decrypt(made["encrypted"]), "secret_kind": made["kind"]}


def _waiting(request: HttpRequest) -> dict:
    if request.session.get("secret", {}).get("until", 0) < time.time():
        request.session.pop("secret", None)
    return dict(request.session.get("secret", {}))
