"""Members, the audit log, the queue, usage and webhooks."""

from decimal import Decimal

from django.utils import timezone

from services.audit.models import Entry
from services.jobs.models import Job
from services.providers.transcript import Usage
from services.spending.models import DailyUsage
from services.tasks.budgets import record_spend
from tests.portal.site import change


def case_members(site):
    change(site.developer, is_active=False)
    site.get(f"{site.url}settings/members/", "Deactivated", "Invite someone new", "Remove")
    site.get(f"{site.url}settings/members/", "Leave", user="viewer")
    site.get(f"{site.url}settings/members/", "You will lose these rights", user="maintainer")


def case_audit_log(site):
    site.get(f"{site.url}settings/audit/?action=webhook", "Nothing like that")
    entry = {"action": "task.deleted", "project_name": "Coin Dash", "details": {"title": "Old"}}
    Entry.objects.create(**entry, target="Task 1", task_id=1, token="CI")
    Entry.objects.create(**entry, target="Task 2")
    site.get("/settings/audit/", "with the token “CI”", "Title: Old", "deleted a task")
    task = site.task()
    Entry.objects.create(action="task.created", target="Too slow", task_id=task.id)
    record_spend(site.project.id, task.id, "first", Usage(input=1, output=1, cost=Decimal(2)))
    site.get("/settings/audit/", "Cost: $2.00")


def case_project_tiles(site):
    verification = site.verification()
    for status, words in [("failed", "The verdict failed"), ("unverified", "Not fully checked")]:
        change(verification, status=status)
        assert "Nothing is waiting" not in site.get("/", words)
    site.commit({"mended.gd": b""})
    site.get("/", "Nothing is waiting")


def case_inbox(site):
    site.get("/queue/inbox/", "Nothing is waiting for you")
    site.task("awaiting_plan", priority=1, reason="It changes tests.")
    site.get("/queue/inbox/", "High priority", "It changes tests.", user="developer")


def case_board(site):
    def job(name, subject, **fields):
        Job.objects.create(
            name=name, queue="verify", subject=subject, project=site.project, **fields
        )

    site.make_project(name="Other")
    site.get("/queue/", "Nothing is running")
    for worker in ("", "", "one"):
        job("advance_task", f"task:{site.task(priority=1).id}", worker=worker)
    for name in (
        "verify_revision",
        "hunt_bugs",
        "fetch_remote",
        "send_revert",
        "judge_pull_request",
        *["build_game"] * 28,
    ):
        job(name, f"other:{Job.objects.count()}")
    site.get(f"/queue/?project={site.project.id}", "Move up", "Background job", "And 5 more")


def case_usage(site):
    url, today = f"{site.url}settings/usage/", timezone.now().date()
    site.get(f"{url}?month=2020-01", "No model was asked", "Later")
    used = DailyUsage.objects.create(
        day=today, project_id=site.project.id, model="first", requests=2, unpriced=2
    )
    site.post(url, {"dollars": "5"}, "Requests by day", "is unknown", "<progress")
    change(used, unpriced=0, cost=6)
    site.get(url, "The limit is used up")
    site.get("/settings/usage/", "Cost by day", "By project")


def case_webhooks(site):
    url = f"{site.url}settings/webhooks/"
    site.get(url, "no webhooks yet")
    hook = {"url": "http://127.0.0.1:9/", "allow_local": "on", "topics": ["task.created"]}
    site.post(url, hook, "Copy the signing secret")
    webhook = site.project.webhooks.get()
    site.get(f"{url}{webhook.id}/", "Nothing has been sent")
    webhook.deliveries.create(topic="ping", payload={}, status="failed", result="HTTP 500")
    site.get(f"{url}{webhook.id}/", "HTTP 500", "Send again")
    site.get(url, "Failed")
