"""Replaying a task's events in the terminal as they happen."""

import time
from collections.abc import Collection

from core.judge.comparison import Comparison
from core.verdict import Verdict
from playproof.client.api import Api, Json
from playproof.client.view import View

WORKING = ("answering", "briefing", "planning", "editing", "verifying", "reviewing", "landing")
QUICKEST_POLL_SECONDS, SLOWEST_POLL_SECONDS = 0.02, 0.3


class Watcher:
    def __init__(self, api: Api, view: View, task_id: int) -> None:
        self._api, self._view = api, view
        self.path = f"tasks/{task_id}/"
        self._seen = 0
        self._state = ""

    def watch(self, while_in: Collection[str] = WORKING) -> Json:
        """Shows all that happens until the task is in another state, and returns the task."""
        pause = QUICKEST_POLL_SECONDS
        with self._view.working():
            while True:
                events = self._api.get(f"{self.path}events/", after=self._seen)["results"]
                for event in events:
                    self._show(event)
                if self._state not in while_in:
                    task: Json = self._api.get(self.path)
                    if task["last_event"] == self._seen:
                        return task
                pause = QUICKEST_POLL_SECONDS if events else min(pause * 1.3, SLOWEST_POLL_SECONDS)
                time.sleep(pause)

    def _show(self, event: Json) -> None:
        self._seen, kind, data = event["number"], event["kind"], event["data"]
        self._view.event(kind, data)
        if kind == "state":
            self._state = data["state"]
        elif kind == "verdict":
            self._show_evidence(data["number"])
            self._view.outcome(data)

    def _show_evidence(self, number: int) -> None:
        """Only for the latest candidate: the server describes no other."""
        patch = self._api.get(f"{self.path}diff/")["patch"]
        candidate = self._api.get(self.path)["candidate"]
        if candidate and candidate["number"] == number:
            self._view.diff(patch)
            comparison = Comparison.model_validate(candidate["comparison"])
            self._view.verdict(Verdict.model_validate(candidate["verdict"]), comparison)
