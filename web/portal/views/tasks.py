"""Opening a task, and watching one."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from services.errors import first_of
from services.previews.previews import task_preview
from services.projects.models import Role
from services.tasks import requests
from services.tasks.access import may_choose_auto, task_for
from services.tasks.budgets import Budget
from services.tasks.models import Accept, ApprovalMode, Kind, Task
from services.tasks.overview import task_lists
from services.tasks.overview.file_browser import version_for
from web.attachments import by_name, read_attachment
from web.downloads import plain_text
from web.portal.diffs import shown_diffs
from web.portal.forms.tasks import TaskForm
from web.portal.task_page import TaskPage
from web.portal.views.base import Request, cleaned, page, query_number
from web.portal.views.messages import attached_images
from web.portal.views.previews import render_with_previews
from web.portal.views.projects import project_context

TIMELINE_PAGE = 150


@page
def new(request: Request, project_id: int) -> HttpResponse:
    context = project_context(request, project_id, Role.DEVELOPER)
    if request.method != "POST":
        context["form"] = TaskForm(initial={"request": request.GET.get("request", "")})
        context["kind"] = request.GET["kind"] if request.GET.get("kind") in Kind else Kind.FIX
        context["may_choose_auto"] = may_choose_auto(request.user, context["project"])
        return render(request, "portal/task/new.html", context)
    data, kind = cleaned(TaskForm(request.POST)), request.POST.get("kind", "")
    approval = request.POST.get("approval", ApprovalMode.MANUAL)
    if kind == Kind.ASK:  # The form hides these fields, but sends what they held.
        data["goals"], approval = "", ApprovalMode.MANUAL
    task = requests.create_task(
        request.user,
        project_id,
        kind,
        data["request"],
        approval,
        accept=request.POST.get("accept", Accept.PROVEN),
        goals=data["goals"].splitlines(),
        attachments=by_name(map(read_attachment, request.FILES.getlist("logs"))),
        images=attached_images(request),
        budget=Budget(**{name: data[name] for name in Budget._fields if data[name] is not None}),
        model=request.POST.get("model", ""),
        effort=data["effort"],
    )
    return redirect("task", task.id)


@page
def detail(request: Request, task_id: int) -> HttpResponse:
    task = task_for(request.user, task_id)
    context = _context(request, task)
    if "X-Portal-Refresh" not in request.headers:
        context |= _entries_before(task, task.last_event + 1)
    if task.kind == Kind.CREATE and task.project.game_engine.previewable:
        return render_with_previews(
            request, "portal/task/page.html", task_preview(request.user, task.id), **context
        )
    return render(request, "portal/task/page.html", context)


@page
def timeline(request: Request, task_id: int) -> HttpResponse:
    task = task_for(request.user, task_id)
    if before := query_number(request, "before"):
        context = _entries_before(task, before)
    else:
        later = task_lists.lasting_events(task).filter(number__gt=query_number(request, "after"))
        context = {"events": later[:TIMELINE_PAGE]}
    return render(request, "portal/timeline/entries.html", _context(request, task) | context)


def _context(request: Request, task: Task) -> dict:
    shown = TaskPage(request.user, task)
    return {"task": task, "project": task.project, "page": shown, "links": shown.links}


def _entries_before(task: Task, number: int) -> dict:
    earlier = task_lists.lasting_events(task).filter(number__lt=number)
    return {"events": list(earlier.order_by("-number")[:TIMELINE_PAGE])[::-1]}


@page
def changes(request: Request, task_id: int) -> HttpResponse:
    task = task_for(request.user, task_id)
    version = version_for(request.user, task.project_id, task=task.id)
    at, since = f"task={task.id}", query_number(request, "since")
    if since:
        version, at = version.since(since), f"{at}&since={since}"
    files = shown_diffs(version, request.GET.get("file"))
    template = "portal/task/file.html" if "file" in request.GET else "portal/task/diff.html"
    context = _context(request, task) | {"files": files, "at": at, "since": since}
    return render(request, template, context)


@page
def log(request: Request, task_id: int, log_id: int) -> HttpResponse:
    logs = task_for(request.user, task_id).attachments.filter(id=log_id)
    return plain_text(first_of(logs, _("There is no such log.")).text)


urlpatterns = [
    path("projects/<int:project_id>/tasks/new/", new, name="new_task"),
    path("tasks/<int:task_id>/", detail, name="task"),
    path("tasks/<int:task_id>/timeline/", timeline, name="task_timeline"),
    path("tasks/<int:task_id>/diff/", changes, name="task_diff"),
    path("tasks/<int:task_id>/logs/<int:log_id>/", log, name="task_log"),
]
