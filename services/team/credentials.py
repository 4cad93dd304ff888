"""API tokens and one-time sign-in links. Only their hashes are stored."""

import secrets
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from services.accounts.models import ApiToken, Scope, SignInLink, User
from services.audit import log as audit
from services.errors import first_of
from services.projects.access import project_for, require_administrator, require_whole_account
from services.secrets import digest
from workspace.errors import BadInput

LINK_LIFETIME = timedelta(hours=1)
USUAL_TOKEN_DAYS = 90
MAX_TOKEN_DAYS = 3650
USE_NOTED_EVERY = timedelta(minutes=10)


def local_administrator() -> User:
    """The account of whoever can run commands where Playproof is installed."""
    existing = User.objects.filter(is_superuser=True, is_active=True).order_by("id").first()
    return existing or User.objects.create_superuser("admin", password=None)


def issue_token(
    user: User,
    name: str,
    scope: str = Scope.FULL,
    project_id: int | None = None,
    days: int = USUAL_TOKEN_DAYS,
) -> str:
    """With 0 `days` it never expires."""
    require_whole_account(user)
    if not 0 < len(name) <= 100 or not name.isprintable():
        raise BadInput(_("A token's name has 1 to 100 printable characters."))
    if scope not in Scope.values:
        raise BadInput(_("A token's scope is one of: %s.") % ", ".join(Scope.values))
    if not 0 <= days <= MAX_TOKEN_DAYS:
        raise BadInput(_("A token lasts 1 to %d days, or with 0 for ever.") % MAX_TOKEN_DAYS)
    if project_id is not None and scope in (Scope.FULL, Scope.METRICS):
        raise BadInput(_("A token for one project has the scope read, write or maintain."))
    if scope == Scope.METRICS:
        require_administrator(user)
    project = None if project_id is None else project_for(user, project_id)
    expires_at = timezone.now() + timedelta(days=days) if days else None
    with transaction.atomic():
        audit.record(user, "token.created", name, project, scope=scope, days=days)
        return _new_token(user, name, scope=scope, project=project, expires_at=expires_at)


def replace_token(user: User, name: str) -> str:
    """For the server's own token, which lasts until its next start."""
    user.tokens.filter(name=name).delete()
    return _new_token(user, name)


def _new_token(user: User, name: str, **limits: Any) -> str:
    secret = f"pp_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=digest(secret), **limits)
    return secret


def valid_tokens() -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(user__is_active=True).exclude(expires_at__lte=timezone.now())


def find_token(secret: str) -> ApiToken | None:
    """Its `user` can do only what the token allows."""
    token = valid_tokens().select_related("user").filter(digest=digest(secret)).first()
    if token:
        token.user.token, now = token, timezone.now()
        if token.used_at is None or now - token.used_at > USE_NOTED_EVERY:
            ApiToken.objects.filter(id=token.id).update(used_at=now)
    return token


def issue_sign_in_code(user: User, lifetime: timedelta = LINK_LIFETIME) -> str:
    code = secrets.token_urlsafe(32)
    SignInLink.objects.create(user=user, digest=digest(code), expires_at=timezone.now() + lifetime)
    return code


def redeem_sign_in_code(code: str) -> User | None:
    links = SignInLink.objects.filter(
        digest=digest(code), expires_at__gt=timezone.now(), user__is_active=True
    )
    link = links.select_related("user").first()
    # Of two requests that race, only the one that deletes the row signs in.
    return link.user if link and links.delete()[0] else None


def tokens_of(user: User) -> QuerySet[ApiToken]:
    require_whole_account(user)
    return user.tokens.select_related("project").order_by("-id")


@transaction.atomic
def revoke_token(user: User, token_id: int) -> None:
    token = first_of(tokens_of(user).filter(id=token_id), _("There is no such token."))
    audit.record(user, "token.revoked", token.name, token.project)
    token.delete()
