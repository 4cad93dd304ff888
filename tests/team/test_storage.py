"""What rows name outlasts a power cut and housekeeping. What none names is given back."""

import io
import os
import subprocess
import time
import zipfile
from datetime import timedelta
from pathlib import Path

import pygit2
import pytest
from django.apps import apps
from django.utils import timezone

from services import housekeeping
from services.assets import library
from services.previews import builds, previews, shares
from services.projects import creation, history, snapshots
from services.projects.models import Project
from services.remotes import tracked_branch
from services.tasks import requests
from services.tasks.budgets import Budget
from services.tasks.changes import propose_change
from services.tasks.review import plans
from services.tasks.review.footage import picture_of, store_footage
from tests.cast import GAME, commit
from tests.git_host import git
from tests.portal.site import png
from tests.remotes.conftest import host, step, tracked  # noqa: F401
from tests.scripted_model import call
from tests.trees import read_folder
from workspace.git import garbage
from workspace.git.objects import blob_id, loose_objects, loose_path, store_blob
from workspace.git.repository import Repository
from workspace.git.tree import File

DAY = 24 * 3600


@pytest.fixture
def flushed(monkeypatch):
    """The files that a power cut would leave."""
    inodes = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: inodes.add(os.fstat(descriptor).st_ino))
    return inodes


@pytest.fixture
def project(settings, tmp_path, maintainer, flushed):
    settings.HOME = tmp_path
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        for path, content in read_folder(GAME).items():
            zipped.writestr(path, content)
    project = creation.import_archive(maintainer, "Coin Dash", archive)
    project.jobs.all().delete()
    return project


def cut_power(project, flushed):
    for file in Path(project.repository.git.path, "objects").rglob("*"):
        if file.is_file() and not {file.stat().st_ino, file.parent.stat().st_ino} <= flushed:
            file.chmod(0o600)
            file.write_bytes(b"")


def files_in(project, object_id):
    """Read afresh, past libgit2's cache."""
    repository = Repository.open(project.repository.git.path)
    tree = repository.tree(str(repository.git[object_id].peel(pygit2.Tree).id))
    return {path: tree.read(path) for path in tree.files}


def holds(project, content):
    return loose_path(project.repository.git, blob_id(content)).exists()


def pass_days(home, days):
    for _day in range(days):
        for path in home.rglob("*"):
            os.utime(path, (earlier := path.stat().st_mtime - DAY - 1, earlier))
        housekeeping.tidy()


def test_imports_candidates_pictures_and_revisions_outlast_a_power_cut(
    project, maintainer, flushed
):
    task = propose_change(maintainer, project.id, "Add", {"a/b/offered.txt": b"offered"})
    store_footage(task.candidate, [], {"1.png": b"picture"})
    head = project.tree_at(project.head)
    sent = snapshots.commit_snapshot(project, head.with_files({"c/sent.txt": b"sent"}), maintainer)
    history.advance_head(project, head.with_files({"d/new.txt": b"applied"}), "Apply", maintainer)
    scratch = head.with_files({"scratch.txt": b"scratch"})
    cut_power(project, flushed)

    assert files_in(project, project.head) == read_folder(GAME) | {"d/new.txt": b"applied"}
    assert files_in(project, task.candidate.tree)["a/b/offered.txt"] == b"offered"
    assert files_in(project, sent)["c/sent.txt"] == b"sent"
    assert picture_of(task.candidate, "1.png")[0] == b"picture"
    with pytest.raises((pygit2.GitError, OSError)):
        files_in(project, scratch.id)


def test_a_fetch_outlasts_a_power_cut(host, tracked, step, flushed):  # noqa: F811
    project = tracked()
    host.commit({"levels/one.txt": "fetched"})
    tracked_branch.queue_fetch(project.id)
    step(project)
    cut_power(project, flushed)
    assert files_in(project, project.head)["levels/one.txt"] == b"fetched"


def test_edits_that_a_power_cut_took_are_made_again(project, maintainer, model, work, flushed):
    write = call("write", path="notes.txt", content="Jump higher.")
    model.script(call("propose_plan", summary="Take notes.", files=["notes.txt"]), *[write] * 3)
    task = work(
        requests.create_task(maintainer, project.id, "fix", "Notes", budget=Budget(steps=2))
    )
    plans.approve(maintainer, task.id, 1)
    assert work(task).state == "blocked"
    cut_power(project, flushed)

    requests.resume(maintainer, task.id)
    assert files_in(project, work(task).tree)["notes.txt"] == b"Jump higher."
    assert "power cut" in str(model.requests[-1]["messages"])


