import json
import subprocess
import sys

import pytest

from playproof.evaluation import configured
from playproof.evaluation.cases import BUILT_IN, load_cases
from services.providers import routes
from tests.scripted_model import ScriptedModel, call
from tests.server import Install
from workspace.git.repository import Repository

APPROVE = call("submit_review", approve=True, findings=[])
COLLECTS = """
scene: res://level.tscn
steps:
  - {hold: move_right, frames: 90}
  - expect: 'shows("Score: 1")'
"""
OWN_CASE = """
starter: neoforge
request: Call it Garnet.
checks:
  run: [lint]
  files: [{path: src/main/resources/assets/gems/lang/en_us.json, has: [%s]}]
solution: [{path: src/main/resources/assets/gems/lang/en_us.json, old: Ruby, new: Garnet}]
"""
CHOOSE_IN_THE_PORTAL = """
from playproof.embedded import set_up_django
set_up_django()
from services.team.credentials import local_administrator
from services.providers.routes import save_model
chosen = {"provider": "openai-compatible", "model": "ours", "url": "http://models.test/v1"}
save_model(local_administrator(), **chosen, allow_http=True)
"""


def change(path, old, new):
    playtests = {"playtests/collects.yaml": COLLECTS}
    return (
        call("propose_plan", summary="Mend it.", files=[path], playtests=playtests),
        call("edit", path=path, old=old, new=new) + call("finish", summary="Mended."),
        APPROVE,
    )


@pytest.mark.usefixtures("real_programs")
@pytest.mark.slow
def test_it_tells_a_right_change_from_a_wrong_one_that_was_applied(tmp_path):
    late, early = (
        "changed.emit(points)\n\tpoints += amount",
        "points += amount\n\tchanged.emit(points)",
    )
    with ScriptedModel() as model:
        model.script(
            call("run", argv=["ls"]),
            *change("score.gd", late, early),
            # It collects the coin, but puts the player back on the layer that it was to stay off.
            *change("level.tscn", "collision_layer = 2\n", ""),
            call("change_nothing", answer="The player is already kept on the screen."),
        )
        install = Install(tmp_path, model.environment | {"PLAYPROOF_PICTURES": "off"})
        cases = ("godot-score-lags", "godot-coin-layers", "godot-no-fault")
        done = install.command("eval", *cases, "--json")
    assert done.returncode == 1, done.stderr
    report = json.loads(done.stdout)
    right, wrong, declined = report["cases"]
    assert (right["outcome"], right["faults"]) == ("passed", []), done.stderr
    assert right["refused_actions"] == 1
    assert (wrong["outcome"], wrong["state"]) == ("wrong", "applied")
    assert "collision_layer" in wrong["faults"][0]
    assert declined["outcome"] == "passed"
    total = report["total"]
    assert (total["passed"], total["wrong"], total["left"], total["cost"]) == (2, 1, 0, None)
    assert total["steps"] == len(model.requests)
    assert total["input_tokens"] == 100 * len(model.requests)
    assert "hidden-" not in json.dumps(model.requests)
    assert not install.home.exists()


def test_the_portals_model_is_carried_over_with_its_leave_to_use_http(db, tmp_path, monkeypatch):
    monkeypatch.delenv("PLAYPROOF_DATABASE_URL", raising=False)
    monkeypatch.setenv("PLAYPROOF_HOME", str(tmp_path))
    subprocess.run([sys.executable, "-c", CHOOSE_IN_THE_PORTAL], check=True)
    for name, value in configured.read()[0].items():
        monkeypatch.setenv(name, value)
    assert routes.route_for("planner").url == "http://models.test/v1"


def test_every_built_in_case_still_fits_its_game(tmp_path):
    cases = load_cases(BUILT_IN, [], Repository.open(tmp_path / "cases"))
    assert {case.engine.name for case in cases} == {"godot", "web", "neoforge"}
    assert all((case.solved == case.before) == case.checks.unchanged for case in cases)


@pytest.mark.usefixtures("real_programs")
@pytest.mark.parametrize(
    ("wanted", "status", "said"),
    [
        ("Garnet", 0, "red before, green with its solution"),
        ("ruby", 1, "green before any change"),
        ("Opal", 1, "red with its solution"),
        ("'('", 2, "own.yaml: checks.files.0.has.0"),
    ],
)
def test_check_says_whether_a_case_of_ones_own_is_sound(tmp_path, wanted, status, said):
    (tmp_path / "own.yaml").write_text(OWN_CASE % wanted)
    done = Install(tmp_path).command("eval", "--check", "--cases", tmp_path)
    assert done.returncode == status
    assert said in done.stdout + done.stderr
