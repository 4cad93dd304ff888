"""The buttons on a task's page."""

import json

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from services.tasks import requests
from services.tasks.review import actions, briefs, candidates, comments, plans
from web.portal.views.base import Request, action, unknown_action


@action
def decide(request: Request, task_id: int, number: int) -> HttpResponse:
    """`number` names the brief, plan or candidate that the person was looking at."""
    proposal, text = (request.user, task_id, number), request.POST.get("text", "")
    match request.POST.get("action"):
        case "confirm-brief":
            briefs.confirm(*proposal)
        case "revise-brief":
            briefs.revise(*proposal, text)
        case "approve-plan":
            plans.approve(*proposal)
        case "refuse-plan":
            plans.refuse(*proposal, text)
        case "approve-action":
            actions.approve(*proposal)
        case "refuse-action":
            actions.refuse(*proposal, text)
        case "accept":
            candidates.accept(*proposal, text)
        case "request-changes":
            comments.request_changes(*proposal, text, line_comments(request))
        case _:
            raise unknown_action()
    return redirect("task", task_id)


def line_comments(request: Request) -> list[dict]:
    try:
        return json.loads(request.POST.get("comments", "[]"))
    except (ValueError, RecursionError):
        raise unknown_action() from None


@action
def steer(request: Request, task_id: int) -> HttpResponse:
    match request.POST.get("action"):
        case "stop":
            task = requests.stop(request.user, task_id)
        case "continue":
            task = requests.resume(request.user, task_id, request.POST.get("text", ""))
        case "discard":
            task = requests.discard(request.user, task_id)
        case "copy-brief":
            task = requests.copy_brief(request.user, task_id, confirmed=False)
        case _:
            raise unknown_action()
    return redirect("task", task.id)


urlpatterns = [
    path("tasks/<int:task_id>/steer/", steer, name="steer_task"),
    path("tasks/<int:task_id>/decide/<int:number>/", decide, name="decide"),
]
