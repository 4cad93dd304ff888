"""A project's Bugs: its hunts, what they found, and what people do about it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from services.bugs import hunts, triage
from services.bugs.models import DEFAULT_SECONDS, Bug, Schedule, settings_of
from services.jobs.queue import running
from services.previews import reports
from services.projects.access import shown_to
from services.projects.models import Project
from web.downloads import bug_footage
from web.portal.file_links import FileLinks
from web.portal.play_map import play_map
from web.portal.stale_forms import require_unchanged
from web.portal.views.base import Request, action, as_number, page, paged, unknown_action
from web.portal.views.projects import project_context

MINUTES = (5, 30, 120, 480)
"""Of the game's own time, to choose from."""


@page
def index(request: Request, project_id: int) -> HttpResponse:
    context = project_context(request, project_id)
    project, by_status = context["project"], triage.bugs_by_status(request.user, project_id)
    status = request.GET.get("status", "")
    status = status if status in by_status else Bug.Status.OPEN
    schedule = hunts.schedule_for(request.user, project_id)
    nightly_seconds = schedule.seconds if schedule else DEFAULT_SECONDS
    context |= {
        "status": status,
        "statuses": [(one, one.label, by_status[one].count()) for one in Bug.Status],
        "bugs": paged(request, by_status[status].order_by("severity", "-id")),
        "reports": reports.listed(reports.reports_of(request.user, project_id)),
        "hunt": hunts.hunts_of(request.user, project_id).first(),
        "has_worker": running().filter(subject=hunts.subject_of(project)).exists(),
        "schedule": schedule,
        "schedule_as_seen": _as_seen(schedule),
        "hours": range(24),
        "lengths": _lengths(DEFAULT_SECONDS),
        "nightly_lengths": _lengths(nightly_seconds),
        "map": play_map(hunts.coverage_of(project)),
        "links": _links(request, project, project.head),
    }
    return render(request, "portal/bugs/index.html", context)


@action
def start(request: Request, project_id: int) -> HttpResponse:
    hunts.start_hunt(request.user, project_id, as_number(request.POST.get("seconds", "")))
    return redirect("bugs", project_id)


@action
def stop(request: Request, hunt_id: int) -> HttpResponse:
    return redirect("bugs", hunts.stop_hunt(request.user, hunt_id).project_id)


@action
def schedule(request: Request, project_id: int) -> HttpResponse:
    require_unchanged(request, _as_seen(hunts.schedule_for(request.user, project_id)))
    hour, seconds = request.POST.get("hour", ""), as_number(request.POST.get("seconds", ""))
    hunts.set_schedule(request.user, project_id, as_number(hour) if hour else None, seconds)
    messages.success(request, _("Saved."))
    return redirect("bugs", project_id)


@page
def detail(request: Request, bug_id: int) -> HttpResponse:
    bug = triage.bug_for(request.user, bug_id)
    project = bug.project
    origin = bug.origin_commit and project.repository.history(bug.origin_commit, "", 0, 1)[0]
    context = project_context(request, project.id) | {
        "bug": bug,
        "task": triage.task_under_way(bug),
        "origin": origin,
        "dismissals": [one for one in settings_of(project).dismissed if one.covers(bug.finding)],
        "links": _links(request, project, bug.last_commit),
    }
    return render(request, "portal/bugs/detail.html", context)


@action
def steer(request: Request, bug_id: int) -> HttpResponse:
    match request.POST.get("action"):
        case "fix":
            return redirect("task", triage.fix(request.user, bug_id).id)
        case "trace":
            triage.trace(request.user, bug_id)
        case _:
            raise unknown_action()
    return redirect("bug", bug_id)


@action
def dismiss(request: Request, bug_id: int) -> HttpResponse:
    triage.dismiss(request.user, bug_id, request.POST.get("reason", ""))
    return redirect("bug", bug_id)


@action
def restore(request: Request, bug_id: int) -> HttpResponse:
    triage.restore(request.user, bug_id)
    return redirect("bug", bug_id)


@page
def footage(request: Request, bug_id: int, kind: str) -> HttpResponse:
    return bug_footage(request.user, bug_id, kind)


def _as_seen(schedule: Schedule | None) -> str:
    return f"{schedule.hour} {schedule.seconds}" if schedule else ""


def _lengths(chosen: int) -> list[tuple[int, int, bool]]:
    """Each in seconds and in minutes, with whether it is the chosen one."""
    lengths = sorted({chosen, *(60 * minutes for minutes in MINUTES)})
    return [(seconds, -(-seconds // 60), seconds == chosen) for seconds in lengths]


def _links(request: Request, project: Project, commit: str) -> FileLinks:
    query: dict[str, object] = {} if commit == project.head else {"revision": commit}
    return FileLinks(
        project.id, query, lambda: shown_to(request.user, project, project.tree_at(commit))
    )


urlpatterns = [
    path("projects/<int:project_id>/bugs/", index, name="bugs"),
    path("projects/<int:project_id>/hunts/", start, name="start_hunt"),
    path("projects/<int:project_id>/nightly-hunt/", schedule, name="schedule_hunt"),
    path("hunts/<int:hunt_id>/stop/", stop, name="stop_hunt"),
    path("bugs/<int:bug_id>/", detail, name="bug"),
    path("bugs/<int:bug_id>/steer/", steer, name="steer_bug"),
    path("bugs/<int:bug_id>/dismiss/", dismiss, name="dismiss_bug"),
    path("bugs/<int:bug_id>/restore/", restore, name="restore_bug"),
    path("bugs/<int:bug_id>/picture/", footage, {"kind": "picture"}, name="bug_picture"),
    path("bugs/<int:bug_id>/clip/", footage, {"kind": "clip"}, name="bug_clip"),
]
