"""API tokens and one-time sign-in links. Only their hashes are stored."""

import hashlib
import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from services.accounts.models import ApiToken, SignInLink, User
from services.errors import NotFound

LINK_LIFETIME = timedelta(hours=1)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def local_administrator() -> User:
    """The account of whoever can run commands where Playproof is installed."""
    existing = User.objects.filter(is_superuser=True, is_active=True).order_by("id").first()
    return existing or User.objects.create_superuser("admin", password=None)


def issue_token(user: User, name: str) -> str:
    secret = f"pp_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=digest(secret))
    return secret


def valid_tokens() -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(user__is_active=True)


def find_token(secret: str) -> ApiToken | None:
    return valid_tokens().select_related("user").filter(digest=digest(secret)).first()


def issue_sign_in_code(user: User) -> str:
    code = secrets.token_urlsafe(32)
    expires_at = timezone.now() + LINK_LIFETIME
    SignInLink.objects.create(user=user, digest=digest(code), expires_at=expires_at)
    return code


def redeem_sign_in_code(code: str) -> User | None:
    links = SignInLink.objects.filter(
        digest=digest(code), expires_at__gt=timezone.now(), user__is_active=True
    )
    link = links.select_related("user").first()
    # Of two requests that race, only the one that deletes the row signs in.
    return link.user if link and links.delete()[0] else None


def tokens_of(user: User) -> QuerySet[ApiToken]:
    return user.tokens.order_by("-id")


def revoke_token(user: User, token_id: int) -> None:
    if not tokens_of(user).filter(id=token_id).delete()[0]:
        raise NotFound(_("There is no such token."))
