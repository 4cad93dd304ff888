"""What every page shares: a signed-in person, and one way to show a refusal."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from services.accounts.models import User
from web.refusals import headers_of, status_of
from workspace.errors import BadInput, PlayproofError

View = Callable[..., HttpResponseBase]

LARGEST_NUMBER = 2**31 - 1


class Request(HttpRequest):
    user: User


def page(view: View) -> View:
    """A refusal becomes an error page, from which forms.js lifts the message into the form."""

    @login_required
    def refusing(request: Request, **arguments: Any) -> HttpResponseBase:
        try:
            return view(request, **arguments)
        except (PlayproofError, PermissionDenied) as error:
            status = status_of(error)
            template = [f"{status}.html", "portal/error.html"]
            html = render_to_string(template, {"error": error}, request)
            return HttpResponse(html, status=status, headers=headers_of(status, error))

    @wraps(view)
    @never_cache
    def guarded(request: Request, **arguments: Any) -> HttpResponseBase:
        sent_in_place = "X-Portal-Form" in request.headers
        if sent_in_place and not request.user.is_authenticated:
            error = _("You were signed out. Copy what you typed, then reload the page to sign in.")
            return render(request, "403.html", {"error": error}, status=403)
        response = refusing(request, **arguments)
        if sent_in_place and isinstance(response, HttpResponseRedirect):
            # A script that followed the redirect itself would use up the flash messages.
            return HttpResponse(status=204, headers={"Location": response.url})
        return response

    return guarded


def action(view: View) -> View:
    return require_POST(page(view))


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    if not form.is_valid():
        problems = [
            f"{field.label}: {problem}" for field in form for problem in field.errors
        ] + list(map(str, form.non_field_errors()))
        raise BadInput("\n".join(problems))
    return form.cleaned_data


def unknown_action() -> BadInput:
    return BadInput(_("That button is not known. Reload the page and try again."))


def query_number(request: HttpRequest, name: str) -> int:
    return as_number(request.GET.get(name, ""))


def as_number(text: str) -> int:
    try:
        return min(max(int(text), 0), LARGEST_NUMBER)
    except ValueError:
        return 0


def paged(
    request: HttpRequest, rows: QuerySet | Callable[[int, int], Sequence], size: int = 30
) -> dict:
    """Reads one more than is shown, so nothing is counted. A function gets offset and limit."""
    number = query_number(request, "page") or 1
    start = (number - 1) * size
    items = rows(start, size + 1) if callable(rows) else list(rows[start : start + size + 1])
    return {"items": items[:size], "newer": number - 1, "older": len(items) > size and number + 1}
