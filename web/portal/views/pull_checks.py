"""The review page of a pull request, and its buttons."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from core.judge.report.page import Page, policy
from services.remotes import pull_checks
from web.portal.views.base import Request, action, page


@page
def review(request: Request, check_id: int) -> HttpResponse:
    """The same page as `verify --report` writes."""
    check = pull_checks.check_for(request.user, check_id)
    project, report = check.remote.project, check.report
    if report is None:
        return redirect("remote", project.id)
    links = {project.name: reverse("remote", args=[project.id]), "GitHub": check.url}
    title = f"#{check.number} {check.title} · {check.commit[:8]}"
    html = Page(pull_checks.pictures_of(check), _, get_language()).render(report, title, links)
    headers = {"Content-Security-Policy": f"{policy()}; frame-ancestors 'none'"}
    return HttpResponse(html, headers=headers)


@action
def judge(request: Request, check_id: int) -> HttpResponse:
    commit, waive = request.POST.get("commit", ""), "waive" in request.POST
    check = pull_checks.request_judging(request.user, check_id, commit, waive=waive)
    return redirect("remote", check.remote_id)


urlpatterns = [
    path("pull-checks/<int:check_id>/", review, name="pull_check"),
    path("pull-checks/<int:check_id>/judge/", judge, name="judge_pull_request"),
]
