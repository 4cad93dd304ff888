"""Stores what a release leaves behind: `python -m tests.upgrade.make_stored VERSION PROGRAM`.

PROGRAM is that release's `playproof`. The keys in the stored home protect nothing else.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.scripted_model import ScriptedModel, call, held, say
from tests.server import Server
from tests.trees import read_folder, zipped

GAME = Path(__file__).parents[1] / "games" / "coin_dash"
JUMPS = """\
steps:
  - click: Start
  - expect: 'node("Player").is_on_floor()'
    within: 120
  - remember: {y0: 'node("Player").position.y'}
  - hold: jump
    frames: 10
  - expect: 'node("Player").position.y < y0 - 20'
  - screenshot: in the air
"""
ROUTES = [
    "projects/1/",
    "projects/1/policy/",
    "verifications/1/",
    *(f"tasks/{number}/{part}" for number in (1, 2) for part in ("", "events/", "diff/")),
]


def leave_tasks_waiting(server, model):
    def post(route, **body):
        server.client.post(f"/api/v1/{route}", json=body).raise_for_status()

    files = read_folder(GAME)
    files["player.gd"] = files["player.gd"].replace(b"-400.0", b"400.0")
    archive = {"archive": ("game.zip", zipped(files))}
    server.client.post("/api/v1/projects/", data={"name": "金币"}, files=archive)
    server.client.patch("/api/v1/projects/1/policy/", json={"most_jobs": 3}).raise_for_status()

    playtests = {"playtests/jump.yaml": JUMPS}
    model.script(
        call("propose_plan", summary="Jump up.", files=["player.gd"], playtests=playtests),
        call("edit", path="player.gd", old="= 400.0", new="= -400.0"),
        call("finish", summary="The jump goes up."),
        call("submit_review", approve=True, findings=[]),
        call("propose_plan", summary="Add notes.", files=["NOTES.md"], unproven="Only text."),
        asked := held(say("Never said.")),
    )
    post("tasks/", project=1, kind="fix", request="The player cannot jump.")
    server.task_in(1, "awaiting_plan")
    post("tasks/1/plan/1/approve/")
    server.task_in(1, "awaiting_acceptance")
    post("tasks/", project=1, kind="fix", request="The notes are missing.")
    server.task_in(2, "awaiting_plan")
    post("tasks/", project=1, kind="ask", request="How high is a jump?")
    asked.wait_until_asked()


def main(version, program):
    stored = Path(__file__).parent / version
    stored.mkdir()
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model:
        with Server(folder, model.environment, [program]) as server:
            leave_tasks_waiting(server, model)
            shown = {
                route: server.client.get(f"/api/v1/{route}").raise_for_status().json()
                for route in ROUTES
            }
        server.command("backup", stored / "backup.zip").check_returncode()
        for cache in server.home.glob("projects/*/cache"):
            shutil.rmtree(cache)
        shutil.make_archive(str(stored / "home"), "zip", server.home)
    (stored / "api.json").write_text(json.dumps(shown).replace(server.url, "") + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
