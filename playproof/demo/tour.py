"""Runs the sample's task on a server of its own, which leaves nothing behind."""

import os
from functools import partial
from urllib.parse import urlsplit

from playproof import embedded
from playproof.client.api import Api, Json
from playproof.client.decisions import QUESTIONS
from playproof.client.event_feed import Watcher
from playproof.client.servers import scratch_server
from playproof.client.view import View
from playproof.demo import recording
from playproof.demo.sample import Sample
from playproof.shutdown import wait_until_stopped
from sandbox.isolation.backend import find_backend
from workers.llm.replay import RecordedModel
from workspace.errors import Unavailable

PAID = ("PLAYPROOF_MODEL", "PLAYPROOF_MEDIA_")


def play(sample: Sample, port: int | None, *, auto: bool, browser: bool) -> bool:
    """False if it was to run by itself, and did not end with the fix applied."""
    view = View()
    view.say("This is a demo. The model is a recording, so it needs no key.", "bold")
    with_sandbox = _announce_sandbox(view, required=auto)
    if sample.warning:
        view.say(sample.warning, "yellow")
    unpaid = {name: "" for name in os.environ if name.startswith(PAID)}
    with (
        RecordedModel(partial(recording.answer, sample=sample, with_sandbox=with_sandbox)) as model,
        scratch_server(unpaid | model.environment, port, view.aside) as (api, url),
    ):
        task = _open_task(api, sample, "auto" if auto else "manual")
        watcher = Watcher(api, view, task["id"])
        view.heading(f"Task: {sample.request}")
        if auto:
            return _report(view, sample, watcher.watch())
        # Cookies ignore ports: under another name, the demo signs nobody out of `playproof serve`.
        url = url.replace(embedded.LOOPBACK, "localhost")
        link = partial(embedded.sign_in_link, url, urlsplit(task["url"]).path)
        view.say(f"Sign in (works once, for an hour): {link()}")
        if browser:
            embedded.open_browser(link())
        _mirror(view, sample, watcher)
        view.say("The portal stays open. Ctrl-C ends the demo and removes its files.")
        wait_until_stopped()
    return True


def _announce_sandbox(view: View, *, required: bool) -> bool:
    try:
        find_backend()
    except Unavailable as error:
        if required:
            raise
        view.say(f"There is no sandbox, so the demo cannot get past the verdict. {error}", "yellow")
        return False
    view.say("The engine, its sandbox and the verdict are real.")
    return True


def _open_task(api: Api, sample: Sample, approval: str) -> Json:
    files = {"archive": ("game.zip", sample.archive())}
    name = f"{sample.name} (demo with a recorded model)"
    project = api.create("projects/", data={"name": name}, files=files)
    task = {"project": project["id"], "kind": "fix", "request": sample.request}
    accept = "proven" if sample.playtests else "checked"
    return api.create("tasks/", json=task | {"approval": approval, "accept": accept})


def _mirror(view: View, sample: Sample, watcher: Watcher) -> None:
    while (task := watcher.watch())["state"] in QUESTIONS:
        view.heading(f"{QUESTIONS[task['state']].prompt} Answer in the portal.", "bold yellow")
        watcher.watch(while_in=[task["state"]])
    _report(view, sample, task)


def _report(view: View, sample: Sample, task: Json) -> bool:
    applied: bool = task["state"] == "applied"
    if applied:
        view.heading(f"Applied. {sample.ending}", "bold green")
        view.say('Next, a game of your own: playproof run DIR "what is wrong"')
        view.say("Or the other samples: playproof demo --engine godot, web or neoforge")
    else:
        view.heading(f"The task is {task['state']}. {task['reason']}".strip(), "bold yellow")
    return applied
