"""A month's spending, as a chart, and its limit."""

from datetime import date, datetime, timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _

from services.spending.usage import Usage, usage
from services.tasks import blocked
from web.portal.forms.models import LimitForm
from web.portal.stale_forms import require_unchanged
from web.portal.views.base import Request, cleaned, page
from web.portal.views.projects import project_context


@page
def month(request: Request, project_id: int | None = None) -> HttpResponse:
    today = timezone.now().date()
    used = usage(request.user, project_id, _month_asked(request, today))
    form = LimitForm(initial={"dollars": used.limit})
    if request.method == "POST":
        require_unchanged(request, form)
        blocked.set_limit(request.user, project_id, **cleaned(LimitForm(request.POST)))
        messages.success(request, _("The limit is saved."))
        return redirect(request.path)
    later = used.days[-1]["name"] + timedelta(days=1)
    context = project_context(request, project_id) if project_id else {"may_maintain": True}
    context |= {
        "usage": used,
        "chart": _chart(used),
        "form": form,
        "earlier": used.month - timedelta(days=1),
        "later": later if later <= today else None,
    }
    return render(request, "portal/usage.html", context)


def _month_asked(request: Request, today: date) -> date:
    try:
        asked = datetime.strptime(request.GET.get("month", ""), "%Y-%m").date()
    except ValueError:
        return today
    return min(max(asked, date(2000, 1, 1)), today)


def _chart(used: Usage) -> dict[str, Any]:
    """Of dollars; of requests when nothing has a price. Sizes are percentages."""
    measure = "cost" if used.total["cost"] else "requests"
    top, step = max(day[measure] for day in used.days), 100 / len(used.days)
    bars = []
    for index, day in enumerate(used.days):
        height = max(100 * float(day[measure] / (top or 1)), 0.8)
        sizes = {
            "x": (index + 0.15) * step,
            "width": 0.7 * step,
            "y": 100 - height,
            "height": height,
        }
        bars.append({"day": day, **{name: f"{size:.2f}%" for name, size in sizes.items()}})
    return {"measure": measure, "top": top, "bars": bars}


urlpatterns = [
    path("projects/<int:project_id>/settings/usage/", month, name="project_usage"),
    path("settings/usage/", month, name="usage"),
]
