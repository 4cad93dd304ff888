"""Getting a project in and out, and looking through it."""

import random
from contextlib import closing

from benchmarks.features.bench import FILES, Bench
from benchmarks.games import script
from playproof.client.api import Address, Api
from playproof.client.folder import Folder
from playproof.client.sync import Sync
from tests.git_host import TOKEN, GitHost, git


def importing(bench: Bench) -> None:
    archive = bench.zipped(bench.game)
    with bench.timed("Import a zip", bench.game_size):
        bench.project = bench.imported(archive)
    with bench.timed("Download it", "The same"):
        bench.get(f"/api/v1/projects/{bench.project}/archive/")


def cloning(bench: Bench) -> None:
    (folder := bench.folder / "host").mkdir()
    with GitHost(folder) as host:
        git(folder, "init", "--bare", "team/game.git")
        checkout = "--git-dir", folder / "team/game.git", "--work-tree=."
        git(bench.game, *checkout, "-c", "core.compression=0", "add", ".")
        git(bench.game, *checkout, "commit", "-qm", "Begin")
        source = {"git_url": host.address(), "token": TOKEN, "allow_local": True}
        source["delivery"] = "push"
        with bench.timed("Import from git", bench.game_size):
            project = bench.post("/api/v1/projects/", json={"name": "Game", **source})["id"]
        for number in range(commits := bench.times(5)):
            (bench.game / "pushed.txt").write_text(str(number))
            git(bench.game, *checkout, "add", "pushed.txt")
            git(bench.game, *checkout, "commit", "-qm", "Change")
        with bench.timed("Fetch what was pushed", f"{commits} commits, and the game"):
            bench.post(f"/api/v1/projects/{project}/remote/fetch/")
            bench.settle()
        if len(bench.get(f"/api/v1/projects/{project}/history/").json()["results"]) < commits:
            raise RuntimeError("The fetch did not bring the commits.")
    with bench.timed("Delete the project", bench.game_size):
        bench.server.client.delete(f"/api/v1/projects/{project}/").raise_for_status()


def large_files(bench: Bench) -> None:
    count = bench.times(50)
    sounds = {f"sounds/{n}.ogg": random.Random(n).randbytes(50_000) for n in range(count)}
    rules = {".gitattributes": "*.ogg filter=lfs -text\n", "project.godot": "config_version=5\n"}
    (folder := bench.folder / "lfs").mkdir()
    with GitHost(folder) as host:
        source = {"git_url": host.create(sounds | rules), "token": TOKEN, "allow_local": True}
        with bench.timed("Import from Git LFS", f"{count} files"):
            bench.post("/api/v1/projects/", json={"name": "Game", **source})


def snapshots(bench: Bench) -> None:
    """The folder has no file in common with its project, so all of it is sent."""
    project = bench.post("/api/v1/projects/", json={"name": "Game", "engine": "godot"})["id"]
    folder, address = Folder(bench.game, print), Address(bench.server.url, bench.server.token)
    with closing(Api("benchmark", lambda: address, print)) as api:
        sync = Sync(api, folder, lambda _: None)
        sync.project = project
        tree = folder.snapshot()
        with bench.timed("Send a folder", bench.game_size):
            sync.send(tree)
        with bench.timed("Send it again after an edit", "The same"):
            sync.send(tree.with_files({"edited.gd": script(10)}))


def following(bench: Bench) -> None:
    folder, address = Folder(bench.game, print), Address(bench.server.url, bench.server.token)
    with closing(Api("following", lambda: address, print)) as api:
        sync, tree = Sync(api, folder, lambda _: None), folder.snapshot()
        sync.send(tree.with_files({"first.gd": script(10)}))
        with bench.timed("A followed folder sends an edit", bench.game_size):
            sync.send(tree.with_files({"first.gd": script(10), "second.gd": script(11)}))
        undone = bench.get(f"/api/v1/projects/{sync.project}/history/").json()["results"][1]["id"]
        bench.post(f"/api/v1/projects/{sync.project}/revert/", json={"revision": undone})
        with bench.timed("It reads what waits for it", "The same"):
            offer = sync.offer()
        if [file["path"] for file in offer["files"]] != ["first.gd"]:
            raise RuntimeError("The folder was not offered the revert.")


def browsing(bench: Bench) -> None:
    count, lines = bench.times(200), bench.times(500)
    files = {f"crowded/{n}.txt": b"%d" % n for n in range(count)}
    bench.commit(files | {"long.gd": script(lines)})
    with bench.timed("Browse a folder", f"{count} files in it"):
        bench.get(f"/projects/{bench.project}/files/", path="crowded")
    with bench.timed("Show a script", f"{lines} lines"):
        bench.get(f"/projects/{bench.project}/files/", path="long.gd")


def history(bench: Bench) -> None:
    count = bench.times(200)
    oldest, *_ = bench.commit(
        {"first.txt": b"First"}, *({"notes.txt": b"%d" % n} for n in range(count - 1))
    )
    with bench.timed("History, its last page", f"{count} revisions"):
        bench.get(f"/projects/{bench.project}/history/", page=max(1, count // 30))
    with bench.timed("Revert the oldest", "The same"):
        bench.post(f"/api/v1/projects/{bench.project}/revert/", json={"revision": oldest})


def previews(bench: Bench) -> None:
    project = bench.browser_project
    with bench.timed("Build a preview", f"{bench.times(FILES)} files"):
        preview = bench.post(f"/api/v1/projects/{project}/preview/", json={})["id"]
        bench.until(f"/api/v1/previews/{preview}/", "build", "ready")
    with bench.timed("Download its bundle", "The same"):
        bench.get(f"/api/v1/previews/{preview}/download/")


def mcp(bench: Bench) -> None:
    size = f"{bench.times(FILES)} files"
    bench.tool("list_tasks")
    with bench.timed("MCP `list_tasks`", size):
        bench.tool("list_tasks")
    with bench.timed("MCP `verify` of an edit, to `build`", "The same"):
        bench.tool(
            "verify", only=["lint", "build"], files={"src/added.js": "export const added = 1;\n"}
        )


FEATURES = [importing, cloning, large_files, snapshots, following, browsing, history, previews, mcp]
