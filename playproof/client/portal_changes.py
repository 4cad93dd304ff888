"""Bringing what was accepted in the portal into the folder that the project follows."""

import time

from playproof.client import decisions
from playproof.client.api import Json
from playproof.client.folder import holds
from playproof.client.sync import POLL_SECONDS, Sync, updates_in
from playproof.client.view import View
from workspace.git.apply import Drift


def collect(view: View, sync: Sync, *, asked_for: bool) -> bool | None:
    """Whether the changes are in the folder now. None if there are none.

    A person at a terminal is asked. Elsewhere they are written only if that was `asked_for`.
    """
    if not (sync.existing_project and sync.offer()["changes"]):
        return None
    while True:
        sync.send(now := sync.folder.snapshot())
        if not (offer := sync.offer())["changes"]:
            return None
        view.heading("Accepted in the portal, and not yet in this folder:")
        for change in offer["changes"]:
            view.say(f"  - {change['title']} ({change['author']})")
        if not (asked_for or decisions.at_a_terminal()):
            view.aside("To collect them, run this command with no request.")
            return False
        if not _wanted(view, offer := _checked(view, sync, offer)):
            return False
        if sync.folder.snapshot().id == now.id:
            return _write(view, sync, offer)


def _checked(view: View, sync: Sync, offer: Json) -> Json:
    if offer["state"] == "checking":
        view.aside("Checking them against the folder as it is now.")
    while offer["state"] == "checking":
        time.sleep(POLL_SECONDS)
        offer = sync.offer()
    return offer


def _wanted(view: View, offer: Json) -> bool:
    breaks = offer["state"] == "breaks"
    if breaks:
        view.say(
            "Together with your edits since, they add an error: see the project's verdict in the "
            "portal. Fix or revert them there, or take them in a terminal and mend it here.",
            "yellow",
        )
    return decisions.agrees("Write them?") if decisions.at_a_terminal() else not breaks


def _write(view: View, sync: Sync, offer: Json) -> bool:
    updates = updates_in(offer)
    try:
        if not holds(sync.folder.snapshot(), updates):
            sync.folder.write(updates)
    except Drift as drift:
        view.say(str(drift), "yellow")
        return False
    sync.confirm(offer)
    view.written(sync.folder.path, updates)
    return True
