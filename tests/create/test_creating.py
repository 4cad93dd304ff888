import pytest

from sandbox.config import ProjectConfig
from sandbox.gate.report import Report
from services.create.starting import start_project
from services.tasks import briefs, requests
from tests.cast import APPROVE
from tests.create.games import BRIEF, DESIGN, GODOT, IDEA, MAKE_ASSETS, SHOWS, WEB
from tests.scripted_model import call, say

FINISH = call("finish", summary="Ring Walk.")


def results(task, name):
    return [one.data["text"] for one in task.events.filter(kind="tool_result", data__name=name)]


@pytest.mark.parametrize("game", [WEB, GODOT], ids=lambda game: game.engine)
def test_one_sentence_becomes_an_applied_game(game, maintainer, providers, model, work):
    providers.use(image="openai", music="minimax")
    project = start_project(maintainer, "Ring Walk", game.engine)
    model.script(
        say(BRIEF), game.plan(), MAKE_ASSETS, game.editing + call("verify"), FINISH, APPROVE
    )
    task = work(requests.create_task(maintainer, project.id, "create", IDEA, "auto"))
    assert task.state == "awaiting_brief", task.reason
    task = work(briefs.confirm(maintainer, task.id, 1))
    assert task.state == "applied", task.reason

    assert "Gate: passed" in results(task, "verify")[0]
    assert {item.key for item in Report.model_validate(task.gate).items} == {
        *SHOWS,
        *("art", "music", "asset:ring", "animation", "speed", "durations"),
    }
    made = task.project.tree_at(task.project.head)
    assert made.text("GDD.md").strip() == DESIGN
    assert {path for path in made.files if path.startswith("playtests/")} == set(SHOWS.values())
    assert ProjectConfig.of(made).gate.shows == SHOWS
