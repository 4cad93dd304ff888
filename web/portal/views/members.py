"""A project's members and policy."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from services.projects import policy
from services.projects.models import Role
from services.team import members
from web.portal.forms.people import MemberForm
from web.portal.forms.projects import PolicyForm
from web.portal.stale_forms import require_unchanged
from web.portal.views.base import Request, action, cleaned, page
from web.portal.views.projects import project_context


@page
def index(request: Request, project_id: int) -> HttpResponse:
    context = project_context(request, project_id)
    if request.method == "POST":
        member = members.set_member(request.user, project_id, **cleaned(MemberForm(request.POST)))
        facts = {"name": member.user.username, "role": member.get_role_display()}
        messages.success(request, _("%(name)s now has the role “%(role)s”.") % facts)
        return redirect("members", project_id)
    context["members"] = members.members_of(request.user, project_id)
    return render(
        request,
        "portal/projects/members.html",
        context | {"form": MemberForm(), "roles": Role.choices},
    )


@action
def remove(request: Request, project_id: int) -> HttpResponse:
    username = request.POST.get("username", "")
    members.remove_member(request.user, project_id, username)
    messages.success(request, _("%s is no longer a member.") % username)
    left = username == request.user.username
    return redirect("projects") if left else redirect("members", project_id)


@action
def change_policy(request: Request, project_id: int) -> HttpResponse:
    current = policy.policy_for(request.user, project_id)
    require_unchanged(request, PolicyForm(initial=vars(current)))
    policy.change_policy(request.user, project_id, **cleaned(PolicyForm(request.POST)))
    messages.success(request, _("The policy is saved."))
    return redirect("project_settings", project_id)


urlpatterns = [
    path("projects/<int:project_id>/settings/policy/", change_policy, name="change_policy"),
    path("projects/<int:project_id>/settings/members/", index, name="members"),
    path("projects/<int:project_id>/settings/members/remove/", remove, name="remove_member"),
]
