"""Git LFS and submodules, with the real git and git-lfs clients on the other side."""

import random

import pytest

from services.delivery import to_remote
from services.projects import history
from services.remotes import tracked_branch
from services.tasks.changes import propose_change
from tests.api.support import unzipped
from tests.git_host import TOKEN, GitHost, Server, StorageHandler, git
from tests.remotes.conftest import GAME
from tests.trees import contents, make_tree, write_folder
from workspace.errors import BadInput
from workspace.git.settings import LfsRules

ATTRIBUTES = {".gitattributes": "*.png filter=lfs diff=lfs merge=lfs -text\n"}
HERO, VILLAIN = (random.Random(seed).randbytes(200_000) for seed in (1, 2))


def modules(url, path="addons/kit"):
    return {".gitmodules": f'[submodule "kit"]\n\tpath = {path}\n\turl = {url}\n'}


@pytest.mark.usefixtures("real_programs")
def test_lfs_files_come_in_whole_and_go_out_as_pointers(
    host, tracked, accepted, step, api, administrator
):
    project = tracked(files=GAME | ATTRIBUTES | {"art/hero.png": HERO})
    download = unzipped(api(administrator).read(f"projects/{project.id}/archive/"))
    assert download["art/hero.png"] == HERO
    host.seen.clear()
    new = {"art/the villain.png": VILLAIN, "art/empty.png": b"", "big.bin": VILLAIN * 20}
    task = accepted(project, new)
    step(task, project)
    assert task.state == "applied", task.reason
    assert project.tree_at(task.applied_commit).id == task.tree
    assert [method for method, path, _ in host.seen if path.startswith("/objects")] == ["PUT"]
    assert len(host.verified) == 2 and host.subjects() == ["Mend the player", "Begin"]
    assert host.ask("show", "main:art/the villain.png").startswith("version https://git-lfs")

    git(host.folder, "clone", host.address(), "fresh")
    git(host.folder / "fresh", "lfs", "fsck")
    assert not git(host.folder / "fresh", "status", "--porcelain")
    assert {path: (host.folder / "fresh" / path).read_bytes() for path in new} == new

    host.commit({"art/hero.png": HERO[::-1]}, "Turn the hero")
    tracked_branch.request_fetch(administrator, project.id)
    step(project)
    assert project.tree_at(project.head).read("art/hero.png") == HERO[::-1]
    assert history.revisions(administrator, project.id)[0].message.startswith("Turn the hero")


def test_each_commit_of_one_fetch_holds_its_own_lfs_files(host, tracked, step, administrator):
    project = tracked(files=GAME | ATTRIBUTES | {"hero.png": HERO})
    pushed = [{"villain.png": VILLAIN}, {"hero.png": HERO[::-1]}, {"villain.png": b""}]
    for files in pushed:
        host.commit(files)
    tracked_branch.request_fetch(administrator, project.id)
    step(project)
    trees = [project.tree_at(one.id) for one in history.revisions(administrator, project.id)[:3]]
    held = [(files["hero.png"], files.get("villain.png")) for files in map(contents, trees)]
    assert held == [(HERO[::-1], b""), (HERO[::-1], VILLAIN), (HERO, VILLAIN)]


def test_lfs_content_is_checked_and_other_origins_get_no_token(host, administrator):
    url = host.create(GAME | ATTRIBUTES | {"hero.png": HERO})
    [oid] = host.objects

    def attempt(**options):
        return tracked_branch.import_git(administrator, "Game", url, token=TOKEN, **options)

    with Server(StorageHandler) as storage:
        storage.objects, host.storage_url = host.objects, storage.url
        with pytest.raises(BadInput, match="private network"):
            attempt()
        assert not storage.seen
        attempt(allow_local=True)
        assert [credential for *_, credential in storage.seen] == [None]
        host.objects[oid] = VILLAIN
        with pytest.raises(BadInput, match=r"hero\.png does not match"):
            attempt(allow_local=True)
    host.objects.clear()
    with pytest.raises(BadInput, match=r"hero\.png: Object does not exist"):
        attempt()


