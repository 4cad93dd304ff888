"""“Report a bug here”, and what developers do with such a report."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from services.accounts.models import User
from services.errors import NotFound
from services.previews import previews, report_triage, reports, shares
from services.previews.models import Preview, Report, Share
from services.previews.reports import Replayed, Route
from web.portal.views.base import Request, action, page, unknown_action
from web.portal.views.projects import project_context
from web.refusals import status_of
from workspace.errors import PlayproofError


def _filed(request: HttpRequest, player: User | Share, preview: Preview) -> Report:
    upload = request.FILES.get("picture")
    picture = upload.read(reports.LARGEST_PICTURE + 1) if upload else b""
    fields = {name: request.POST.get(name, "") for name in ("receipt", "text", "route", "marks")}
    return reports.file_report(player, preview, **fields, picture=picture)


@action
def file(request: Request, preview_id: int) -> HttpResponse:
    report = _filed(request, request.user, previews.preview_for(request.user, preview_id))
    return JsonResponse({"report": reverse("report", args=[report.id])})


@require_POST
def file_as_guest(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        if not (share := shares.find_share(secret)):
            raise NotFound(_("This link has expired or was revoked. Ask for a new one."))
        _filed(request, share, share.preview)
    except PlayproofError as error:
        return render(request, "portal/error.html", {"error": error}, status=status_of(error))
    return JsonResponse({})


@page
def detail(request: Request, report_id: int) -> HttpResponse:
    report = reports.report_for(request.user, report_id)
    playtest = report.route and Route.model_validate(report.route).playtest(f"#{report.id}")
    context = project_context(request, report.project_id) | {
        "report": report,
        "playtest": playtest,
        "replayed": report.replayed and Replayed.model_validate(report.replayed),
        "open_task": report_triage.open_task_of(report),
    }
    return render(request, "portal/previews/report.html", context)


@page
def picture(request: Request, report_id: int) -> HttpResponse:
    image = reports.marked_picture(request.user, report_id)
    return HttpResponse(image.data, image.media_type)


@action
def steer(request: Request, report_id: int) -> HttpResponse:
    expectation = request.POST.get("expectation", "")
    match request.POST.get("action"):
        case "fix":
            return redirect("task", report_triage.fix(request.user, report_id, expectation).id)
        case "keep":
            return redirect("task", report_triage.keep(request.user, report_id, expectation).id)
        case "discard":
            return redirect("bugs", report_triage.discard(request.user, report_id).project_id)
    raise unknown_action()


urlpatterns = [
    path("previews/<int:preview_id>/reports/", file, name="file_report"),
    path("play/<str:secret>/reports/", file_as_guest, name="guest_report"),
    path("reports/<int:report_id>/", detail, name="report"),
    path("reports/<int:report_id>/picture/", picture, name="report_picture"),
    path("reports/<int:report_id>/steer/", steer, name="steer_report"),
]
