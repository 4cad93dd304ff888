import json
import re
import signal

import pytest

from tests.commands.steps import (
    APPROVE,
    EDIT,
    FAULTY_FILE,
    FIX,
    MENDED,
    PLAN,
    REQUEST,
    RIGHT,
    WRONG,
    Terminal,
)
from tests.media_providers import mp3
from tests.scripted_model import call, held, say
from tests.server import Install
from tests.trees import read_folder

pytestmark = pytest.mark.usefixtures("real_programs")


def test_a_person_decides_on_a_terminal_and_their_own_edits_stay(server, model, game):
    script = game / FAULTY_FILE
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    model.script(first := held(PLAN), *FIX)
    with Terminal(server, "run", game, REQUEST) as terminal:
        first.wait_until_asked()
        terminal.type("y")  # Before there is a plan to say yes to.
        first.release()
        terminal.decide("Approve this plan?", "f")
        terminal.type("Touch nothing else")
        terminal.decide("Approve this plan?", "y")
        terminal.expect(RIGHT)
        terminal.expect("Accept this change?")
        (game / "notes.txt").write_text("Mine")
        terminal.decide("", "y")
        terminal.expect("verifying again")
        assert terminal.wait() == 0
    assert "Touch nothing else" in str(model.requests[1])
    mended = MENDED[FAULTY_FILE].replace(b"\n", b"\r\n")
    assert read_folder(game) == MENDED | {FAULTY_FILE: mended, "notes.txt": b"Mine"}


def test_an_edit_to_the_same_line_is_never_overwritten(server, model, game):
    model.script(PLAN, EDIT, review := held(APPROVE))
    run = server.spawn("run", game, REQUEST, "--auto")
    review.wait_until_asked()
    script = game / FAULTY_FILE
    script.write_text(script.read_text().replace(WRONG, "Score.add(2)"))
    mine = read_folder(game)
    review.release()
    assert run.wait() == 1
    assert f"these conflict: {FAULTY_FILE}" in run.log
    assert read_folder(game) == mine


def test_without_a_terminal_it_waits_and_is_collected_later(server, model, game):
    model.script(*FIX)
    before = read_folder(game)
    waiting = server.command("run", game, REQUEST)
    assert waiting.returncode == 1
    task = re.search(r"Decide in a terminal: playproof run '.*' --task (\d+)", waiting.stdout)[1]
    server.client.post(f"/api/v1/tasks/{task}/plan/1/approve/").raise_for_status()
    server.task_in(task, "awaiting_acceptance")
    server.client.post(f"/api/v1/tasks/{task}/candidate/1/accept/").raise_for_status()
    server.task_in(task, "accepted")
    assert read_folder(game) == before

    other = game.with_name("other")
    other.mkdir()
    (other / "project.godot").write_bytes(before["project.godot"])
    elsewhere = server.command("run", other, "--task", task)
    assert elsewhere.returncode == 2
    assert "another folder" in elsewhere.stderr

    moved = game.rename(game.with_name("moved"))
    assert server.command("run", moved, "--task", task).returncode == 0
    assert read_folder(moved) == MENDED
    server.task_in(task, "applied")


def test_a_kill_between_writing_and_confirming_is_recovered(server, model, game):
    model.script(PLAN, EDIT, review := held(APPROVE))
    run = server.spawn("run", game, REQUEST, "--auto")
    review.wait_until_asked()
    task = run.expect(r"Task (\d+)")[1]
    run.kill()
    review.release()
    server.task_in(task, "accepted")
    (game / FAULTY_FILE).write_bytes(MENDED[FAULTY_FILE])
    assert server.command("run", game).returncode == 0
    server.task_in(task, "applied")


