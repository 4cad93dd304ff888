"""Hunting, judging and playing live, through each interface that offers them."""

from benchmarks.features.bench import FILES, Bench
from core.verdict import Finding
from tests.git_host import git

PLAYTEST = "playtests/starter-score.yaml"


def hunting(bench: Bench) -> None:
    project, seconds = bench.browser_project, bench.times(60)
    with bench.timed("A hunt, API", f"{seconds} game-seconds"):
        hunt = bench.post(f"/api/v1/projects/{project}/hunts/", json={"seconds": seconds})["id"]
        bench.until(f"/api/v1/hunts/{hunt}/", "status", "done")
    with bench.timed("Where it has been, API", f"{bench.times(FILES)} files"):
        bench.get(f"/api/v1/projects/{project}/coverage/")


def bugs(bench: Bench) -> None:
    from services.bugs.records import record_findings
    from services.projects.history import locked_project

    count = bench.times(20)
    found = [
        Finding(check="autoplay", severity="error", file=f"{n}.js", line=1, message="It is null.")
        for n in range(count)
    ]
    with locked_project(bench.browser_project) as project:
        record_findings(project, project.head, found)
    with bench.timed("Bugs and their map, portal", f"{count} bugs"):
        bench.get(f"/projects/{project.id}/bugs/")
    with bench.timed("Bugs, API", "The same"):
        bench.get(f"/api/v1/projects/{project.id}/bugs/", limit=200)


def playing(bench: Bench) -> None:
    count = bench.times(10)
    bench.tool("game", steps="[{press: Space}]", mark="start")
    with bench.timed("MCP `game`", f"{count} steps"):
        bench.tool("game", steps=f"[{'{hold: ArrowUp, frames: 10}, ' * count}]", mark="far")
    bench.tool("game", steps="[{wait: 1}]")
    with bench.timed("Go back to their end", "The same"):
        bench.tool("game", back_to="far")


def history_of_a_folder(bench: Bench) -> None:
    game, count = bench.new_browser_game("judged"), bench.times(8)
    git(game, "init")
    git(game, "add", ".")
    for number in range(count + 1):
        if number == count // 3:
            hud = game / "src/hud.js"
            hud.write_text(hud.read_text().replace("Gems", "Gams"))
        git(game, "commit", "--all", "--allow-empty", "--message", "Change")
    good = f"HEAD~{count}"
    bench.command("`bisect`", f"{count} commits", "bisect", game, game / PLAYTEST, "--good", good)
    (game / "src/main.js").write_text(f"{(game / 'src/main.js').read_text()}window.more = 1;\n")
    size = f"{bench.times(FILES)} files"
    bench.command("`verify --base`", size, "verify", game, "--base", "HEAD")


def hunting_a_folder(bench: Bench) -> None:
    game, seconds = bench.new_browser_game("hunted"), bench.times(60)
    bench.command("`hunt`", f"{seconds} game-seconds", "hunt", game, "--seconds", seconds)


SERVED = [hunting, bugs, playing]
COMMANDS = [hunting_a_folder, history_of_a_folder]