def test_edits_that_wait_for_an_amendment_outlast_a_power_cut(
    project, maintainer, model, work, flushed
):
    model.script(
        call("propose_plan", summary="Take notes.", files=["notes.txt"]),
        call("write", path="notes.txt", content="Jump higher."),
        call("amend_plan", summary="More notes.", files=["more.txt"]),
    )
    task = work(requests.create_task(maintainer, project.id, "fix", "Notes"))
    assert work(plans.approve(maintainer, task.id, 1)).state == "awaiting_plan"
    cut_power(project, flushed)
    task = plans.approve(maintainer, task.id, 2)
    assert files_in(project, task.tree)["notes.txt"] == b"Jump higher."


def test_what_a_deleted_task_held_goes_after_two_days(project, maintainer, tmp_path):
    kept, deleted = (
        propose_change(maintainer, project.id, "Add", {"new.txt": text}) for text in (b"A", b"B")
    )
    gated = kept.base_tree.with_files({"gated.txt": b"gated"}).id
    project.tasks.filter(id=kept.id).update(gate={"tree": gated})
    store_footage(kept.candidate, [], {"1.png": b"picture A"})
    store_footage(deleted.candidate, [], {"1.png": b"picture B"})
    pass_days(tmp_path, 2)
    requests.delete(maintainer, deleted.id)
    pass_days(tmp_path, 1)
    housekeeping.tidy()
    assert holds(project, b"B") and holds(project, b"picture B")

    pass_days(tmp_path, 1)
    assert not holds(project, b"B") and not holds(project, b"picture B")
    assert files_in(project, kept.tree) == read_folder(GAME) | {"new.txt": b"A"}
    assert files_in(project, gated)["gated.txt"] == b"gated"
    assert picture_of(kept.candidate, "1.png")[0] == b"picture A"


def test_what_is_taken_up_again_stays_though_no_row_names_it(project, maintainer, tmp_path):
    git, contents = project.repository.git, [b"written", b"uploaded", b"listed", b"left"]
    for content in contents:
        git.create_blob(content)
    housekeeping.tidy()
    for path in tmp_path.rglob("*"):
        os.utime(path, (0, 0))
    git.create_blob(b"written")
    store_blob(git, io.BytesIO(b"uploaded"), 8)
    snapshots.take_snapshot(maintainer, project.id, {"a.txt": File(blob_id(b"listed"))})
    project.repository.drop_refs(snapshots.REFS, before=time.time() + 5)
    housekeeping.tidy()
    assert [holds(project, content) for content in contents] == [True, True, True, False]


def test_old_builds_and_snapshots_go_unless_they_are_in_use(
    project, maintainer, tmp_path, monkeypatch
):
    def built(preview, page):
        builds.store_bundle(previews.follow(preview), {"index.html": page})
        previews.follow(preview)
        return preview

    def of_task(page):
        task = propose_change(maintainer, project.id, "Add", {"new.txt": b"For " + page})
        return built(previews.task_preview(maintainer, task.id), page)

    Project.objects.update(engine="web")
    built(previews.revision_preview(maintainer, project.id), b"head")
    shares.create_share(maintainer, of_task(b"shared").id, 24)
    unwatched = of_task(b"unwatched")
    snapshot = project.tree_at(project.head).with_files({"mine.txt": b"snapshot"})
    snapshots.commit_snapshot(project, snapshot, maintainer)
    pass_days(tmp_path, 2)
    assert holds(project, b"unwatched") and holds(project, b"snapshot")

    monkeypatch.setattr(housekeeping, "REMADE_AFTER", timedelta(seconds=-5))
    pass_days(tmp_path, 2)
    assert holds(project, b"head") and holds(project, b"shared")
    assert not holds(project, b"unwatched") and not holds(project, b"snapshot")
    unwatched.refresh_from_db()
    assert previews.follow(unwatched).status == "building" and not unwatched.files