def test_ctrl_c_stops_the_task_and_a_note_continues_it(server, model, game):
    model.script(thinking := held(say("Never said.")), say("In score.gd."))
    run = server.spawn("run", game, "Where is the score?", "--kind", "ask")
    thinking.wait_until_asked()
    task = run.expect(r"Task (\d+)")[1]
    run.popen.send_signal(signal.SIGINT)
    assert run.wait() == 1
    server.task_in(task, "cancelled")
    done = server.command("run", game, "Name the file", "--task", task)
    assert done.returncode == 0
    assert done.stdout.endswith("In score.gd.\n")
    assert "Name the file" in str(model.requests[-1])


def test_goals_and_logs_reach_the_model_and_secrets_do_not_leave(server, model, game, tmp_path):
    (game / ".env").write_text("KEY=hunter2")
    (log := tmp_path / "godot.log").write_text("SCRIPT ERROR: no coins", "utf-8-sig")
    model.script(say("One."), call("read", path="new.txt"), say("Two."))
    remote = Install(tmp_path, {"PLAYPROOF_URL": server.url, "PLAYPROOF_TOKEN": server.token})
    asking = ("run", game, "Why?", "--kind", "ask")
    (dump := tmp_path / "crash.dmp").write_bytes(b"MDMP\0\xff")
    first = remote.command(*asking, "--goal", "Score rises", "--attach", log, "--attach", dump)
    assert first.returncode == 0, first.stderr
    assert "Score rises" in str(model.requests[0])
    assert "SCRIPT ERROR: no coins" in str(model.requests[0])
    assert "[6 bytes, binary]" in str(model.requests[0])

    (game / "new.txt").write_text("Added since")
    second = remote.command(*asking)
    assert "Added since" in str(model.requests[-1])
    assert "Sending 1 file" in second.stdout
    numbers = [re.search(r"Task (\d+)", done.stdout)[1] for done in (first, second)]
    (project,) = {server.task_in(number, "answered")["project"] for number in numbers}
    archive = server.client.get(f"/api/v1/projects/{project}/archive/").content
    assert b"coin.gd" in archive
    assert b".env" not in archive
    assert b"new.txt" in archive

    # The project came from this folder, so what is accepted there comes back to it.
    sound = {"files": ("beep.mp3", mp3())}
    [asset] = server.client.post(f"/api/v1/projects/{project}/assets/", files=sound).json()[
        "assets"
    ]
    placements = {"placements": [{"asset": asset["id"]}]}
    (game / FAULTY_FILE).write_bytes(MENDED[FAULTY_FILE])
    model.script(say("Three."), say("Four."))
    assert remote.command(*asking).returncode == 0
    task = server.client.post(f"/api/v1/projects/{project}/assets/place/", json=placements).json()
    server.task_in(task["id"], "awaiting_acceptance")
    server.client.post(f"/api/v1/tasks/{task['id']}/candidate/1/accept/").raise_for_status()
    server.task_in(task["id"], "applied")
    assert "Put 1 asset in the game" in remote.command(*asking).stdout
    assert not (game / asset["path"]).exists()
    collecting = remote.command("run", game)
    assert collecting.returncode == 0, collecting.stdout + collecting.stderr
    assert (game / asset["path"]).read_bytes() == mp3()
    assert "Accepted in the portal" not in remote.command("run", game).stdout


def test_a_model_cannot_steer_the_terminal(server, model, game):
    text = "\x1b]52;c;aGk=\x07 \x9b2J \rover [red]markup[/red] [/none] :smile: \u202e"
    model.script(
        say(text) + call("read", path=text), call("propose_plan", summary=text, files=["a.gd"])
    )
    with Terminal(server, "run", game, REQUEST) as terminal:
        terminal.decide("Approve this plan?", "d")
        assert terminal.wait() == 1
    screen = terminal.screen.decode()
    assert "[red]markup[/red] [/none] :smile:" in screen
    assert not re.search("\x1b]|\x07|\x9b|\rover|\u202e", screen)
    assert "was discarded" in screen


