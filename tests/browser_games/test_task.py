import pytest

from tests.godot.edits import written
from tests.scripted_model import ScriptedModel, call
from tests.server import Install
from tests.trees import contents, read_folder, write_folder

pytestmark = pytest.mark.usefixtures("real_programs")

PLAYTEST = "playtests/catch.yaml"


def test_a_behaviour_fault_is_fixed_red_then_green(game, tmp_path):
    wrong, right = "x - direction", "x + direction"
    faulty = written(game, {"src/basket.js": (right, wrong), PLAYTEST: None})
    folder = write_folder(tmp_path / "game", contents(faulty))
    playtests = {PLAYTEST: game.text(PLAYTEST)}
    with ScriptedModel() as model:
        model.script(
            call("propose_plan", summary="Swap.", files=["src/basket.js"], playtests=playtests),
            call("edit", path="src/basket.js", old=wrong, new=right)
            + call("finish", summary="Done."),
            call("submit_review", approve=True, findings=[]),
        )
        done = Install(tmp_path, model.environment).command(
            "run", folder, "Left goes right", "--auto"
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "passed, and proven" in done.stdout
    assert read_folder(folder) == contents(game)
