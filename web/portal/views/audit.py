from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext_lazy as _

from services.fields import storable
from services.team.audit_log import entries
from web.portal.views.base import Request, page, paged
from web.portal.views.projects import project_context

PAGE = 50
THINGS = {
    "brief": _("Briefs"),
    "plan": _("Plans"),
    "action": _("Tool calls"),
    "candidate": _("Changes"),
    "task": _("Tasks"),
    "project": _("Projects"),
    "member": _("Members"),
    "policy": _("Policy"),
    "limit": _("Spending limits"),
    "webhook": _("Webhooks"),
    "token": _("API tokens"),
    "person": _("People"),
    "invitation": _("Invitations"),
    "model": _("Models"),
    "media": _("Media providers"),
    "price": _("Prices"),
}


@page
def log(request: Request, project_id: int | None = None) -> HttpResponse:
    wanted = {name: storable(request.GET.get(name, "").strip()) for name in ("action", "actor")}
    found = entries(request.user, project_id, **wanted)
    context = project_context(request, project_id) if project_id else {}
    context["entries"] = paged(request, found, PAGE)
    return render(request, "portal/audit.html", context | {"wanted": wanted, "things": THINGS})


urlpatterns = [
    path("projects/<int:project_id>/settings/audit/", log, name="project_audit"),
    path("settings/audit/", log, name="audit"),
]
