import html
import re
from contextlib import contextmanager

from websockets.sync.client import connect

from services.audit.models import Entry
from services.tasks.lifecycle import locked, move
from services.tasks.requests import create_task
from services.team.credentials import issue_token
from tests.api.conftest import Api

PASSWORD = "eleven quiet herons"


def with_token(secret):
    return Api(headers={"Authorization": f"Bearer {secret}"})


def scoped(user, scope, project=None):
    return with_token(issue_token(user, scope, scope, project and project.id))


def task_in(state, project, author, request="Mend it."):
    with locked(create_task(author, project.id, "fix", request).id) as task:
        if state == "editing":
            with_approved_plan(task)
        if task.state != state:
            move(task, state)
    return task


def with_approved_plan(task):
    approval = task.approvals.create(subject="plan", number=1, approved=True)
    task.plans.create(number=1, summary="Note.", files=["*.txt"], approval=approval)
    return task


def secret_on(response):
    page = response.client.get(response.url).text
    return html.unescape(re.search(r'id="secret"[^>]*>([^<]+)', page)[1])


def logged(*things):
    entries = Entry.objects.order_by("id").values_list("actor", "action")
    return [entry for entry in entries if entry[1].startswith(things)]


@contextmanager
def socket(address, path, headers):
    with connect(f"ws{address[4:]}/ws/{path}", additional_headers=headers, proxy=None) as opened:
        yield opened
