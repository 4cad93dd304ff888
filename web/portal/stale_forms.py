"""A settings form sends all of its fields, so an old copy of it would undo what others saved."""

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext as _

from services.errors import OutOfDate
from services.secrets import digest


def fingerprint(shown: forms.Form | str) -> str:
    """`{% seen form %}` puts it into the form."""
    return digest(shown if isinstance(shown, str) else str([field.initial for field in shown]))


def require_unchanged(request: HttpRequest, now: forms.Form | str) -> None:
    """`now` is what the page would show if it were loaded again."""
    if "seen" in request.POST and request.POST["seen"] != fingerprint(now):
        raise OutOfDate(
            _(
                "These settings were changed after you opened the page, so nothing was saved. "
                "Reload it to see them."
            )
        )
