"""Who is behind a connection that has not been through Django's middleware."""

from collections.abc import Collection
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.core.exceptions import DisallowedHost
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest
from django.utils import timezone

from services.accounts.models import User
from services.projects.access import members_among
from services.projects.models import Role
from services.team.credentials import find_token, valid_tokens


@dataclass(frozen=True)
class Caller:
    user: User
    token_id: int | None = None
    session_key: str | None = field(default=None, repr=False)


def bearer_secret(request: HttpRequest) -> str | None:
    """Other schemes are left alone: a proxy in front may use one of its own."""
    scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def identify(scope: dict[str, Any]) -> Caller | None:
    scheme = "https" if scope.get("scheme") in ("https", "wss") else "http"
    request = ASGIRequest({**scope, "method": "GET", "scheme": scheme}, BytesIO())
    secret = bearer_secret(request)
    if secret is not None:
        token = find_token(secret)
        return Caller(token.user, token_id=token.id) if token else None
    if scope["type"] == "websocket" and not comes_from_portal(request):
        return None
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    user = get_user(request)
    return Caller(user, session_key=request.session.session_key) if isinstance(user, User) else None


def still_admitted(
    project_id: int | None, needed: Role, callers: Collection[Caller]
) -> set[Caller]:
    """Takes at most three queries, however many callers there are."""
    user_ids = {caller.user.id for caller in callers}
    everyone = User.objects.filter(id__in=user_ids, is_active=True)
    allowed = everyone if project_id is None else members_among(project_id, user_ids, needed)
    passwords = dict(allowed.values_list("id", "password"))
    tokens = valid_tokens().filter(id__in={one.token_id for one in callers if one.token_id})
    sessions = Session.objects.filter(
        pk__in={one.session_key for one in callers if one.session_key},
        expire_date__gt=timezone.now(),
    )
    token_ids = set(tokens.values_list("id", flat=True))
    session_keys = set(sessions.values_list("pk", flat=True))

    def holds(caller: Caller) -> bool:
        if caller.token_id:
            return caller.token_id in token_ids and caller.user.id in passwords
        # A new password ends every session that was opened with the old one.
        same_password = passwords.get(caller.user.id) == caller.user.password
        return same_password and caller.session_key in session_keys

    return set(filter(holds, callers))


def comes_from_portal(request: ASGIRequest) -> bool:
    """Browsers send the cookie for pages on other ports and subdomains too, such as previews."""
    try:
        own = f"{request.scheme}://{request.get_host()}"
    except DisallowedHost:
        return False
    return request.headers.get("Origin") in (own, settings.PUBLIC_URL or own)
