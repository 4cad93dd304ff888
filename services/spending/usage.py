"""What a month's requests to models used and cost."""

import calendar
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from django.db import connection
from django.db.models import QuerySet, Sum
from django.utils import timezone

from services.accounts.models import User
from services.projects.access import project_for, require_administrator
from services.projects.models import Project
from services.spending.limits import limit_of
from services.spending.models import DailyUsage

AMOUNTS = ("requests", "unpriced", "input_tokens", "output_tokens", "cost")
Row = dict[str, Any]
# The ORM's upsert can only overwrite a column, not add to it.
ADD_TO_TOTALS = """
    INSERT INTO spending_dailyusage AS total
        (day, project_id, model, requests, unpriced, input_tokens, output_tokens, cost)
    VALUES (%s, %s, %s, 1, %s, %s, %s, %s)
    ON CONFLICT (day, project_id, model) DO UPDATE SET
        requests = total.requests + 1,
        unpriced = total.unpriced + excluded.unpriced,
        input_tokens = total.input_tokens + excluded.input_tokens,
        output_tokens = total.output_tokens + excluded.output_tokens,
        cost = total.cost + excluded.cost
"""


@dataclass(frozen=True)
class Usage:
    """Each row has the `AMOUNTS` and a `name`: its day, model or project."""

    month: date
    limit: Decimal | None
    total: Row
    days: list[Row]
    models: list[Row]
    projects: list[Row]


def add_to_totals(
    project_id: int, model: str, input_tokens: int, output_tokens: int, cost: Decimal | None
) -> None:
    key = timezone.now().date().isoformat(), project_id, model
    with connection.cursor() as cursor:
        cursor.execute(
            ADD_TO_TOTALS, [*key, int(cost is None), input_tokens, output_tokens, cost or 0]
        )


def usage(user: User, project_id: int | None, month: date | None = None) -> Usage:
    """A project's, for its members; with none, the install's, for an administrator."""
    first = (month or timezone.now().date()).replace(day=1)
    length = calendar.monthrange(first.year, first.month)[1]
    dates = [first.replace(day=day) for day in range(1, length + 1)]
    used = DailyUsage.objects.filter(day__range=(first, dates[-1]))
    if project_id is None:
        require_administrator(user)
    else:
        used = used.filter(project_id=project_for(user, project_id).id)
    by_day = {row["name"]: row for row in _grouped(used, "day")}
    days: list[Row] = [by_day.get(day, {"name": day, **dict.fromkeys(AMOUNTS, 0)}) for day in dates]
    projects = _grouped(used, "project_id")
    known = Project.objects.filter(id__in=[row["name"] for row in projects])
    names = dict(known.values_list("id", "name"))
    return Usage(
        month=first,
        limit=limit_of(project_id),
        total={"name": f"{first:%Y-%m}"} | {key: sum(day[key] for day in days) for key in AMOUNTS},
        days=days,
        models=_grouped(used, "model"),
        projects=[row | {"name": names.get(row["name"], f"#{row['name']}")} for row in projects],
    )


def _grouped(used: QuerySet[DailyUsage], column: str) -> list[Row]:
    """The dearest first."""
    sums = used.values_list(column).annotate(*map(Sum, AMOUNTS)).order_by("-cost__sum", column)
    return [dict(zip(("name", *AMOUNTS), row, strict=True)) for row in sums]
