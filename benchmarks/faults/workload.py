"""What a team does while `benchmarks.faults` breaks things, and what has to hold afterwards.

Tasks on one project run side by side, so most are rebased. Half are approved by the policy and half
through the API. Nobody retries, continues or restarts a task.
"""

import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple, Self

import httpx

from benchmarks.faults.play import Hunting, Streaming, walked_once_each
from tests.compose.installs import Compose, Embedded, head_of, import_game, start_task
from tests.compose.model import MENDED, PLAY, PLAYING, REQUESTS

PATIENCE_SECONDS = 240
TASKS_OF_A_PROJECT = 12
AT_REST = {"applied", "answered", "blocked", "rejected", "discarded", "cancelled"}
# Any other fault gives no cause to ask the model again.
COSTLY = {"server", "agent", "postgres", "disk"}
Json = dict[str, Any]


class Fault(NamedTuple):
    kind: str
    began: float
    ended: float


@dataclass
class Watched:
    id: int
    project: int
    part: str
    state: str = ""
    reason: str = ""
    events: list[Json] = field(default_factory=list)
    """As they were seen while the faults went on."""
    decisions: list[tuple[str, int]] = field(default_factory=list)
    """Those that the server confirmed."""


class Workload:
    def __init__(self, install: Embedded | Compose, at_once: int, *, plays: bool) -> None:
        self.install, self.client, self.at_once = install, install.client, at_once
        self.tasks: list[Watched] = []
        self.hunting = Hunting(self.client) if plays else None
        self.streaming = Streaming(self.client, import_game(self.client, [])) if plays else None
        self.problems: list[str] = []
        self.repeats = 0
        self._numbers = count(len(install.model.get("/ledger").json()) + 100)
        self._project, self._unstarted = 0, list[str]()
        self._adding, self._over = True, threading.Event()
        self._progress, self._starting = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._use)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join()

    @property
    def summary(self) -> str:
        applied = sum(task.state == "applied" for task in self.tasks)
        events = sum(len(task.events) for task in self.tasks)
        hunts = f", {len(self.hunting.hunts)} hunts" if self.hunting else ""
        hunts += f", {self.streaming.opened} streams" if self.streaming else ""
        return f"{applied} of {len(self.tasks)} tasks applied, {events} events{hunts}"

    def wait_for_progress(self, deadline: float) -> None:
        self._progress.clear()
        self._progress.wait(deadline - time.monotonic())

    def drain(self) -> None:
        with self._starting:
            self._adding, deadline = False, time.monotonic() + PATIENCE_SECONDS
        while self._is_busy and time.monotonic() < deadline:
            if self._progress.wait(0.2):
                self._progress.clear()
                deadline = time.monotonic() + PATIENCE_SECONDS

    def check(self, faults: list[Fault]) -> None:
        ledger = self.install.model.get("/ledger").json()
        for task in self.tasks:
            asked = [entry for entry in ledger if entry["part"] == task.part]
            found = [*self._losses(task), *self._double_payments(asked, faults)]
            self.problems += [f"Task {task.id}: {problem}" for problem in found]
        self.problems += self.hunting.problems() if self.hunting else []
        self.problems += self.streaming.problems() if self.streaming else []
        # One that never started is left for a minute, in case it is about to.
        deadline = time.monotonic() + 120
        while left := self.install.sandboxes.ids(stopped_too=True):
            if time.monotonic() > deadline:
                self.problems.append(f"Containers were left behind: {left}")
                break
            time.sleep(0.5)

    @property
    def _working(self) -> list[Watched]:
        return [task for task in self.tasks if task.state not in AT_REST]

    @property
    def _is_busy(self) -> bool:
        return bool(self._working or (self.hunting and self.hunting.is_busy))

    def _use(self) -> None:
        while not self._over.wait(0.5):
            if self.streaming:
                self.streaming.keep_up()
            for task in self._working:
                with suppress(httpx.HTTPError):
                    self._follow(task)
            with self._starting, suppress(httpx.HTTPError):
                self._add()
                if self.hunting and self.hunting.keep_up(adding=self._adding):
                    self._progress.set()

    def _add(self) -> None:
        if not self._adding or len(self._working) >= self.at_once:
            return
        if not self._unstarted:
            parts = [f"part_{next(self._numbers)}.gd" for _ in range(TASKS_OF_A_PROJECT)]
            self._project, self._unstarted = import_game(self.client, parts), parts
        part, approval = self._unstarted[0], ("auto", "manual")[len(self.tasks) % 2]
        # An earlier try may have made it, and lost only its answer.
        made = self._get(f"tasks/?project={self._project}")["results"]
        ids = [task["id"] for task in made if part in task["title"]]
        ending = PLAYING if self.hunting else ""
        task_id = ids[0] if ids else start_task(self.client, self._project, part, approval, ending)
        self.tasks.append(Watched(task_id, self._project, part))
        del self._unstarted[0]

    def _follow(self, task: Watched) -> None:
        now = self._get(f"tasks/{task.id}/")
        news = self._events(task, len(task.events))
        task.events += news
        task.state, task.reason = now["state"], now["reason"]
        if any(event["kind"] not in ("notice", "delta") for event in news):
            self._progress.set()
        decisions = {"awaiting_plan": "plan approve", "awaiting_acceptance": "candidate accept"}
        if task.state in decisions:
            subject, verb = decisions[task.state].split()
            number = now[subject]["number"]
            path = f"/api/v1/tasks/{task.id}/{subject}/{number}/{verb}/"
            self.client.post(path).raise_for_status()
            task.decisions.append((subject, number))

    def _losses(self, task: Watched) -> list[str]:
        if task.state != "applied":
            return [f"it is {task.state}, not applied. {task.reason}"]
        events = self._events(task, 0)
        of_kind = {
            kind: [event["data"] for event in events if event["kind"] == kind]
            for kind in ("approval", "reply", "state", "verdict")
        }
        approved = Counter((one["subject"], one["number"]) for one in of_kind["approval"])
        history = self._get(f"projects/{task.project}/history/")["results"]
        trailer = f"Playproof-Task: {task.id}"
        revisions = [one for one in history if one["message"].endswith(trailer)]
        applies = [one for one in of_kind["state"] if one["state"] == "applied"]
        plays = self.hunting is not None
        requests = REQUESTS + len(PLAY) * plays
        promises = {
            "an event that was shown is lost or changed": events[: len(task.events)] == task.events,
            "its events have a gap": all(one["number"] == n for n, one in enumerate(events, 1)),
            "a decision is lost or doubled": all(approved[one] == 1 for one in task.decisions),
            "it was not applied exactly once": len(revisions) == len(applies) == 1,
            "the head lacks its change": head_of(self.client, task.project)[task.part] == MENDED,
            "a fault cost it a step of the model": len(of_kind["reply"]) == requests,
            "a step of live play was lost or doubled": not plays or walked_once_each(events),
            "a fault changed a verdict": all(one["proven"] for one in of_kind["verdict"]),
        }
        return [problem for problem, kept in promises.items() if not kept]

    def _double_payments(self, asked: list[Json], faults: list[Fault]) -> list[str]:
        """A request may be repeated if it was cut, or else once for each fault that fell on it."""
        unspent, problems = [fault for fault in faults if fault.kind in COSTLY], []
        latest: dict[str, Json] = {}
        for entry in asked:
            former, latest[entry["question"]] = latest.get(entry["question"]), entry
            self.repeats += former is not None
            if former is None or former["cut"]:
                continue
            for fault in unspent:
                # PostgreSQL may go down again just after the disk is freed.
                if fault.began < entry["time"] and former["time"] < fault.ended + 1:
                    unspent.remove(fault)
                    break
            else:
                problems.append("a request was repeated that no fault accounts for")
        return problems

    def _events(self, task: Watched, after: int) -> list[Json]:
        page = self._get(f"tasks/{task.id}/events/?after={after}")
        events = page["results"]
        return events + self._events(task, events[-1]["number"]) if page["next"] else events

    def _get(self, path: str) -> Json:
        return self.client.get(f"/api/v1/{path}").raise_for_status().json()