@pytest.mark.parametrize(
    ("arguments", "token", "cause"),
    [
        (["Fix it"], "", "Set PLAYPROOF_TOKEN"),
        (["Fix it"], "pp_wrong", "does not know this PLAYPROOF_TOKEN"),
        (["Fix it", "--attach", "missing.log"], None, "missing.log cannot be attached"),
        (["Fix it", "--attach", "bug.mp4"], None, "bug.mp4 is a video"),
        (["Fix it", "--kind", "poem"], None, "poem"),
        ([" "], None, "cannot be empty"),
        (["Fix the caf\udce9"], None, "The request is not valid UTF-8"),
        (["Fix it", "--goal", "Caf\udce9"], None, "A goal is not valid UTF-8"),
        ([], None, "no task to pick up"),
    ],
)
def test_what_cannot_run_says_why(server, game, arguments, token, cause):
    (server.folder / "bug.mp4").write_bytes(b"\0")
    remote = {} if token is None else {"PLAYPROOF_URL": server.url, "PLAYPROOF_TOKEN": token}
    done = server.command("run", game, *arguments, environment=remote)
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_running_server_is_not_given_a_task_that_was_meant_for_another_model(server, model, game):
    done = server.command("run", game, REQUEST, environment={"PLAYPROOF_MODEL": "openai:other"})
    assert done.returncode == 2
    assert f"already running with {model.environment['PLAYPROOF_MODEL']}" in done.stderr


def test_verify_uses_the_sandbox_of_the_named_server(server, game):
    (game.parent / "README.md").write_text("The game is one folder down.")
    before = read_folder(game.parent)
    remote = {"PLAYPROOF_URL": server.url, "PLAYPROOF_TOKEN": server.token}
    no_docker = {"PLAYPROOF_SANDBOX": "docker", "DOCKER_HOST": f"unix://{server.folder}/absent"}
    done = server.command("verify", game.parent, "--json", environment=remote | no_docker)
    assert done.returncode == 1, done.stderr
    places = [(found["file"], found["line"]) for found in json.loads(done.stdout)["findings"]]
    assert places == [(f"{game.name}/{FAULTY_FILE}", 8)]
    assert read_folder(game.parent) == before


def test_a_fault_of_the_machine_is_not_taken_for_a_failed_game(game, tmp_path):
    (file := tmp_path / "cache").touch()
    done = Install(tmp_path, {"XDG_CACHE_HOME": str(file)}).command("verify", game)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: ")
    assert str(file) in done.stderr


def test_with_no_model_it_says_what_to_set(game, tmp_path):
    done = Install(tmp_path).command("run", game, REQUEST)
    assert done.returncode == 2
    assert "PLAYPROOF_MODEL" in done.stderr


def test_a_brief_is_confirmed_by_a_person_in_the_project_that_is_named(server, model, game):
    model.script(say("1. Coins spin."), PLAN, editing := held(EDIT))
    with Terminal(server, "run", game, "Spin", "--kind", "feature", "--auto") as terminal:
        terminal.expect("1. Coins spin.")
        terminal.decide("Confirm this brief?", "y")
        editing.wait_until_asked()
        terminal.popen.terminate()
        assert terminal.wait() == 1
    task = server.client.get("/api/v1/tasks/").json()["results"][0]
    assert str(task["project"]) == server.environment["PLAYPROOF_PROJECT"]
    assert task["state"] == "cancelled"


def test_a_command_is_decided_on_a_terminal_after_a_crash_and_the_talk_goes_on(server, model, game):
    model.script(call("run", argv=["echo", "two words"]), say("No coins."), say("Still none."))
    waiting = server.command("run", game, "How many coins?", "--kind", "ask", "--auto")
    assert waiting.returncode == 1
    assert "echo 'two words'" in waiting.stdout
    server.kill()
    server.start()
    with Terminal(server, "run", game) as terminal:
        terminal.decide("Allow this, once?", "f")
        terminal.type("Just read it")
        terminal.expect("No coins.")
        assert terminal.wait() == 0
    assert "refused this call. Just read it" in str(model.requests[1])
    task = waiting.stdout.partition("Task ")[2].partition(":")[0]
    assert "Still none." in server.command("run", game, "Sure?", "--task", task).stdout
