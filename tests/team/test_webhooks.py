import base64
import hashlib
import hmac
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from services.jobs.models import Job
from services.jobs.queue import claim_next
from services.projects.verifications import queue_verification
from services.webhooks import sender
from services.webhooks.models import Delivery, Webhook
from tests.api.support import answer, refusal
from tests.team.support import logged, secret_on, task_in
from workers import verification
from workspace import network


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append((self.headers, body))
        status = self.server.statuses.pop(0) if self.server.statuses else 204
        self.send_response(status or 200)
        self.send_header("Location", "/elsewhere")
        with suppress(OSError):
            for _ in range(0 if status else 600):
                self.send_header("Slowly", "yes")
                self.flush_headers()
                time.sleep(0.05)
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.seen, server.statuses = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/private-path"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def hook(api, administrator, project, receiver):
    def add(**more):
        body = {"url": receiver.url, "allow_local": True, **more}
        created = answer(api(administrator).send(f"projects/{project.id}/webhooks/", body), 201)
        return created | {"route": f"projects/{project.id}/webhooks/{created['id']}/"}

    return add


def test_a_message_is_signed_and_sent_only_for_its_topics(hook, receiver, project, developer, work):
    secret = hook(topics=["task.waiting", "verification.finished"])["secret"]
    task = task_in("awaiting_plan", project, developer, "金币")
    task_in("discarded", project, developer)
    Job.objects.filter(queue="verify").delete()
    queue_verification(project, project.head)
    verification.give_up(claim_next("verify", "tester"), "No sandbox.")
    Job.objects.filter(queue="verify").delete()
    work()
    waiting, verified = (json.loads(body) for _, body in receiver.seen)
    assert (waiting["data"]["task"], waiting["data"]["title"]) == (task.id, "金币")
    assert (verified["type"], verified["data"]["status"]) == ("verification.finished", "unverified")
    assert waiting["data"]["url"].startswith("http://127.0.0.1:")
    headers, body = receiver.seen[0]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    expected = hmac.new(base64.b64decode(secret[6:]), signed, hashlib.sha256).digest()
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(expected).decode()}"
    stored = str(list(Webhook.objects.values()))
    assert secret not in stored and "private-path" not in stored


def test_a_failure_is_retried_then_given_up_and_can_be_sent_again(
    hook, receiver, api, maintainer, work, monkeypatch
):
    monkeypatch.setattr(sender, "RETRY_SECONDS", (0, 3600))
    route, receiver.statuses = hook()["route"], [500, 307, 404]
    delivery = answer(api(maintainer).send(f"{route}ping/"), 201)["id"]

    def after_work():
        work()
        [latest] = answer(api(maintainer).read(f"{route}deliveries/"))["results"]
        return latest["status"], latest["attempts"], latest["result"]

    assert after_work() == ("pending", 2, "HTTP 307")
    Job.objects.update(run_after=Delivery.objects.get().created_at)
    assert after_work() == ("failed", 3, "HTTP 404")
    answer(api(maintainer).send(f"{route}deliveries/{delivery}/retry/"))
    assert after_work() == ("delivered", 1, "HTTP 204")
    assert len(receiver.seen) == 4
    assert len({headers["webhook-id"] for headers, _ in receiver.seen}) == 1


def test_a_trickling_answer_is_cut_off(hook, receiver, api, maintainer, work, monkeypatch):
    monkeypatch.setattr(sender, "RETRY_SECONDS", ())
    monkeypatch.setattr(sender, "ANSWER_SECONDS", 0.3)
    receiver.statuses = [None]
    answer(api(maintainer).send(f"{hook()['route']}ping/"), 201)
    work()
    assert Delivery.objects.get().status == "failed"


def test_only_an_administrator_opens_the_servers_network(
    api, browser, project, maintainer, receiver, work, monkeypatch
):
    route, body = f"projects/{project.id}/webhooks/", {"url": receiver.url}
    assert "private network" in refusal(api(maintainer).send(route, body), 400)
    refusal(api(maintainer).send(route, body | {"allow_local": True}), 403)
    for url in ("file:///tmp/hook", "https://", "http://127.0.0.1:99999/"):
        assert "https://" in refusal(api(maintainer).send(route, {"url": url}), 400)

    # A name that is public when the webhook is made may be private by the time it is used.
    page = f"/projects/{project.id}/settings/webhooks/"
    with monkeypatch.context() as patch:
        patch.setattr(network, "is_public", lambda address: True)
        added = browser(maintainer).post(page, body | {"topics": "task.applied"})
    assert secret_on(added).startswith("whsec_")
    page += f"{Webhook.objects.get().id}/"
    browser(maintainer).post(page, {"action": "ping"})
    work()
    assert "private network" in browser(maintainer).get(page).text and not receiver.seen
    browser(maintainer).post(page, {"action": "delete"})
    assert [action for _, action in logged("webhook")] == ["webhook.created", "webhook.deleted"]
