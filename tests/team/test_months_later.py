"""A decision does not time out: whatever a task waits for, housekeeping leaves it whole."""

# ruff: noqa: F811

import io
import re
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from services import housekeeping
from services.assets import library
from services.delivery import to_folder, to_remote
from services.projects.models import Project
from services.studio import placement
from services.tasks import requests
from services.tasks.budgets import Budget
from services.tasks.changes import propose_change
from services.tasks.chat import messages
from services.tasks.models import Task
from services.tasks.review import actions, briefs, candidates, plans
from services.tasks.review.footage import picture_of, store_footage
from tests.cast import APPROVE, FINISH, commit
from tests.remotes.conftest import GAME, accepted, administrator, host, step, tracked  # noqa: F401
from tests.remotes.test_content import ATTRIBUTES, HERO, VILLAIN, modules
from tests.safeguards.conftest import engine  # noqa: F401
from tests.safeguards.notes import head
from tests.scripted_model import call, say
from workspace.git import garbage
from workspace.git.objects import blob_id, loose_path

FIXES = ("plan", "action", "amend", "spent", "stopped", "offer", "conflict", "folder", "collect")
NAMES = (*FIXES, "feature", "create", "nothing")
AMEND = call("amend_plan", summary="More.", files=["more.txt"])


def agent(request):
    """Each task mends the file that its request names, with a save file that came with it."""
    said, tools = str(request["messages"]), str(request["tools"])
    name = re.search(r"Job (\w+)\.", said)[1]
    if "'submit_review'" in tools:
        return APPROVE
    if "'finish'" in tools:
        write = call("write", path=f"{name}/a.txt", content=f"Mended {name}\n")
        cut_off = {"spent": write, "amend": write + AMEND}
        if name in cut_off:  # What they wrote is in no candidate, and is not written again.
            return FINISH if "Wrote" in said else cut_off[name]
        return write + FINISH
    if "'propose_plan'" not in tools:
        return say("1. It is mended.")
    if name == "action" and "refused this call" not in said:
        return call("run", argv=["true"])
    if name == "nothing" and "Do it." not in said:
        return call("change_nothing", answer="It is sound.")
    saves = {f"playtests/{name}.txt": "attachment:save"}
    return call("propose_plan", summary="Mend.", files=[f"{name}/a.txt"], playtests=saves)


def tidy_after(days, monkeypatch):
    later = timedelta(days=days)
    with monkeypatch.context() as patch:
        clock = SimpleNamespace(time=lambda: time.time() + later.total_seconds())
        patch.setattr(housekeeping, "time", clock)
        patch.setattr(housekeeping, "timezone", SimpleNamespace(now=lambda: timezone.now() + later))
        housekeeping.tidy()


