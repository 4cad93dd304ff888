"""A request with an idempotency key runs at most once. A repeat gets the first one's answer."""

from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from sandbox.errors import BadInput
from services.accounts.credentials import digest
from services.accounts.models import KeyedRequest, User
from services.errors import OutOfDate
from services.secrets import encrypt

LIFETIME = timedelta(days=1)
LONGEST_KEY = 255


def begin(user: User, key: str, fingerprint: str) -> KeyedRequest:
    """If what it returns has a `status`, the request is a repeat. Each token has its own keys."""
    if not 0 < len(key) <= LONGEST_KEY:
        raise BadInput(_("An idempotency key has 1 to %d characters.") % LONGEST_KEY)
    now = timezone.now()
    KeyedRequest.objects.filter(expires_at__lte=now).delete()
    keyed, first = KeyedRequest.objects.get_or_create(
        key=digest(f"{user.id} {user.token and user.token.id} {key}"),
        defaults={"fingerprint": fingerprint, "expires_at": now + LIFETIME},
    )
    if keyed.fingerprint != fingerprint:
        raise BadInput(_("That idempotency key was used for a different request."))
    if not first and keyed.status is None:
        raise OutOfDate(_("The first request with this key is still running, or was cut off."))
    return keyed


def finish(keyed: KeyedRequest, status: int, answer: str) -> None:
    """A refusal changed nothing, so its key is free for another try."""
    row = KeyedRequest.objects.filter(key=keyed.key)
    if 400 <= status < 500 or status == 503:
        row.delete()
    else:
        row.update(status=status, encrypted_answer=encrypt(answer))