def test_attributes_are_read_as_git_reads_them(tmp_path):
    files = {
        ".gitattributes": "\ufeff[attr]lfs filter=lfs -text\r\n*.png lfs\r\n# *.gd filter=lfs\r\n"
        '/top.wav filter=lfs\nart/**/*.psd filter=lfs\n"a b.ogg" filter=lfs\nsounds/ filter=lfs\n'
        "c[[:space:]]d.ogg filter=lfs\nicon.png -filter\n*.[Jj][Pp]g filter=lfs\n*.png -diff\n",
        "ui/.gitattributes": "*.png !filter\nbig/* filter=lfs\n",
    }
    paths = ["a.png", "x/a.png", "a.PNG", "a.gd", "top.wav", "x/top.wav", "art/a.psd", "a.psd"]
    paths += ["a b.ogg", "c d.ogg", "x/icon.png", "a.JPg", "ui/a.png", "ui/big/a", "sounds/a"]
    git(write_folder(tmp_path, files), "init")
    said = git(tmp_path, "check-attr", "filter", "--", *paths).splitlines()
    rules = LfsRules(make_tree(files))
    assert [rules.cover(path) for path in paths] == [line.endswith(" lfs") for line in said]


@pytest.mark.usefixtures("real_programs")
@pytest.mark.parametrize("url", ["../kit.git", "git@127.0.0.1:team/kit.git"])
def test_a_submodule_is_filled_in_read_only_and_stays_a_gitlink(
    host, tracked, accepted, step, administrator, url
):
    host.create({"kit.gd": "old", "icon.png": HERO} | ATTRIBUTES, "kit")
    old, new = host.ask("rev-parse", "main", name="kit"), host.commit({"kit.gd": "new"}, name="kit")
    host.create(GAME)
    host.commit(modules(url), links={"addons/kit": old})
    project = tracked(files=None)
    files = contents(project.tree_at(project.head))
    assert (files["addons/kit/kit.gd"], files["addons/kit/icon.png"]) == (b"old", HERO)
    for path in ("addons/kit/kit.gd", "addons/kit/new/file.gd", "addons/kit"):
        with pytest.raises(BadInput, match="protected"):
            propose_change(administrator, project.id, "Edit", {path: b"mine"})

    host.commit({}, "Update the kit", links={"addons/kit": new})
    tracked_branch.request_fetch(administrator, project.id)
    step(project)
    update, task = project.head, accepted(project, {"addons/own.gd": b"extends Node\n"})
    step(task)
    assert task.state == "applied" and task.working_tree.read("addons/kit/kit.gd") == b"new"
    assert host.ask("ls-tree", "main", "addons/kit") == f"160000 commit {new}\taddons/kit"

    to_remote.revert(administrator, project.id, update)
    step(project)
    assert host.ask("ls-tree", "main", "addons/kit") == f"160000 commit {old}\taddons/kit"
    assert project.tree_at(project.head).read("addons/kit/kit.gd") == b"old"


def test_a_submodule_reaches_neither_our_files_nor_our_network(host, administrator, tmp_path):
    (tmp_path / "other").mkdir()
    url = host.create(GAME)
    with GitHost(tmp_path / "other") as other:
        other.create({"kit.gd": "private"}, "kit")
        links = {"addons/kit": other.ask("rev-parse", "main", name="kit")}
        path = other.folder / "team/kit.git"
        for target, leave, cause in [
            (path, True, "not a path on the server"),
            (path.as_uri(), False, "not a path on the server"),
            (other.address("kit"), False, "private network"),
            (other.address("kit"), True, "HTTP 401"),
        ]:
            if modules(target) != {".gitmodules": _read(host.folder / "game/.gitmodules")}:
                host.commit(modules(target), links=links)
            with pytest.raises(BadInput, match=f"addons/kit: .*{cause}"):
                tracked_branch.import_git(
                    administrator, "Game", url, token=TOKEN, allow_local=leave
                )
        assert {credential for *_, credential in other.seen} == {None}


def _read(path):
    return path.exists() and path.read_text()


@pytest.mark.usefixtures("real_programs")
def test_a_game_in_a_subfolder_leaves_the_rest_alone(host, tracked, accepted, step):
    files = {f"game/{path}": text for path, text in GAME.items()}
    host.create(files | ATTRIBUTES | {"press/poster.png": HERO})
    host.commit(modules("../missing.git", "tools"), links={"tools": "1" * 40})
    task = accepted(tracked(files=None), {"hero.png": VILLAIN})
    step(task)
    assert host.ask("diff", "--name-only", "main~", "main") == "game/hero.png"
    assert VILLAIN in host.objects.values()
    assert not [path for method, path, _ in host.seen if method == "GET" and "/objects/" in path]