def test_every_waiting_task_opens_and_finishes_after_two_months(
    settings,
    tmp_path,
    engine,
    make_project,
    developer,
    model,
    work,
    client,
    monkeypatch,
):
    settings.HOME = tmp_path
    model.answer_with(agent)
    monkeypatch.setattr(garbage, "LEAST_PACKED", 1)
    monkeypatch.setattr("core.engines.Session.try_tests", lambda *_: [])
    game = make_project({"game.txt": b""}, engine.name)
    commit(game, {f"{name}/a.txt": f"BUG {name}\n" for name in NAMES})
    folder = game.tree_at(game.head).with_files({"mine/draft.txt": b"Only in my folder"})

    def start(name, kind="fix", **options):
        saved = {"save": f"Save of {name}".encode()}
        return requests.create_task(
            developer, game.id, kind, f"Job {name}.", attachments=saved, **options
        )

    def go_on(task):
        """As a person who agrees to all but commands."""
        task = Task.objects.get(id=task.id)
        match task.state:
            case "awaiting_brief":
                briefs.confirm(developer, task.id, task.brief.number)
            case "awaiting_plan":
                plans.approve(developer, task.id, task.plan.number)
            case "awaiting_action":
                actions.refuse(developer, task.id, task.action.number)
            case "awaiting_acceptance":
                candidates.accept(developer, task.id, task.candidate.number)
            case "blocked" | "cancelled":
                requests.resume(developer, task.id)
            case "answered":
                messages.send(developer, task.id, "Do it.")
        return work(task)

    waiting = {name: start(name) for name in ("plan", "action", "amend", "offer", "conflict")}
    waiting |= {name: start(name, snapshot=folder) for name in ("folder", "collect")}
    waiting |= {kind: start(kind, kind) for kind in ("ask", "feature", "create")}
    waiting |= {"spent": start("spent", budget=Budget(steps=2)), "nothing": start("nothing")}
    waiting["stopped"] = start("stopped")
    waiting["change"] = propose_change(developer, game.id, "Add", {"by/hand.txt": b"By hand"})
    Image.new("RGB", (8, 8), "teal").save(picture := io.BytesIO(), "png")
    library.import_files(developer, game.id, [("teal.png", io.BytesIO(picture.getvalue()))])
    work()
    for name in ("amend", "spent", "stopped", "offer", "conflict", "folder", "collect", "collect"):
        go_on(waiting[name])
    requests.stop(developer, waiting["stopped"].id)
    store_footage(waiting["offer"].candidate, [], {"1.png": b"Proof"})
    commit(game, {"conflict/a.txt": "BUG changed meanwhile\n"})
    go_on(waiting["conflict"])
    game.repository.git.create_blob(b"Nobody's")
    assert {name: work(task).state for name, task in waiting.items()} == {
        **dict.fromkeys(["plan", "amend"], "awaiting_plan"),
        **dict.fromkeys(["feature", "create"], "awaiting_brief"),
        **dict.fromkeys(["offer", "folder", "change"], "awaiting_acceptance"),
        **dict.fromkeys(["spent", "conflict"], "blocked"),
        **dict.fromkeys(["ask", "nothing"], "answered"),
        **{"action": "awaiting_action", "stopped": "cancelled", "collect": "accepted"},
    }

    for days in (60, 62):
        tidy_after(days, monkeypatch)
    game = Project.objects.get()  # Past libgit2's cache.
    assert not loose_path(game.repository.git, blob_id(b"Nobody's")).exists()
    assert not list(game.repository.git.references)

    client.force_login(developer)
    for task in waiting.values():
        for page in ("task", "task_timeline", "task_diff"):
            assert client.get(reverse(page, args=[task.id])).status_code == 200
    assert picture_of(Task.objects.get(id=waiting["offer"].id).candidate, "1.png")[0] == b"Proof"
    [asset] = game.assets.all()
    waiting["asset"] = placement.place(developer, game.id, [(asset.id, "")])
    waiting["ask"] = messages.send(developer, waiting["ask"].id, "Job plan. Again.", kind="ask")
    assert work(waiting.pop("ask")).state == "answered"
    for name, task in waiting.items():
        for _decision in range(4):
            if task.state not in ("accepted", "applied"):
                task = go_on(task)
        assert task.state == ("accepted" if task.folder_commit else "applied"), (name, task.reason)

    applied = head(game)
    for name in NAMES:
        files, task = applied, waiting[name]
        if task.folder_commit:
            changes = to_folder.changes_for_folder(developer, task.id)
            files = {path: game.tree_at(game.head).blob(new.blob) for path, _old, new in changes}
            follow_up = messages.send(developer, task.id, f"Job {name}.", kind="ask")
            assert follow_up.base_tree.read("mine/draft.txt") == b"Only in my folder"
        assert files[f"{name}/a.txt"] == f"Mended {name}\n".encode()
        assert files[f"playtests/{name}.txt"] == f"Save of {name}".encode()
    assert (applied["by/hand.txt"], applied[asset.path]) == (b"By hand", picture.getvalue())


@pytest.mark.usefixtures("real_programs")
def test_a_pull_request_with_lfs_files_and_a_submodule_is_merged_and_reverted_after_two_months(
    settings,
    tmp_path,
    host,
    tracked,
    accepted,
    step,
    administrator,
    monkeypatch,
):
    settings.HOME = tmp_path / "home"
    monkeypatch.setattr(garbage, "LEAST_PACKED", 1)
    monkeypatch.setattr(garbage, "MAX_SMALL_PACKS", 1)
    host.create({"kit.gd": "kit"}, "kit")
    host.create(GAME | ATTRIBUTES | {"hero.png": HERO})
    pinned = host.ask("rev-parse", "main", name="kit")
    host.commit(modules("../kit.git"), links={"addons/kit": pinned})
    task = accepted(tracked("pull_request", files=None), {"hero.png": VILLAIN})
    step(task)
    assert task.state == "awaiting_merge"

    for days in (60, 62):
        tidy_after(days, monkeypatch)
    host.merge(1, squash=True)
    step(task)
    assert task.state == "applied"
    for days in (64, 66):
        tidy_after(days, monkeypatch)
    assert head(Project.objects.get())["hero.png"] == VILLAIN
    to_remote.revert(administrator, task.project_id, task.applied_commit)
    step()
    host.merge(2, squash=False)
    step()
    files = head(Project.objects.get())
    assert (files["hero.png"], files["addons/kit/kit.gd"]) == (HERO, b"kit")
