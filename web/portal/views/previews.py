"""Playing a revision or a candidate, sharing it, and recording play as a playtest."""

from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from services.previews import previews, recordings, shares
from services.previews.models import Preview
from services.previews.streams import IDLE_MINUTES
from services.projects.access import project_for
from services.projects.models import Role
from web import downloads
from web.links import link
from web.portal.middleware import POLICY
from web.portal.panes import Pane, page_of
from web.portal.player_words import rounded
from web.portal.views.base import Request, action, page, query_number
from web.portal.views.projects import project_context
from web.previews.addresses import LOOPBACK, domain_problem, preview_origin
from web.previews.passes import entrance
from web.previews.site import opens_page
from workspace.errors import BadInput, Unavailable


def _render(request: Request, name: str, *shown: Preview, **more: object) -> HttpResponse:
    return render_with_previews(request, f"portal/previews/{name}.html", *shown, **more)


def render_with_previews(
    request: Request, template: str, *shown: Preview, **more: object
) -> HttpResponse:
    context = project_context(request, shown[0].project_id) | more
    if context["may_develop"]:
        context["shares"] = shares.shares_of(request.user, shown[0].project_id)
        context["links_are_local"] = urlsplit(link(request, "/")).hostname in LOOPBACK
    panes = [Pane.of_member(preview, bool(more.get("in_step"))) for preview in shown]
    beside = f"beside={shown[-1].id}&" * (len(shown) > 1)
    return _with_panes(request, template, panes, f"/ws/previews/{shown[0].id}/?{beside}", context)


def _with_panes(
    request: HttpRequest, template: str, panes: list[Pane], socket: str, context: dict
) -> HttpResponse:
    is_streamed = panes[0].is_streamed
    context |= {"panes": panes, "problem": "" if is_streamed else domain_problem(request)}
    if is_streamed:
        context |= {"socket": f"{socket}language={get_language()}", "idle": IDLE_MINUTES}
    response = render(request, template, context)
    origins = " ".join(preview_origin(request, pane.preview.label) for pane in panes)
    response["Content-Security-Policy"] = f"{POLICY}; frame-src 'self' {origins}"
    return response


@page
def play(request: Request, project_id: int) -> HttpResponse:
    revision, target = request.GET.get("revision", ""), request.GET.get("target", "")
    preview = previews.revision_preview(request.user, project_id, revision, target)
    return _render(request, "project", preview)


@page
def play_task(request: Request, task_id: int) -> HttpResponse:
    number, target = query_number(request, "candidate"), request.GET.get("target", "")
    after = previews.task_preview(request.user, task_id, number, target)
    before = previews.revision_preview(request.user, after.project_id, target=target)
    in_step = "in_step" in request.GET and after.project.game_engine.previewable
    return _render(request, "task", before, after, task=after.task, pin=after.pin, in_step=in_step)


@page
def record(request: Request, project_id: int) -> HttpResponse:
    if request.method == "POST":
        return _try_or_save(request, project_id)
    if not (revision := request.GET.get("revision")):
        # It stays on this revision: a new build would restart the game, and lose the steps.
        head = project_for(request.user, project_id, Role.DEVELOPER).head
        return redirect(reverse("record", args=[project_id], query={"revision": head}))
    preview = previews.revision_preview(request.user, project_id, revision, recording=True)
    if not preview.project.game_engine.recorder:
        raise BadInput(_("Play the game, and press “Report a bug here” to keep what you played."))
    return _render(request, "record", preview, origin=preview_origin(request, preview.label))


def _try_or_save(request: Request, project_id: int) -> HttpResponse:
    name, steps, expectation = (
        request.POST.get(key, "") for key in ("name", "steps", "expectation")
    )
    if (wanted := request.POST.get("action")) != "save-fault":
        if wanted == "try" and not expectation.strip():
            expectation = "true"  # The steps alone are replayed, to have something to offer.
        trial = recordings.trial_of(request.user, project_id, steps, expectation)
        if trial is None:
            return JsonResponse({"pending": True})
        if trial.problem or wanted != "save":
            return JsonResponse(trial.model_dump() | {"problem": rounded(trial.problem)})
    task = recordings.save_recording(request.user, project_id, name, steps, expectation)
    return redirect("task", task.id)


@page
def enter(request: Request, preview_id: int) -> HttpResponse:
    preview = previews.preview_for(request.user, preview_id)
    previews.require_playable(preview)
    if preview.is_streamed:
        return redirect(page_of(preview))
    return redirect(entrance(request, preview))


@never_cache
def enter_shared(request: HttpRequest, secret: str) -> HttpResponse:
    """The page around the game, or for its frame and for programs, the game itself."""
    text, status = _("This link has expired or was revoked. Ask for a new one."), 404
    try:
        if share := shares.find_share(secret):
            wants_page = opens_page(request) or "X-Portal-Refresh" in request.headers
            if not share.preview.is_streamed and ("build" in request.GET or not wants_page):
                return redirect(entrance(request, share.preview, secret))
            panes, socket = [Pane.of_guest(share.preview, secret)], f"/ws/play/{secret}/?"
            context = {"project": share.preview.project, "guest": True}
            return _with_panes(request, "portal/previews/guest.html", panes, socket, context)
    except Unavailable as error:
        text, status = str(error), 503
    return render(request, "portal/previews/closed.html", {"text": text}, status=status)


@page
def download(request: Request, preview_id: int) -> HttpResponseBase:
    name, chunks = previews.download(request.user, preview_id)
    return downloads.download(request, chunks, name, "application/octet-stream")


@action
def rebuild(request: Request, preview_id: int) -> HttpResponse:
    previews.rebuild(request.user, preview_id)
    return JsonResponse({})


@action
def share(request: Request) -> HttpResponse:
    try:
        preview_id, hours = int(request.POST["preview"]), int(request.POST["hours"])
    except (KeyError, ValueError):
        raise BadInput(_("Choose what to share, and for how long.")) from None
    secret = shares.create_share(request.user, preview_id, hours, request.POST.get("name", ""))[1]
    return JsonResponse({"url": link(request, reverse("shared_preview", args=[secret]))})


@action
def revoke(request: Request, share_id: int) -> HttpResponse:
    shares.revoke_share(request.user, share_id)
    return JsonResponse({})


urlpatterns = [
    path("projects/<int:project_id>/play/", play, name="play"),
    path("projects/<int:project_id>/record/", record, name="record"),
    path("tasks/<int:task_id>/play/", play_task, name="play_task"),
    path("previews/<int:preview_id>/", enter, name="enter_preview"),
    path("previews/<int:preview_id>/download/", download, name="download_build"),
    path("previews/<int:preview_id>/rebuild/", rebuild, name="rebuild"),
    path("shares/", share, name="share"),
    path("shares/<int:share_id>/revoke/", revoke, name="revoke_share"),
    path("play/<str:secret>/", enter_shared, name="shared_preview"),
]
