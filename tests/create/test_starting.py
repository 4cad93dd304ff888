import pytest

from core.config import ProjectConfig, with_settings
from core.judge.gate.evidence import is_input, shows_a_control, without_control
from core.play.playtest import parse
from services.create import preflight
from services.create.new_games import start_project
from services.projects.models import Project
from services.tasks import requests
from services.tasks.lifecycle import locked
from services.tasks.review import briefs
from services.tasks.review.demands import demands_of
from tests.media_providers import MediaProviders, failure
from tests.scripted_model import say
from tests.server import Install
from tests.trees import read_folder


@pytest.mark.parametrize(
    ("body", "file"),
    [
        ({"engine": "godot"}, "project.godot"),
        ({"engine": "web"}, "src/main.js"),
        ({"engine": "web", "starter": "three"}, "package.json"),
        ({"engine": "neoforge"}, "build.gradle"),
    ],
)
def test_the_api_makes_a_project_from_a_starter(maintainer, api, body, file):
    made = api(maintainer).send("projects/", {"name": '星 "Run" \\'} | body)
    assert (made.status_code, made.json()["engine"]) == (201, body["engine"])
    project = Project.objects.get(id=made.json()["id"])
    assert file in project.tree_at(project.head)


@pytest.mark.usefixtures("real_programs")
def test_new_leaves_a_persons_files_alone(tmp_path):
    def new(engine):
        return Install(tmp_path).command("new", "my game", "--engine", engine)

    folder = tmp_path / "my game"
    folder.mkdir()
    (folder / "notes.txt").write_text("Mine.")
    assert new("godot").returncode == 0
    assert 'config/name="my game"' in (folder / "project.godot").read_text()
    (folder / "main.gd").write_text("Mine too.")
    before = read_folder(folder)
    for engine, cause in [("godot", "main.gd"), ("web", "project.godot"), ("unity", "Choose from")]:
        refused = new(engine)
        assert (refused.returncode, cause in refused.stderr) == (2, True), refused.stderr
    assert read_folder(folder) == before
    assert before["notes.txt"] == b"Mine."


@pytest.mark.usefixtures("real_programs")
def test_with_no_working_image_route_nothing_is_spent_until_the_art_is_chosen(
    maintainer, model, work, monkeypatch
):
    project = start_project(maintainer, "Game", "web")
    task = work(requests.create_task(maintainer, project.id, "create", "A game."))
    assert (task.state, "No image route is set" in task.reason) == ("blocked", True)
    with MediaProviders() as providers:
        for name, value in providers.environment(image="openai").items():
            monkeypatch.setenv(name, value)
        providers.script(failure(401, "Wrong key."))
        task = work(requests.resume(maintainer, task.id))
    assert (task.state, "HTTP 401. Wrong key." in task.reason) == ("blocked", True)
    task = work(preflight.choose_art(maintainer, task.id, "imported"))
    assert "No art has been imported" in task.reason
    assert not model.requests
    model.script(say("1. It is a game."))
    assert work(preflight.choose_art(maintainer, task.id, "code")).state == "awaiting_brief"


def test_a_brief_adds_assets_and_takes_away_only_what_it_may(maintainer):
    project = start_project(maintainer, "Game", "web")
    task = requests.create_task(maintainer, project.id, "create", "A toy.", art="code")
    text = "1. Play.\n**Assets:** `Hero` (animation), pop (SFX)\n- Not in this game: Lose, controls"
    with locked(task.id) as task:
        briefs.propose(task, text)
    demands = demands_of(task)
    assert demands.behaviours == ["start", "controls", "score", "restart"]
    assert demands.terms.assets == {"hero": "animation", "pop": "effect"}


@pytest.mark.parametrize(
    "written",
    [b"\xef\xbb\xbf# Ours\r\nfps: 60\r\nhidden:\r\n  - keys/\r\n", b"{fps: 60, hidden: [keys/]}"],
)
def test_the_host_keeps_the_other_settings(written):
    changed = with_settings(written, {"fps": 30, "gate": {"music": True}})
    config = ProjectConfig.parse(changed)
    assert (config.fps, config.gate.music, config.hidden) == (30, True, ("keys/",))
    assert changed.startswith(b"\xef\xbb\xbf# Ours\r\n") == (b"Ours" in written)


@pytest.mark.parametrize(
    ("steps", "left", "shows"),
    [
        ("press: Space, remember: {x: x}, hold: Right", ["Space"], True),
        ("expect: a, press: Space, hold: Right", ["Space"], True),
        ("press: Space, press: Space, press: Space", ["Space"], True),
        ("remember: {x: x}, hold: Right", [], True),
        ("expect: a, press: Space", [], False),
    ],
)
def test_the_input_that_starts_the_game_is_left_in(steps, left, shows):
    lines = "".join(f"\n- {step}" for step in f"{steps}, expect: b".split(", "))
    playtest = parse(f"steps:{lines}", "playtests/controls.yaml")
    kept = filter(is_input, without_control(playtest).steps)
    assert [getattr(step, step.verb)[0] for step in kept] == left
    assert shows_a_control(playtest) == shows


@pytest.mark.usefixtures("real_programs")
@pytest.mark.slow
def test_new_with_an_idea_starts_a_create_task(tmp_path, model):
    install = Install(tmp_path, model.environment)
    asked = install.command("new", "game", "A firefly dodges bats.", "--engine", "web")
    assert (asked.returncode, "--art code" in asked.stdout) == (1, True), asked
    model.script(say("1. The firefly flies."))
    briefed = install.command("run", "game", "--art", "code")
    assert "The firefly flies." in briefed.stdout, briefed
    assert "waiting for a decision on its brief" in briefed.stdout
