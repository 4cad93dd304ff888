"""`/metrics` for Prometheus, and the middleware that times and logs each request."""

import logging
import time
import uuid
from collections.abc import Iterator
from http import HTTPMethod

from django.db.models import Count, Min, QuerySet, TextChoices
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from rest_framework.request import Request

from services.jobs.models import Job, Queue, Worker
from services.jobs.queue import SILENCE_ALLOWED, WHEN_IDLE, running
from services.projects.access import require_reading_metrics
from services.spending.limits import limit_of, spent_this_month
from services.tasks.models import Task
from services.tasks.states import State
from services.webhooks.models import Delivery
from web.api.base import Endpoint
from web.portal.middleware import Handler

logger = logging.getLogger("playproof.requests")


class Install(Collector):
    """Read from the database, so any web process answers for the workers too."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        now, waiting = timezone.now(), Job.objects.filter(worker="")
        counted: list[tuple[str, str, str, type[TextChoices], QuerySet]] = [
            ("tasks", "Tasks.", "state", State, Task.objects.all()),
            ("jobs_waiting", "Jobs that wait.", "queue", Queue, waiting),
            ("jobs_running", "Jobs that run.", "queue", Queue, running()),
            (
                "deliveries",
                "Webhook deliveries.",
                "status",
                Delivery.Status,
                Delivery.objects.all(),
            ),
        ]
        for name, about, label, names, rows in counted:
            counts = dict(rows.values_list(label).annotate(Count("id")))
            yield _gauge(name, about, label, {one: counts.get(one, 0) for one in names.values})
        urgent = waiting.exclude(priority=WHEN_IDLE)
        due = dict(urgent.values_list("queue").annotate(Min("run_after")))
        waits = {one: max((now - due.get(one, now)).total_seconds(), 0) for one in Queue.values}
        yield _gauge("longest_wait_seconds", "Of the jobs that are due.", "queue", waits)
        workers = Worker.objects.filter(seen_at__gt=now - SILENCE_ALLOWED).count()
        yield GaugeMetricFamily("playproof_workers", "Live worker processes.", workers)
        money = {"spent": spent_this_month(None), "limit": limit_of(None)}
        known = {kind: float(dollars) for kind, dollars in money.items() if dollars is not None}
        yield _gauge("month_dollars", "This month's spending on models.", "kind", known)


def _gauge(name: str, about: str, label: str, values: dict[str, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"playproof_{name}", about, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


REGISTRY = CollectorRegistry()
REGISTRY.register(Install())
REQUESTS = Histogram(
    "playproof_request_seconds",
    "HTTP requests that this process answered.",
    ["method", "route", "status"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30),
    registry=REGISTRY,
)


class Metrics(Endpoint):
    @extend_schema(exclude=True)
    def get(self, request: Request) -> HttpResponse:
        require_reading_metrics(self.user)
        return HttpResponse(generate_latest(REGISTRY), content_type=CONTENT_TYPE_LATEST)


def observe_requests(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        response = get_response(request)
        seconds, status = time.perf_counter() - started, response.status_code
        # The route, not the path, which may hold the code of a sign-in link.
        route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
        method = request.method if request.method in HTTPMethod.__members__ else "other"
        REQUESTS.labels(method, route, status).observe(seconds)
        response["X-Request-Id"] = request_id = uuid.uuid4().hex
        if logger.isEnabledFor(logging.INFO):
            user = getattr(request, "user", None) if status < 500 else None
            facts = {"id": request_id, "method": method, "route": route, "status": status}
            more = {"seconds": round(seconds, 4), "user": getattr(user, "username", "")}
            logger.info("%s %s %d", method, route, status, extra={"facts": facts | more})
        return response

    return middleware
