"""The list of projects, importing one, and each project's own pages."""

from functools import partial
from pathlib import PurePosixPath

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from services.delivery import followed_folder, to_remote
from services.errors import NotFound
from services.fields import storable
from services.projects import covers, creation, folders, history, verifications
from services.projects.access import project_for, role_of, shown_to
from services.projects.models import Role
from services.projects.policy import policy_of
from services.remotes import tracked_branch
from services.tasks.models import Kind
from services.tasks.overview import task_lists
from web.downloads import inert, revision_zip
from web.portal.file_links import FileLinks
from web.portal.forms.projects import GitForm, ImportForm, PolicyForm
from web.portal.views.base import Request, action, cleaned, page, paged
from workspace.errors import BadInput
from workspace.git.access import Access


def project_context(request: Request, project_id: int, needed: Role = Role.VIEWER) -> dict:
    project = project_for(request.user, project_id, needed)
    role = role_of(request.user, project) or Role.VIEWER
    return {
        "project": project,
        "may_develop": role >= Role.DEVELOPER,
        "may_maintain": role >= Role.MAINTAINER,
    }


@page
def index(request: Request) -> HttpResponse:
    projects = task_lists.projects_with_task_counts(request.user)
    shown = paged(request, projects)
    statuses = verifications.latest_statuses(shown["items"])
    pictured = covers.covers_of(shown["items"])
    for project in shown["items"]:
        project.cover = pictured.get(project.id)
        project.verdict_status = statuses.get(project.id)
    return render(request, "portal/projects/index.html", {"projects": shown})


@page
def import_project(request: Request) -> HttpResponse:
    if request.method != "POST":
        return render(request, "portal/projects/import.html", {"form": ImportForm()})
    data = cleaned(ImportForm(request.POST, request.FILES))
    # The repository's own root is a choice too, and its name is empty.
    root = data["root"] if "root" in request.POST else None
    if request.POST.get("source") == "git":
        if not data["git_url"]:
            raise BadInput(_("Give the address of a git repository."))
        name = data["name"] or _name_from(root or Access.of(data["git_url"]).url)
        options = {field: data[field] for field in GitForm.base_fields if field != "git_url"}
        project = tracked_branch.import_git(request.user, name, data["git_url"], root, **options)
    elif archive := data["archive"]:
        name = data["name"] or _name_from(root or archive.name)
        project = creation.import_archive(request.user, name, archive.file, root)
    else:
        raise BadInput(_("Choose a zip file."))
    return redirect("project", project.id)


def _name_from(source: str) -> str:
    name = PurePosixPath(source).name.removesuffix(".zip").removesuffix(".git")
    return name[: creation.LONGEST_NAME] or _("Game")


@page
def overview(request: Request, project_id: int) -> HttpResponse:
    context = project_context(request, project_id)
    project, tasks = context["project"], task_lists.tasks_of(request.user, project_id)
    context["verification"] = verifications.latest_verification(project, project.head)
    wanted = {name: storable(request.GET.get(name, "")) for name in ("words", "status", "kind")}
    context["tasks"] = paged(request, task_lists.matching(tasks, **wanted))
    context |= {"wanted": wanted, "filtered": any(wanted.values())}
    context |= {"statuses": task_lists.STATUSES, "kinds": Kind.choices}
    context["cover"] = covers.covers_of([project]).get(project.id)
    covers.keep_current(project)
    context["reverted"] = history.reverted_revisions(project)
    context["folder"] = folder = folders.followed_by(project)
    context["uncollected"] = followed_folder.uncollected(folder) if folder else []
    context["links"] = FileLinks(
        project.id, {}, lambda: shown_to(request.user, project, project.tree_at(project.head))
    )
    return render(request, "portal/projects/overview.html", context)


@page
def cover(request: Request, project_id: int) -> HttpResponse:
    if not (picture := covers.picture_of(project_for(request.user, project_id))):
        raise NotFound(_("There is no such picture."))
    return inert(covers.FILE, picture)


@action
def verify(request: Request, project_id: int) -> HttpResponse:
    frame_rates = "frame_rates" in request.POST
    verifications.request_verification(request.user, project_id, frame_rates=frame_rates)
    return redirect("project", project_id)


@page
def revisions(request: Request, project_id: int) -> HttpResponse:
    context = project_context(request, project_id)
    context["revisions"] = paged(request, partial(history.revisions, request.user, project_id))
    context["reverted"] = history.reverted_revisions(context["project"])
    return render(request, "portal/projects/history.html", context)


@page
def download(request: Request, project_id: int) -> HttpResponseBase:
    return revision_zip(request, request.user, project_id, request.GET.get("revision", ""))


@action
def revert(request: Request, project_id: int) -> HttpResponse:
    if to_remote.revert(request.user, project_id, request.POST.get("revision", "")):
        messages.success(request, _("The revert is being sent to the remote."))
        return redirect("remote", project_id)
    messages.success(request, _("Reverted, with a new revision that is now being verified."))
    return redirect("project_history", project_id)


@page
def settings(request: Request, project_id: int) -> HttpResponse:
    context = project_context(request, project_id, Role.MAINTAINER)
    context["policy"] = PolicyForm(initial=vars(policy_of(context["project"])))
    context["folder"] = folders.followed_by(context["project"])
    return render(request, "portal/projects/settings.html", context)


@action
def rename(request: Request, project_id: int) -> HttpResponse:
    creation.rename_project(request.user, project_id, request.POST.get("name", ""))
    messages.success(request, _("Saved."))
    return redirect("project_settings", project_id)


@action
def import_newer(request: Request, project_id: int) -> HttpResponse:
    project_for(request.user, project_id, Role.MAINTAINER)
    if not (archive := cleaned(ImportForm(request.POST, request.FILES))["archive"]):
        raise BadInput(_("Choose a zip file."))
    creation.import_newer(request.user, project_id, archive.file)
    messages.success(request, _("The zip is the new revision. This is what it changed."))
    return redirect("changes", project_id)


@action
def stop_following(request: Request, project_id: int) -> HttpResponse:
    folders.stop_following(request.user, project_id)
    messages.success(request, _("The project follows no folder now."))
    return redirect("project", project_id)


@action
def delete(request: Request, project_id: int) -> HttpResponse:
    project = project_for(request.user, project_id, Role.MAINTAINER)
    if request.POST.get("name", "").strip() != project.name:
        raise BadInput(_("That is not the project's name, so nothing was deleted."))
    creation.delete_project(request.user, project_id)
    messages.success(request, _("%s is deleted.") % project.name)
    return redirect("projects")


urlpatterns = [
    path("", index, name="projects"),
    path("projects/import/", import_project, name="import_project"),
    path("projects/<int:project_id>/", overview, name="project"),
    path("projects/<int:project_id>/verify/", verify, name="verify_project"),
    path("projects/<int:project_id>/history/", revisions, name="project_history"),
    path("projects/<int:project_id>/download/", download, name="download_project"),
    path("projects/<int:project_id>/revert/", revert, name="revert"),
    path("projects/<int:project_id>/settings/", settings, name="project_settings"),
    path("projects/<int:project_id>/cover.webp", cover, name="project_cover"),
    path("projects/<int:project_id>/rename/", rename, name="rename_project"),
    path("projects/<int:project_id>/import/", import_newer, name="import_newer"),
    path("projects/<int:project_id>/unfollow/", stop_following, name="stop_following"),
    path("projects/<int:project_id>/delete/", delete, name="delete_project"),
]
