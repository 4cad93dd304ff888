"""Inviting and managing people, and joining by an invitation."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from services.team import invitations, people
from web.links import link
from web.portal.forms.people import InvitationForm, JoinForm
from web.portal.views.base import Request, action, cleaned, page, paged, submitted, unknown_action
from workspace.errors import PlayproofError

PAGE = 50
INVITATION = "invitation"
CHANGES = {
    "deactivate": {"active": False},
    "reactivate": {"active": True},
    "promote": {"administrator": True},
    "demote": {"administrator": False},
}


@page
def index(request: Request) -> HttpResponse:
    def invite(**fields: Any) -> str:
        code = invitations.invite(request.user, **fields)[1]
        return link(request, reverse("invitation", args=[code]))

    context = submitted(request, lambda data: InvitationForm(request.user, data), invite)
    advice = _("Send this link to the person you invited. It works once, for a week.")
    return _people_page(request, advice=advice, **context)


@action
def reset(request: Request, person_id: int) -> HttpResponse:
    way_in = reverse("reset_link", args=[people.reset_password(request.user, person_id)])
    return _people_page(
        request,
        form=InvitationForm(request.user),
        secret=link(request, way_in),
        advice=_("Send this link to them. It signs them in once, within a day, to set a password."),
    )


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
    invitation = invitations.by_code(code)
    request.session[INVITATION] = invitation and invitation.id
    return redirect("join")


@never_cache
def join(request: HttpRequest) -> HttpResponse:
    invitation = invitations.by_id(request.session.get(INVITATION))
    if invitation is None:
        messages.error(request, _("That invitation was already used, or has expired."))
        return redirect("projects" if request.user.is_authenticated else "sign_in")
    suggested = {"username": invitation.email.partition("@")[0]}
    form, problem = JoinForm(request.POST or None, initial=suggested), None
    if form.is_bound:
        try:
            data = cleaned(form)
            login(request, invitations.accept(invitation, data["username"], data["password"]))
            return redirect("projects")
        except PlayproofError as error:
            problem = error
    context = {"invitation": invitation, "form": form, "problem": problem}
    return render(request, "portal/join.html", context, status=400 if problem else 200)


def _people_page(request: Request, **context: object) -> HttpResponse:
    everyone = people.everyone(request.user)
    context["people"] = paged(request, everyone, PAGE)
    context["invitations"] = invitations.open_invitations(request.user)
    return render(request, "portal/settings/people.html", context)


urlpatterns = [
    path("invitations/<str:code>/", open_invitation, name="invitation"),
    path("join/", join, name="join"),
    path("settings/people/", index, name="people"),
    path("settings/people/<int:person_id>/", change, name="change_person"),
    path("settings/people/<int:person_id>/reset/", reset, name="reset_password"),
    path("settings/invitations/<int:invitation_id>/", revoke, name="revoke_invitation"),
]
