"""The board and the inbox."""

from typing import NamedTuple

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from services.previews import reports
from services.projects.access import visible_projects
from services.tasks import requests
from services.tasks.overview import queue_order
from services.tasks.overview.board import Card, board
from services.tasks.overview.inbox import steerable_by, waiting_for
from services.tasks.overview.queue_order import Priority
from web.portal.views.base import Request, action, page, paged, query_number, unknown_action


class ShownCard(NamedTuple):
    card: Card
    may_steer: bool
    follows: int | None
    """The task of the same project that is just ahead of it."""


@page
def whole_board(request: Request) -> HttpResponse:
    chosen = query_number(request, "project") or None
    columns = board(request.user, chosen).columns
    ids = [card.task.id for column in columns.values() for card in column.cards if card.task]
    steerable = set(
        steerable_by(request.user).filter(id__in=[0, *ids]).values_list("id", flat=True)
    )
    context: dict[str, object] = {
        "chosen": chosen,
        "projects": visible_projects(request.user).order_by("name").values_list("id", "name"),
    }
    for name, column in columns.items():
        cards = _shown(column.cards, steerable)
        context[name] = {"count": column.count, "cards": cards, "more": column.count - len(cards)}
    return render(request, "portal/queue/board.html", context)


def _shown(cards: list[Card], steerable: set[int]) -> list[ShownCard]:
    shown, last = [], dict[int, int]()
    for card in cards:
        may_steer = card.task is not None and card.task.id in steerable
        shown.append(ShownCard(card, may_steer, last.get(card.project.id)))
        if card.task:
            last[card.project.id] = card.task.id
    return shown


@page
def inbox(request: Request) -> HttpResponse:
    tasks = waiting_for(request.user).defer("request", "goals", "answer")
    oldest = tasks.order_by("-priority", "updated_at")
    shown = paged(request, oldest)
    waiting = reports.listed(reports.waiting_for(request.user))
    return render(request, "portal/queue/inbox.html", {"tasks": shown, "reports": waiting})


@action
def arrange(request: Request, task_id: int) -> HttpResponse:
    verb, _colon, value = request.POST.get("action", "").partition(":")
    if verb == "stop":
        requests.stop(request.user, task_id)
    elif verb == "before" and value.isdecimal() and len(value) < 19:
        queue_order.move_before(request.user, task_id, int(value))
    elif verb == "priority" and value in map(str, Priority.values):
        queue_order.set_priority(request.user, task_id, Priority(int(value)))
    else:
        raise unknown_action()
    return redirect("task", task_id) if "from" in request.POST else redirect("queue")


urlpatterns = [
    path("queue/", whole_board, name="queue"),
    path("queue/inbox/", inbox, name="inbox"),
    path("queue/tasks/<int:task_id>/", arrange, name="arrange_task"),
]
