from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from services.audit.actions import THINGS
from services.audit_log import entries
from services.fields import storable
from web.portal.views.base import Request, page, paged
from web.portal.views.projects import project_context

PAGE = 50


@page
def log(request: Request, project_id: int | None = None) -> HttpResponse:
    wanted = {
        name: storable(request.GET.get(name, "").strip()) for name in ("action", "actor", "token")
    }
    found = entries(request.user, project_id, **wanted)
    context = project_context(request, project_id) if project_id else {}
    context["entries"] = paged(request, found, PAGE)
    return render(request, "portal/audit.html", context | {"wanted": wanted, "things": THINGS})


urlpatterns = [
    path("projects/<int:project_id>/settings/audit/", log, name="project_audit"),
    path("settings/audit/", log, name="audit"),
]
