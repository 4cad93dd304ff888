"""An idempotency key whose first request never answered."""

import pytest
from django.utils import timezone

from services.accounts import idempotency
from services.accounts.models import KeyedRequest
from services.tasks import requests
from services.tasks.models import Task
from tests.api.support import answer, refusal


class Killed(BaseException):
    """Like a kill, it runs no handler, and ends the transaction and the lock."""


@pytest.fixture
def start(api, developer, project):
    body = {"project": project.id, "kind": "ask", "request": "Why?"}
    return lambda: api(developer).post("/api/v1/tasks/", body, headers={"Idempotency-Key": "one"})


def cut_off(start, module, name, ending):
    def end(*_):
        raise ending

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, name, end)
        if ending is Killed:
            with pytest.raises(Killed):
                start()
        else:
            refusal(start(), 500)


@pytest.mark.parametrize("ending", [Killed, OSError])
def test_one_that_was_cut_off_before_its_commit_runs_again(start, ending):
    cut_off(start, requests, "move", ending)
    assert answer(start(), 201) == answer(start(), 201)
    assert Task.objects.count() == 1


def test_one_that_was_cut_off_after_its_commit_does_not(start):
    cut_off(start, idempotency, "finish", Killed)
    assert "took effect" in refusal(start(), 409)
    assert Task.objects.count() == 1


def test_one_that_still_runs_does_not(start, monkeypatch):
    def repeated_meanwhile(request):
        monkeypatch.undo()
        return refusal(start(), 409)

    monkeypatch.setattr(requests, "title_of", repeated_meanwhile)
    assert "still running" in answer(start(), 201)["title"]


def test_a_key_lasts_a_day(start):
    first = answer(start(), 201)
    KeyedRequest.objects.update(expires_at=timezone.now())
    assert answer(start(), 201)["id"] != first["id"]
