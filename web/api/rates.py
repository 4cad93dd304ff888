"""A brake on runaway scripts. Each server process counts for itself, so a count costs no query."""

import time
from collections import Counter

from django.conf import settings
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.errors import TooOften

WRITES_FOR_EACH_READ = 0.2
_minutes: dict[int, Counter[tuple[int, bool]]] = {}


def count_request(user: User, *, reads: bool) -> None:
    minute, second = divmod(int(time.time()), 60)
    counts = _minutes.setdefault(minute, Counter())
    for past in set(_minutes) - {minute}:
        _minutes.pop(past, None)
    counts[user.id, reads] += 1
    most = int(settings.READS_A_MINUTE * (1 if reads else WRITES_FOR_EACH_READ))
    if most and counts[user.id, reads] > most:
        message = _("That is more than %d such requests in a minute. Wait, then try again.")
        raise TooOften(message % most, retry_after=60 - second)
