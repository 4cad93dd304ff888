"""Takes a folder's task as far as it can go: decisions, collecting the change, and its end."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from playproof.client import decisions
from playproof.client.api import Api, Json, Overtaken
from playproof.client.event_feed import WORKING, Watcher
from playproof.client.folder import holds
from playproof.client.sync import Sync
from playproof.client.view import View
from workspace.errors import BadInput, PlayproofError, Unavailable
from workspace.git.apply import Drift

DONE, NOT_DONE = 0, 1
MAX_STALE_VERDICTS = 3
PAUSED = ("blocked", "cancelled")
CLOSED = ("applied", "rejected", "discarded")

Attachment = tuple[str, bytes]


def start(api: Api, sync: Sync, wanted: Json, attachments: Sequence[Attachment] = ()) -> Json:
    if api.embedded:
        _check_model(api.get("models/"))
    snapshot = sync.send(sync.folder.snapshot())
    task: Json = api.create(
        "tasks/",
        data=wanted | {"project": sync.project, "snapshot": snapshot},
        files=[("attachments", attachment) for attachment in attachments],
    )
    sync.remember(task["id"])
    return task


def pick_up(api: Api, sync: Sync, task_id: int | None, note: str, art: str = "") -> Json:
    task = sync.recall(task_id)
    if art:
        task = api.create(f"tasks/{task['id']}/art/", json={"art": art})
    if task["state"] in PAUSED:
        return api.create(f"tasks/{task['id']}/continue/", json={"note": note})
    if note and task["state"] in CLOSED:
        wanted = {"kind": "fix", "request": note, "approval": task["approval"]}
        return start(api, sync, wanted | {"accept": task["accept"], "follows": task["id"]})
    return api.create(f"tasks/{task['id']}/messages/", json={"text": note}) if note else task


def has_open_task(sync: Sync) -> bool:
    """Whether the folder's latest task may still change it."""
    with suppress(BadInput):
        return sync.recall(None)["state"] not in (*CLOSED, "answered")
    return False


def command_for(folder: Path, task_id: int) -> str:
    """What a person types to pick the task up."""
    words = ["playproof", "run", str(folder), "--task", str(task_id)]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def _check_model(settings: Json) -> None:
    """A server that was running already has its own model, and the game must not go to that."""
    named, default = os.environ.get("PLAYPROOF_MODEL", "").strip(), settings["roles"][0]
    provider, model = default["provider"], default["model"]
    same = named.startswith(f"{provider}:") and named.endswith(model)
    if named and not same and not default["problem"]:
        raise BadInput(
            f"Playproof is already running with {f'{provider}:{model}' if model else 'no model'}, "
            "so it cannot use this command's PLAYPROOF_MODEL. Stop it and run this again, "
            "or unset PLAYPROOF_MODEL and choose the model in the portal."
        )
    if settings["problem"]:
        raise BadInput(settings["problem"])


def _lacks_art(task: Json) -> bool:
    lines = task["setup"].get("preflight", [])
    return any(line["key"] == "art" and line["status"] == "missing" for line in lines)


class Driver:
    def __init__(self, api: Api, view: View, sync: Sync, task_id: int) -> None:
        self._api, self._view, self._sync, self._id = api, view, sync, task_id
        self._folder = sync.folder
        self._watcher = Watcher(api, view, task_id)
        self._path = self._watcher.path
        self._command = command_for(self._folder.path, task_id)
        self._stale_verdicts = 0

    def drive(self) -> int:
        """Returns the command's exit status."""
        try:
            while self._act(task := self._watcher.watch()):
                pass
        except KeyboardInterrupt:
            task = self._stop()
        except PlayproofError as error:
            raise PlayproofError(f"{error}\nThe task is kept. To go on: {self._command}") from error
        return self._conclude(task)

    def _act(self, task: Json) -> bool:
        """False when nothing more can be done from here."""
        if task["state"] == "accepted":
            with suppress(Overtaken):
                return self._collect()
            return True
        if task["state"] in decisions.QUESTIONS and (decision := decisions.ask(self._view, task)):
            try:
                self._api.post(self._path + decision.path, decision.body)
            except Overtaken:
                self._view.aside("That was decided elsewhere in the meantime.")
            return True
        return False

    def _collect(self) -> bool:
        now = self._folder.snapshot()
        try:
            updates = self._sync.updates(self._id)
        except Overtaken as stale:
            self._stale_verdicts += 1
            if self._stale_verdicts > MAX_STALE_VERDICTS:
                raise Unavailable("The server and its workers run different versions.") from stale
            updates = None
        # A command that was killed after writing has only the confirmation left to send.
        if updates is None or not holds(now, updates):
            if updates is None or now.id != self._sync.last_sent:
                self._view.aside("Checking the change against the folder as it is now.")
                self._api.post(f"{self._path}offer/", {"snapshot": self._sync.send(now)})
                return True
            try:
                self._folder.write(updates)
            except Drift as drift:
                if self._folder.snapshot().id != now.id:
                    return True
                self._view.say(str(drift), "yellow")
                return False
        self._api.post(f"{self._path}collected/")
        self._view.written(self._folder.path, updates)
        self._sync.send(self._folder.snapshot())  # A project that follows the folder has it too.
        return True

    def _stop(self) -> Json:
        """Nobody expects a model to go on spending after Ctrl-C."""
        self._api.patience = 0
        if self._api.get(self._path)["state"] in WORKING:
            with suppress(Overtaken):
                self._api.post(f"{self._path}stop/")
        return self._api.get(self._path)

    def _conclude(self, task: Json) -> int:
        state, reason = task["state"], task["reason"]
        if state == "answered":
            if task["kind"] != "ask":
                self._view.heading("Nothing was changed.", "bold yellow")
            self._view.say(f"\n{task['answer']}")
            return DONE
        if state == "applied":
            self._view.heading("Applied.", "bold green")
            return DONE
        if state in decisions.QUESTIONS:
            subject = decisions.QUESTIONS[state].subject.replace("candidate", "change")
            news = f"is waiting for a decision on its {subject}"
            how = f"Decide in a terminal: {self._command}\nOr in the portal: {self._portal(task)}"
        elif state == "accepted":
            news, how = "is accepted, and not yet in the folder", f"To collect it: {self._command}"
        elif state == "blocked" and _lacks_art(task):
            news = "has not started"
            how = f"To choose: {self._command} --art code\nOr --art imported."
        elif state in PAUSED:
            news = "is blocked" if state == "blocked" else "was stopped"
            how = f"To continue it: {self._command}\nAdd a note in quotes to tell the agent more."
        else:
            news, how = f"was {state}", "Nothing was written to the folder."
        self._view.heading(f"Task {self._id} {news}. {reason}".strip(), "bold yellow")
        self._view.say(how)
        return NOT_DONE

    def _portal(self, task: Json) -> str:
        return "`playproof serve` prints a sign-in link." if self._api.embedded else task["url"]
