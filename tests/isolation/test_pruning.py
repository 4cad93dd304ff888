"""Each test has a cache, and names in Docker, of its own."""

import io
import os
import tarfile
import time
import uuid

import docker
import pytest

from core.judge.verifier import Verifier
from sandbox.isolation import Limits, Recipe, bubblewrap, rootfs
from sandbox.isolation import docker as backend
from tests.safeguards.notes import EmptySandbox, Notes
from tests.trees import make_tree
from workspace.cache import DAY, cache_folder
from workspace.git.folder import folder_cache, private_snapshot
from workspace.git.tree import Tree

USED, UNUSED, BUSY = (Recipe(name, ()) for name in ("used", "unused", "busy"))


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def age(*paths):
    for path in paths:
        os.utime(path, (time.time() - 40 * DAY,) * 2)


def test_a_new_folder_clears_out_what_is_kept_for_unused_ones(tmp_path):
    used, unused = folder_cache(tmp_path / "used"), folder_cache(tmp_path / "unused")
    (unused / "object").touch(0o444)
    age(used, unused)
    folder_cache(tmp_path / "used")
    new = folder_cache(tmp_path / "new")
    assert set(cache_folder("folders").glob("*/")) == {used, new}


def test_a_folder_in_use_keeps_only_the_files_of_its_recent_snapshots(tmp_path):
    (game := tmp_path / "game").mkdir()
    (game / "still.txt").write_text("never changed")

    def saved(text):
        (game / "art.txt").write_text(text)
        return private_snapshot(game)

    old, recent = saved("old"), saved("more recent")
    blob, kept = old.file("art.txt").blob, folder_cache(game)
    age(kept / "collected", kept / "snapshots" / old.id, *kept.glob("repository/objects/*/*"))
    new = saved("the very newest")
    assert blob not in new.git
    files = Tree(new.git, recent.id).text("art.txt"), new.text("art.txt"), new.text("still.txt")
    assert files == ("more recent", "the very newest", "never changed")


def test_a_project_keeps_only_the_caches_of_toolchains_that_it_still_uses(tmp_path, monkeypatch):
    def cache_for(toolchain):
        monkeypatch.setattr(
            "sandbox.isolation.open_sandbox", lambda *_, **__: EmptySandbox(toolchain)
        )
        with Verifier(Notes(), owner="tests", cache=tmp_path / "project") as verifier:
            folder = verifier.use(make_tree({}), lambda session, tree: session.cache)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    former, current = cache_for("former"), cache_for("current")
    (current / "imports").touch()
    age(former, current)
    assert (cache_for("current") / "imports").exists()
    assert not former.exists()


@pytest.mark.usefixtures("real_programs")
def test_a_toolchain_folder_goes_when_it_is_neither_asked_for_nor_running(monkeypatch):
    sandboxes = bubblewrap.Bubblewrap()
    for recipe in (USED, UNUSED, BUSY):
        rootfs.folder(recipe).mkdir()
    # These toolchains are empty, so nothing is started on the busy one. It is only held.
    monkeypatch.setattr(bubblewrap, "Pipe", lambda command, rules, cleanup: cleanup.pop_all())
    with sandboxes.start(BUSY, [], owner="tests", kept=None, limits=Limits()):
        age(*map(rootfs.folder, (USED, UNUSED, BUSY)))
        sandboxes.toolchain(USED)
        sandboxes.prune([])
    assert set(cache_folder("toolchains").glob("*/")) == set(map(rootfs.folder, (USED, BUSY)))


@pytest.fixture
def api(monkeypatch):
    api, own = docker.from_env().api, f"test{uuid.uuid4().hex}"
    for name in ("REPOSITORY", "VOLUME_PREFIX", "BUILD_PREFIX"):
        monkeypatch.setattr(backend, name, own)
    yield api
    for container in api.containers(all=True, filters={"name": own}):
        api.remove_container(container)
    for image in api.images(own):
        api.remove_image(image["Id"], force=True)
    for volume in api.volumes({"name": own})["Volumes"] or ():
        api.remove_volume(volume["Name"])


@pytest.mark.usefixtures("real_programs")
def test_docker_keeps_only_what_someone_has_used_of_late_or_still_has(api, monkeypatch):
    own, nothing, sandboxes = backend.REPOSITORY, io.BytesIO(), backend.Docker()
    tarfile.open(fileobj=nothing, mode="w").close()
    for recipe in (USED, UNUSED, BUSY):
        label = f"LABEL playproof.versions={recipe.name}"
        api.import_image_from_data(nothing.getvalue(), own, recipe.label, changes=[label])
        assert sandboxes.toolchain(recipe)
    known, stray, build = "a" * 24, "b" * 24, "c" * 16
    # Somebody else's may be named much like ours: Compose would call one playproof-build-1.
    for name in (build, "1"):
        api.create_container(f"{own}:{BUSY.label}", ["true"], name=own + name)
    for name in (known, stray, "backup"):
        api.create_volume(own + name)

    def left():
        tags = [tag for image in api.images(own) for tag in image["RepoTags"]]
        volumes = [volume["Name"] for volume in api.volumes({"name": own})["Volumes"]]
        builds = [one["Names"][0][1:] for one in api.containers(all=True, filters={"name": own})]
        return sorted(name.removeprefix(own).split("-")[0] for name in [*tags, *volumes, *builds])

    before = left()
    sandboxes.prune([])
    assert left() == before

    day = backend._day
    monkeypatch.setattr(backend, "_day", lambda days_ago=0: day(days_ago - 40))
    monkeypatch.setattr(backend, "DAY", -60)
    sandboxes.toolchain(USED)
    sandboxes.prune([known])
    assert left() == ["1", ":busy", ":busy", ":used", ":used", known, "backup"]
