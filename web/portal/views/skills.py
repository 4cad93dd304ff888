"""Skills and private instructions. Without a `project_id`, a page is the person's own."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _

from services.skills import instructions, library
from services.skills.library import Origin
from web.portal.stale_forms import require_unchanged
from web.portal.views.base import Request, cleaned, page, unknown_action
from web.portal.views.projects import project_context


@page
def index(request: Request, project_id: int | None = None) -> HttpResponse:
    if request.method == "POST":
        return _change(request, project_id, request.POST.get("name", ""))
    context = _context(request, project_id)
    context["entries"] = library.skills_of(request.user, project_id)
    return render(request, "portal/skills/index.html", context)


@page
def detail(request: Request, name: str, project_id: int | None = None) -> HttpResponse:
    if request.method == "POST":
        return _change(request, project_id, name)
    context = _context(request, project_id)
    context["entry"] = entry = library.skill_for(request.user, project_id, name)
    context["is_own"] = entry.origin == (Origin.PROJECT if project_id else Origin.PERSONAL)
    return render(request, "portal/skills/detail.html", context)


def _change(request: Request, project_id: int | None, name: str) -> HttpResponse:
    match request.POST.get("action"):
        case "on" | "off" as switch:
            library.switch_skill(request.user, project_id, name, switch == "on")
        case "save" | "add" as action:
            if action == "save":
                saved = library.skill_for(request.user, project_id, name)
                require_unchanged(request, saved.skill.text)
            entry = library.save_skill(
                request.user,
                project_id,
                text=request.POST.get("text", ""),
                upload=getattr(request.FILES.get("upload"), "file", None),
                replacing=name if action == "save" else "",
            )
            messages.success(request, _("The skill %s is saved.") % entry.skill.name)
        case "delete":
            library.delete_skill(request.user, project_id, name)
            messages.success(request, _("The skill is deleted."))
        case _:
            raise unknown_action()
    return redirect(_list_url(project_id))


def _list_url(project_id: int | None) -> str:
    return reverse("skills", args=[] if project_id is None else [project_id])


def _context(request: Request, project_id: int | None) -> dict[str, Any]:
    context: dict[str, Any] = {"base": "portal/settings/base.html", "may_maintain": True}
    if project_id is not None:
        context = project_context(request, project_id)
        context["base"] = "portal/projects/settings_base.html"
    return context | {"list_url": _list_url(project_id)}


@page
def private_instructions(request: Request) -> HttpResponse:
    saved = instructions.instructions_of(request.user)
    form = forms.Form(request.POST or None, initial=saved)
    for role in saved:
        form.fields[role] = forms.CharField(required=False, widget=forms.Textarea({"rows": 3}))
    if request.method != "POST":
        return render(request, "portal/skills/instructions.html", {"form": form})
    require_unchanged(request, form)
    instructions.save_instructions(request.user, cleaned(form))
    messages.success(request, _("Your instructions are saved."))
    return redirect("instructions")


urlpatterns = [
    path("settings/instructions/", private_instructions, name="instructions"),
    path("settings/skills/", index, name="skills"),
    path("settings/skills/<slug:name>/", detail),
    path("projects/<int:project_id>/settings/skills/", index, name="skills"),
    path("projects/<int:project_id>/settings/skills/<slug:name>/", detail),
]
