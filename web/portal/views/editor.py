"""Getting the Godot plugin, and confirming the code that it shows."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from core.engines.godot import ENGINE
from services.editor import pairing
from services.editor.addon import addon_zip
from services.projects.access import visible_projects
from services.projects.models import Role
from web.downloads import download
from web.portal.views.base import LARGEST_NUMBER, Request, action, cleaned, page
from workspace.errors import BadInput


class Confirmation(forms.Form):
    code = forms.CharField()
    project = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_NUMBER)
    maintain = forms.BooleanField(required=False)


@page
def pair(request: Request) -> HttpResponse:
    """The code is typed, and never read from a link, which someone else could have sent."""
    context: dict[str, object] = {}
    if request.method == "POST":
        try:
            context["pairing"] = pairing.waiting(request.POST.get("code", ""))
        except BadInput as error:
            context["problem"] = error
        projects = visible_projects(request.user, Role.DEVELOPER).filter(engine=ENGINE.name)
        context["projects"] = projects.order_by("name")
    return render(request, "portal/editor/pair.html", context)


@action
def confirm(request: Request) -> HttpResponse:
    form = cleaned(Confirmation(request.POST))
    project = pairing.confirm(
        request.user, form["code"], form["project"], maintain=form["maintain"]
    )
    messages.success(request, _("The editor is paired. You can go back to it."))
    return redirect("project", project.id)


@page
def addon(request: Request) -> HttpResponseBase:
    return download(request, [addon_zip()], "playproof-godot.zip")


urlpatterns = [
    path("settings/editor/", pair, name="pair"),
    path("settings/editor/confirm/", confirm, name="confirm_pairing"),
    path("settings/editor/playproof-godot.zip", addon, name="editor_addon"),
]
