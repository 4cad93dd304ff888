"""A project's tracked remote."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from services.delivery import to_remote
from services.projects.access import is_administrator
from services.remotes import pull_checks, tracked_branch
from web.portal.forms.projects import RemoteForm
from web.portal.stale_forms import require_unchanged
from web.portal.views.base import Request, cleaned, page, paged, unknown_action
from web.portal.views.projects import project_context


@page
def settings(request: Request, project_id: int) -> HttpResponse:
    context = project_context(request, project_id)
    remote = tracked_branch.remote_of(project_id)
    form = RemoteForm(initial=vars(remote) | {"git_url": remote.url} if remote else {})
    if request.method != "POST":
        changes = tracked_branch.outgoing_changes_of(request.user, project_id)
        context |= {
            "remote": remote,
            "form": form,
            "pull_checks": pull_checks.checks_of(request.user, project_id).filter(closed_at=None),
            "changes": paged(request, changes),
        }
        return render(request, "portal/projects/remote.html", context)
    match request.POST.get("action"):
        case "save":
            require_unchanged(request, form)
            data = cleaned(RemoteForm(request.POST))
            data["url"], data["token"] = data.pop("git_url"), data["token"] or None
            if not is_administrator(request.user):
                del data["allow_local"]  # Their form has no such box.
            tracked_branch.track(request.user, project_id, **data)
            messages.success(request, _("Saved."))
        case "fetch":
            tracked_branch.request_fetch(request.user, project_id)
        case "stop":
            to_remote.stop_tracking(request.user, project_id)
            messages.success(request, _("The branch is no longer tracked, and its token is gone."))
        case _:
            raise unknown_action()
    return redirect("remote", project_id)


urlpatterns = [path("projects/<int:project_id>/settings/git/", settings, name="remote")]
