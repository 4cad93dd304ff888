import io

import pytest

from core.config import ProjectConfig
from core.judge.gate.report import Report
from services.assets.library import import_files
from services.create.new_games import change_frame_rate, start_project
from services.tasks import rebase, requests
from services.tasks.lifecycle import locked
from services.tasks.review import briefs, candidates, plans
from services.tasks.review.footage import footage_of
from tests.agent.support import seen, words
from tests.cast import APPROVE, commit
from tests.create.gallery import sheet
from tests.create.games import (
    BRIEF,
    DESIGN,
    GODOT,
    IDEA,
    MAKE_ASSETS,
    MAKE_THEME,
    RING,
    SHOWS,
    WALK,
    WEB,
)
from tests.scripted_model import call, say

pytestmark = pytest.mark.usefixtures("real_programs")

FINISH = call("finish", summary="Ring Walk.")


def results(task, name):
    return [one.data["text"] for one in task.events.filter(kind="tool_result", data__name=name)]


@pytest.fixture
def create(maintainer, providers, model, work):
    """With auto approval, and a person who only confirms the brief."""

    def create(game, *replies, imports=()):
        providers.use(image="openai", music="minimax")
        project = start_project(maintainer, "Ring Walk", game.engine)
        for name in imports:
            import_files(maintainer, project.id, [(f"{name}.png", io.BytesIO(sheet(name)))])
        model.script(say(BRIEF), *replies)
        art = "imported" if imports else ""
        task = work(requests.create_task(maintainer, project.id, "create", IDEA, "auto", art=art))
        assert task.state == "awaiting_brief", task.reason
        return work(briefs.confirm(maintainer, task.id, 1))

    return create


def created(create, game):
    task = create(game, game.plan(), MAKE_ASSETS, game.editing + call("verify"), FINISH, APPROVE)
    assert task.state == "applied", task.reason
    starter = task.candidate.base_verification.verdict
    assert (starter.status, starter.findings, len(starter.cases)) == ("passed", [], 2)
    assert "Gate: passed" in results(task, "verify")[0]
    assert {item.key for item in Report.model_validate(task.gate).items} == {
        *SHOWS,
        *("art", "music", "asset:ring", "animation", "speed", "durations"),
    }
    made = task.project.tree_at(task.project.head)
    assert made.text("GDD.md").strip() == DESIGN
    assert {path for path in made.files if path.startswith("playtests/")} == set(SHOWS.values())
    assert ProjectConfig.of(made).gate.shows == SHOWS
    return task.project


@pytest.mark.slow
def test_a_game_is_made_from_imported_art_and_reviewed_by_its_screenshots(create, model, settings):
    settings.PICTURES = True
    shots = "".join(f"screenshot: {name}, " for name in "abcdefgh")
    rings = """'text("#score").includes("Rings")'"""
    playtests = WEB.playtests | {
        SHOWS["lose"]: WEB.playtests[SHOWS["lose"]] + "  - screenshot: again\n",
        "playtests/title.yaml": f"steps: [{{repeat: 2, steps: [wait: 1]}}, {shots}expect: {rings}]",
    }
    plan = WEB.plan(animation="reused", files=["**"], playtests=playtests)
    task = create(WEB, plan, MAKE_THEME + WEB.editing + FINISH, APPROVE, imports=["ring", "walk"])
    assert task.state == "applied", task.reason
    assert f"{WALK} (64×16" in model.requests[1]["messages"][0]["content"]
    found = {item.key: item.detail for item in Report.model_validate(task.gate).items}
    assert f"{RING} (imported" in found["asset:ring"] and "(imported" in found["art"]
    assert f"{WALK} went through 2 frames" in found["animation"]

    captions = words(model).partition("# Screenshots, in order\n")[2].strip().splitlines()
    assert [line.rpartition(": ")[2] for line in captions] == ["again", *"bcdefgh"]
    assert len(seen(model)) == 8
    assert {take.side for filmed in footage_of(task.candidate) for take in filmed.takes} == {
        "after"
    }


def test_one_sentence_becomes_a_godot_game(create, model):
    created(create, GODOT)
    briefing = model.requests[0]["messages"][0]["content"]
    assert "restart (it restarts), music." in briefing and "pickup, confirm" in briefing
    hosts = words(model).partition("by the host, not by the implementer")[2].partition("# Diff")[0]
    assert "playproof.yaml" in hosts and "player.gd" not in hosts
    review = str(model.requests[-1]["messages"]).partition("# Diff")[2]
    assert "Deleted: playtests/starter-score.yaml" in review and "player.gd" in review
    assert "ring.png.import" not in review and "b/playtests/walk.yaml" not in review


@pytest.mark.slow
def test_one_sentence_becomes_a_browser_game_whose_follow_ups_pass_the_same_gate(
    create, maintainer, model, work
):
    project = created(create, WEB)

    fake = call("write", path=RING.replace("ring", "boss"), content="A placeholder.")
    undraw = call("edit", path="src/main.js", old="context.drawImage(ring, 448, 40);", new="")
    plan = call("propose_plan", summary="Tidy.", files=["src/main.js", "assets/**"])
    model.script(plan, undraw + fake + FINISH, *[FINISH] * candidates.MAX_REPAIRS)
    task = work(requests.create_task(maintainer, project.id, "fix", "Tidy up.", "auto"))
    assert task.state == "blocked"
    assert f"The gate refused it. {RING} was not drawn" in task.reason
    assert "boss.png is not in the host's record" in task.reason

    model.script(plan, FINISH, APPROVE)
    task = work(change_frame_rate(maintainer, project.id, 30))
    task = work(plans.approve(maintainer, task.id, 1))
    assert "fit 30 FPS: passed" in "".join(Report.model_validate(task.gate).lines())
    project = work(candidates.accept(maintainer, task.id, 1)).project
    config = ProjectConfig.of(project.tree_at(project.head))
    assert (config.fps, config.gate.shows) == (30, SHOWS)


def test_no_agent_can_weaken_the_gate(create, maintainer, model, work):
    lose = WEB.playtests[SHOWS["lose"]]

    def amended(old, new):
        playtests = {SHOWS["lose"]: lose.replace(old, new)}
        return call("amend_plan", summary="It is too hard.", playtests=playtests)

    task = create(
        WEB,
        WEB.plan(shows={name: SHOWS[name] for name in ("start", "controls", "score")}),
        WEB.plan(),
        amended("within: 120", "within: 110"),
        amended('game.state === "lost"', "true"),
    )
    assert "has to name a playtest for: lose, restart" in results(task, "propose_plan")[0]
    assert (task.state, task.approved_plan.number, task.plan.number) == ("awaiting_plan", 2, 3)

    commit(task.project, {"playproof.yaml": "fps: 120\n"})
    with locked(task.id) as task:
        rebase.hand_conflict_back(task)
    config = ProjectConfig.of(task.working_tree)
    assert (config.fps, config.gate.shows) == (120, SHOWS)

    model.script(call("write", path="playproof.yaml", content="fps: 60"))
    assert work(plans.refuse(maintainer, task.id, 3, "No.")).state == "rejected"
