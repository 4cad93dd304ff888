"""Slows the guessing of passwords. The counts are in the database, which all servers share."""

import math
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from services.accounts.models import Attempts, User
from services.errors import TooOften
from services.secrets import digest

WINDOW = timedelta(minutes=15)
# The wider limits are higher, so that a stranger at one address cannot lock a person out.
FOR_NAME_AT_ADDRESS, FOR_NAME, FOR_ADDRESS = 5, 50, 100


def count_attempt(username: str, address: str) -> None:
    """Call it before the password is checked, so that guesses sent at once all count."""
    now = timezone.now()
    Attempts.objects.filter(expires_at__lte=now).delete()
    with transaction.atomic():
        for key, most in sorted(_limits(username, address).items()):
            attempts, _new = Attempts.objects.select_for_update().get_or_create(
                key=key, defaults={"expires_at": now + WINDOW}
            )
            if attempts.count >= most:
                seconds = math.ceil((attempts.expires_at - now).total_seconds())
                message = _("Too many wrong passwords. Try again in %d min.")
                raise TooOften(message % math.ceil(seconds / 60), seconds)
            attempts.count += 1
            attempts.save()


def forgive(username: str, address: str) -> None:
    """The password was right."""
    own, *wider = _limits(username, address)
    Attempts.objects.filter(key=own).delete()
    for key in wider:
        Attempts.objects.filter(key=key).update(count=F("count") - 1)


def forget(username: str, address: str) -> None:
    """The person has shown who they are by a link, so guesses at their name no longer bar them."""
    *for_name, _for_address = _limits(username, address)
    Attempts.objects.filter(key__in=for_name).delete()


def _limits(username: str, address: str) -> dict[str, int]:
    name = User.normalize_username(username.strip()).casefold()
    return {
        digest(f"both {address} {name}"): FOR_NAME_AT_ADDRESS,
        digest(f"name {name}"): FOR_NAME,
        digest(f"address {address}"): FOR_ADDRESS,
    }
