"""Running, watching and reviewing tasks."""

from benchmarks.features.bench import Bench
from benchmarks.games import script
from workers.llm.replay import Answer


def _ask(bench: Bench, *calls: tuple[str, dict]) -> int:
    bench.script.extend(Answer("I will look at `this`.", [call]) for call in calls)
    wanted = {"project": bench.project, "kind": "ask", "request": "Where does the player move?"}
    task = bench.post("/api/v1/tasks/", json=wanted | {"budget": {"steps": 10_000}})["id"]
    bench.until(f"/api/v1/tasks/{task}/", "state", "answered")
    return task


def _in_review(bench: Bench, before: dict[str, bytes]) -> int:
    """A task that waits for acceptance, having made each product by `delta` a quotient."""
    from django.db import transaction

    from services.tasks.changes import propose_change
    from services.tasks.lifecycle import locked, move

    bench.commit(before)
    after = {path: content.replace(b"delta * ", b"delta / ") for path, content in before.items()}
    with transaction.atomic():
        with locked(propose_change(bench.user, bench.project, "Slow down", after).id) as task:
            move(task, "awaiting_acceptance")
        return task.id


def searching(bench: Bench) -> None:
    size, _ = bench.game_size, bench.project
    with bench.timed("A first question, which indexes the game", size):
        _ask(bench)
    with bench.timed("A question with three searches", "The same"):
        _ask(bench, *(("search", {"query": one}) for one in ("health", "no such text", "Player")))


def timeline(bench: Bench) -> None:
    steps = bench.times(40)
    bench.commit({f"read/{n}.gd": script(20, n) for n in range(steps)})
    _ask(bench)
    with bench.timed("Run a task", f"{steps} steps"):
        task = _ask(bench, *(("read", {"path": f"read/{n}.gd"}) for n in range(steps)))
    with bench.timed("Its page", "The same"):
        bench.get(f"/tasks/{task}/")
    with bench.timed("All its events", "The same"):
        following = f"/api/v1/tasks/{task}/events/"
        while following:
            following = bench.get(following.removeprefix(bench.server.url)).json()["next"]
    with bench.timed("Delete it", "The same"):
        bench.server.client.delete(f"/api/v1/tasks/{task}/").raise_for_status()


def diffs(bench: Bench) -> None:
    files, lines = bench.times(20), bench.times(2000)
    many = _in_review(bench, {f"many/{n}.gd": script(100, n) for n in range(files)})
    with bench.timed("Diff of many files, portal", f"{files} files"):
        bench.get(f"/tasks/{many}/diff/")
    with bench.timed("The same, API", "The same"):
        bench.get(f"/api/v1/tasks/{many}/diff/")
    large = _in_review(bench, {"large.gd": script(lines)})
    with bench.timed("Diff of one file, portal", f"{lines:,} lines"):
        bench.get(f"/tasks/{large}/diff/", file="large.gd")
    with bench.timed("The same, API", "The same"):
        bench.get(f"/api/v1/tasks/{large}/diff/")
    comments = [{"path": "large.gd", "line": n + 1, "text": "Why?"} for n in range(bench.times(10))]
    with bench.timed("Comment on its lines", f"{len(comments)} comments"):
        bench.post(
            f"/api/v1/tasks/{large}/candidate/1/request-changes/", json={"comments": comments}
        )


def scenes(bench: Bench) -> None:
    nodes = bench.times(500)
    node = b'[node name="Part%d" type="Label" parent="."]\ntext = "delta * 2"\n\n'
    scene = b'[gd_scene format=3]\n\n[node name="Level" type="Node2D"]\n\n'
    scene += b"".join(node % n for n in range(nodes))
    task = _in_review(bench, {"crowded.tscn": scene})
    with bench.timed("Diff of a scene", f"{nodes} nodes"):
        bench.get(f"/tasks/{task}/diff/")


def landing(bench: Bench) -> None:
    from services.tasks.changes import propose_change

    count, project = bench.times(50), bench.browser_project
    files = {f"added/{n}.js": b"export function added() { return %d; }\n" % n for n in range(count)}
    task = propose_change(bench.user, project, "Add modules", files).id
    bench.until(f"/api/v1/tasks/{task}/", "state", "awaiting_acceptance")
    with bench.timed("A task's page, with its verdict", f"{count} files changed"):
        bench.get(f"/tasks/{task}/")
    with bench.timed("Accept and apply it", "The same"):
        bench.post(f"/api/v1/tasks/{task}/candidate/1/accept/", json={})
        bench.until(f"/api/v1/tasks/{task}/", "state", "applied")


def board(bench: Bench) -> None:
    with bench.timed("The queue's board", f"{bench.crowd} tasks"):
        bench.get("/queue/")


FEATURES = [searching, timeline, diffs, scenes, landing, board]
