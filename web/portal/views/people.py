"""Inviting and managing people, and joining by an invitation."""

from django.contrib import messages
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from services.accounts.models import Invitation
from services.projects.models import Role
from services.team import invitations, people
from web.links import link
from web.portal import new_secrets
from web.portal.forms.people import InvitationForm, JoinForm
from web.portal.views.base import Request, action, cleaned, page, paged, unknown_action
from workspace.errors import PlayproofError

PAGE = 50
OPENED = "invitations"
"""In the session: the ids of those whose links this browser has opened."""
CHANGES = {
    "deactivate": {"active": False},
    "reactivate": {"active": True},
    "promote": {"administrator": True},
    "demote": {"administrator": False},
}


@page
def index(request: Request) -> HttpResponse:
    def invite() -> str:
        fields = cleaned(InvitationForm(request.user, request.POST))
        code = invitations.invite(request.user, **fields)[1]
        return link(request, reverse("invitation", args=[code]))

    if request.method == "POST":
        return new_secrets.make_once(request, request.path, "invitation", invite)
    context = {
        "people": paged(request, people.everyone(request.user), PAGE),
        "invitations": invitations.open_invitations(request.user),
        "form": InvitationForm(request.user),
    }
    return render(request, "portal/settings/people.html", context | new_secrets.shown(request))


@action
def reset(request: Request, person_id: int) -> HttpResponse:
    def way_in() -> str:
        code = people.reset_password(request.user, person_id)
        return link(request, reverse("reset_link", args=[code]))

    return new_secrets.make_once(request, reverse("people"), "reset", way_in)


@action
def change(request: Request, person_id: int) -> HttpResponse:
    if (changes := CHANGES.get(request.POST.get("action", ""))) is None:
        raise unknown_action()
    person = people.change_person(request.user, person_id, **changes)
    return redirect("projects" if person == request.user else "people")


@action
def revoke(request: Request, invitation_id: int) -> HttpResponse:
    invitations.revoke(request.user, invitation_id)
    messages.success(request, _("The invitation is revoked."))
    return redirect("people")


@require_GET
@never_cache
def open_invitation(request: HttpRequest, code: str) -> HttpResponse:
    """Looking does not use it up: chat and mail programs open links by themselves."""
    if (invitation := invitations.by_code(code)) is None:
        return _spent(request)
    request.session[OPENED] = [*request.session.get(OPENED, [])[-20:], invitation.id]
    return redirect("join", invitation.id)  # The code stays out of logs and the page's forms.


def opened_invitation(request: HttpRequest, invitation_id: object) -> Invitation | None:
    opened = (one for one in request.session.get(OPENED, []) if str(one) == str(invitation_id))
    return invitations.by_id(next(opened, None))


def _spent(request: HttpRequest) -> HttpResponse:
    messages.error(request, _("That invitation was already used, or has expired."))
    return redirect("projects" if request.user.is_authenticated else "sign_in")


@never_cache
def join(request: HttpRequest, invitation_id: int) -> HttpResponse:
    if (invitation := opened_invitation(request, invitation_id)) is None:
        return _spent(request)
    suggested = {"username": invitation.email.partition("@")[0]}
    form, problem = JoinForm(request.POST or None, initial=suggested), None
    if form.is_bound:
        try:
            data = cleaned(form)
            login(request, invitations.accept(invitation, data["username"], data["password"]))
            return redirect("projects")
        except PlayproofError as error:
            problem = error
    context = {
        "invitation": invitation,
        "role": Role(invitation.role),
        "form": form,
        "problem": problem,
    }
    return render(request, "portal/join.html", context, status=400 if problem else 200)


urlpatterns = [
    path("invitations/<str:code>/", open_invitation, name="invitation"),
    path("join/<int:invitation_id>/", join, name="join"),
    path("settings/people/", index, name="people"),
    path("settings/people/<int:person_id>/", change, name="change_person"),
    path("settings/people/<int:person_id>/reset/", reset, name="reset_password"),
    path("settings/invitations/<int:invitation_id>/", revoke, name="revoke_invitation"),
]