def test_history_is_packed_under_those_who_read_it(project, tmp_path, monkeypatch):
    monkeypatch.setattr(garbage, "LEAST_PACKED", 1)
    monkeypatch.setattr(garbage, "MAX_SMALL_PACKS", 2)
    reader, large = Project.objects.get(), os.urandom(garbage.LARGEST_PACKED)
    for day in range(4):
        commit(project, {"day.txt": f"Day {day}", "music.ogg": large})
        pass_days(tmp_path, 1)
        assert reader.tree_at(project.head).text("day.txt") == f"Day {day}"

    git = project.repository.git
    assert list(loose_objects(git)) == [blob_id(large)]
    assert len(list(Path(git.path).glob("objects/pack/*.pack"))) == 1
    assert reader.tree_at(project.head).read("player.gd") == read_folder(GAME)["player.gd"]
    subprocess.run(["git", "-C", git.path, "fsck", "--strict", project.head], check=True)


def test_a_fetch_that_became_no_revision_goes(settings, tmp_path, host, tracked, step):  # noqa: F811
    settings.HOME = tmp_path / "home"
    project, unwanted = tracked(), os.urandom(50_000).hex()
    begin = host.ask("rev-parse", "main")
    host.commit({"video.txt": unwanted, "playproof.yaml": "no_such_setting: 1"})
    refused = host.ask("rev-parse", "main")
    for tip, is_kept in [(refused, True), (begin, False), (refused, True)]:
        host.ask("update-ref", "refs/heads/main", tip)
        if tip == begin:
            git(host.folder / "game", "reset", "--hard", begin)
            host.commit({"notes.txt": "two\n"})
        tracked_branch.queue_fetch(project.id)
        step(project)
        pass_days(settings.HOME, 3)
        stored = Repository.open(project.repository.git.path).git
        assert (blob_id(unwanted.encode()) in stored) == is_kept
        subprocess.run(["git", "-C", stored.path, "fsck", "--strict", project.head], check=True)
    assert files_in(project, project.head)["notes.txt"] == b"two\n"


def test_an_unlisted_asset_goes_unless_the_game_or_a_task_has_it(project, maintainer, tmp_path):
    colours = {"listed": "red", "unused": "blue", "applied": "green", "proposed": "white"}
    files = [(f"{name}.png", io.BytesIO(png(colour=colour))) for name, colour in colours.items()]
    library.import_files(maintainer, project.id, files)
    content = {asset.name: asset.read() for asset in project.assets.all()}
    commit(project, {"a.png": content["applied.png"]})
    propose_change(maintainer, project.id, "Add", {"b.png": content["proposed.png"]})
    project.assets.exclude(source="listed.png").update(listed=False)
    pass_days(tmp_path, 1)
    assert project.assets.count() == 4
    project.assets.update(created_at=timezone.now() - timedelta(days=31))
    pass_days(tmp_path, 3)
    assert {asset.name for asset in project.assets.all()} == content.keys() - {"unused.png"}
    assert [name for name in content if not holds(project, content[name])] == ["unused.png"]


def test_nothing_is_removed_from_a_damaged_history_or_during_a_backup(project, tmp_path):
    first, git = project.head, project.repository.git
    git.create_blob(b"unused")
    with garbage.lock_on(Path(git.path)):
        pass_days(tmp_path, 2)
    commit(project, {"player.gd": "extends Node"})
    loose_path(git, first).unlink()
    pass_days(tmp_path, 2)
    assert holds(project, b"unused") and holds(project, read_folder(GAME)["player.gd"])


def test_only_the_folder_of_an_unfinished_import_or_deletion_is_removed(project, tmp_path):
    cut_off = Project(name="Cut off")
    cut_off.repository.git.create_blob(b"half")
    Project.objects.all().delete()  # As on the wrong database.
    housekeeping.tidy()
    assert cut_off.folder.exists()
    pass_days(tmp_path, 1)
    assert project.folder.exists() and not cut_off.folder.exists()


def test_housekeeping_knows_every_column_that_may_name_an_object():
    in_history = {"Project.head", "Task.applied_commit", "OutgoingChange.reverts", "Preview.pin"}
    in_history |= {f"Bug.{which}_commit" for which in ("first", "last", "checked", "origin")}
    in_history |= {"FollowedFolder.head"}
    only_names = {"Artifact.tree", "Verification.tree"}
    words = {"name", "kind", "conversation", "action", "topic", "session_key", "tool"}
    known = {
        f"{label.partition('.')[2]}.{column}"
        for label, columns in housekeeping.NAMING_OBJECTS.items()
        for column in columns
    }
    assert not {
        f"{model.__name__}.{field.name}"
        for model in apps.get_models()
        for field in model._meta.fields
        if field.max_length == 40 and field.name not in words
    } - (known | in_history | only_names)
