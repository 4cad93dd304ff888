"""Starting a game, choosing its art, and changing its frame rate."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.config import ProjectConfig
from core.engines import ENGINES
from core.play.frame_rates import RATES
from services.create import new_games, preflight
from services.tasks.models import ApprovalMode, Kind
from services.tasks.requests import create_task
from services.tasks.review.approvals import LONGEST_TEXT
from services.tasks.setup import is_played
from web.portal.views.base import Request, action, cleaned, page
from workspace.errors import BadInput


class NewGameForm(forms.Form):
    idea = forms.CharField(
        label=gettext_lazy("Your idea"),
        help_text=gettext_lazy("One sentence is enough. Leave it empty to get only the starter."),
        required=False,
        max_length=LONGEST_TEXT,
        widget=forms.Textarea({"rows": 3, "autofocus": True}),
    )
    name = forms.CharField(label=gettext_lazy("Name"), max_length=100)
    starter = forms.CharField(label=gettext_lazy("Made with"))
    art = forms.CharField(required=False)
    fps = forms.TypedChoiceField(
        label=gettext_lazy("Target frame rate"),
        help_text=gettext_lazy("The game is held to the same speed at all three. A mod has none."),
        choices=[(rate, f"{rate} FPS") for rate in RATES],
        coerce=int,
        empty_value=None,
        initial=ProjectConfig().fps,
        required=False,
    )
    approval = forms.ChoiceField(choices=ApprovalMode.choices, required=False)


@page
def new_game(request: Request) -> HttpResponse:
    if request.method != "POST":
        lines = preflight.routes()
        context = {
            "form": NewGameForm(),
            "engines": sorted(ENGINES.values(), key=lambda engine: not is_played(engine)),
            "lines": lines,
            "can_paint": any(one.key == "image route" and one.status == "ok" for one in lines),
        }
        return render(request, "portal/create/new.html", context)
    data = cleaned(NewGameForm(request.POST))
    engine, _colon, starter = data["starter"].partition(":")
    project = new_games.start_project(request.user, data["name"], engine, starter, data["fps"])
    if not data["idea"]:
        return redirect("project", project.id)
    art = data["art"] if is_played(project.game_engine) else ""
    fps = data["fps"] and new_games.target_fps(project)
    approval = data["approval"] or ApprovalMode.MANUAL
    task = create_task(
        request.user, project.id, Kind.CREATE, data["idea"], approval, art=art, fps=fps
    )
    return redirect("task", task.id)


@action
def choose_art(request: Request, task_id: int) -> HttpResponse:
    preflight.choose_art(request.user, task_id, request.POST.get("art", ""))
    return redirect("task", task_id)


@action
def frame_rate(request: Request, project_id: int) -> HttpResponse:
    if not (fps := request.POST.get("fps", "")).isdecimal():
        raise BadInput(_("Choose a frame rate."))
    return redirect("task", new_games.change_frame_rate(request.user, project_id, int(fps[:4])).id)


urlpatterns = [
    path("projects/new/", new_game, name="new_game"),
    path("projects/<int:project_id>/frame-rate/", frame_rate, name="frame_rate"),
    path("tasks/<int:task_id>/art/", choose_art, name="choose_art"),
]
