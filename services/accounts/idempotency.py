"""A request with an idempotency key takes effect at most once. A repeat gets the first answer."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _
from filelock import FileLock, Timeout

from services.accounts.models import KeyedRequest, User
from services.errors import OutOfDate
from services.secrets import decrypt, digest, encrypt
from workspace.errors import BadInput

LIFETIME = timedelta(days=1)
LONGEST_KEY = 255
UNANSWERED = 1
"""In place of a status, from the request's first write until it has its answer."""


@contextmanager
def holding(user: User, key: str, fingerprint: str) -> Iterator[KeyedRequest]:
    """If what it gives has a `status`, the request is a repeat. Each token has its own keys.

    The lock ends with its process, so a request that is killed before it writes can be repeated.
    """
    if not 0 < len(key) <= LONGEST_KEY:
        raise BadInput(_("An idempotency key has 1 to %d characters.") % LONGEST_KEY)
    _forget_expired()
    key = digest(f"{user.id} {user.token and user.token.id} {key}")
    try:
        lock = FileLock(_lock_file(key)).acquire(timeout=0)
    except Timeout:
        raise OutOfDate(_("The first request with this key is still running.")) from None
    with lock:
        fresh = {"fingerprint": fingerprint, "expires_at": timezone.now() + LIFETIME}
        KeyedRequest.objects.filter(key=key, status=None).update(**fresh)
        keyed = KeyedRequest.objects.get_or_create(key=key, defaults=fresh)[0]
        if keyed.fingerprint != fingerprint:
            raise BadInput(_("That idempotency key was used for a different request."))
        if keyed.status == UNANSWERED:
            raise OutOfDate(
                _("The first request with this key took effect, but its answer was lost.")
            )
        with connection.execute_wrapper(partial(_noting_writes, key)):
            yield keyed


def answer_of(keyed: KeyedRequest) -> Any:
    return json.loads(decrypt(keyed.encrypted_answer))


def finish(keyed: KeyedRequest, status: int, answer: str) -> None:
    """A refusal changed nothing, nor did a failure that kept no write, so their keys are free."""
    row = KeyedRequest.objects.filter(key=keyed.key)
    if 400 <= status < 500 or status == 503:
        row.update(status=None)
    elif status < 400 or row.filter(status=UNANSWERED).exists():
        row.update(status=status, encrypted_answer=encrypt(answer))


def _noting_writes(key: str, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
    """The note is in the write's own transaction, so the two are kept or lost together."""
    if sql.startswith(("INSERT", "UPDATE", "DELETE")) and KeyedRequest._meta.db_table not in sql:
        KeyedRequest.objects.filter(key=key, status=None).update(status=UNANSWERED)
    return execute(sql, *rest)


def _forget_expired() -> None:
    expired = KeyedRequest.objects.filter(expires_at__lte=timezone.now())
    for key in expired.values_list("key", flat=True):
        _lock_file(key).unlink(missing_ok=True)
    expired.delete()


def _lock_file(key: str) -> Path:
    return settings.HOME / "requests" / f"{key}.lock"
