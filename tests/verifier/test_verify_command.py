import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.cast import GAME
from tests.trees import read_folder, write_folder

pytestmark = pytest.mark.usefixtures("real_programs")


def verify(*arguments, **environment):
    return subprocess.run(
        [sys.executable, "-m", "playproof", "verify", *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )


def test_a_game_in_a_subfolder_fails_then_passes_and_is_never_written_to(tmp_path):
    game = read_folder(GAME)
    broken = {**game, "coin.gd": game["coin.gd"].replace(b"Score", b"Scores")}
    folder = tmp_path / "my 游戏"
    write_folder(folder / "game", broken)

    failed = verify(folder, "--json", "--junit", tmp_path / "out/report.xml")
    assert failed.returncode == 1, failed.stderr
    verdict = json.loads(failed.stdout)
    assert (verdict["status"], verdict["engine"]) == ("failed", "godot")
    assert ("game/coin.gd", 8) in [(found["file"], found["line"]) for found in verdict["findings"]]
    failure = ElementTree.parse(tmp_path / "out/report.xml").find("*[@name='build']/*/failure")
    assert "game/coin.gd:8" in failure.text
    assert read_folder(folder / "game") == broken

    write_folder(folder / "game", game)
    passed = verify(folder, "--only", "build")
    assert passed.returncode == 0
    assert "Passed: 0 errors, 0 warnings" in passed.stdout


def test_the_last_line_counts_failed_tests(tmp_path):
    files = {"index.html": "<p>Score: 0</p>", "playtests/sum.yaml": "steps: [expect: 1 + 1 == 3]"}
    result = verify(write_folder(tmp_path / "game", files), "--only", "playtests")
    assert result.stdout.endswith("Failed: 1 failed test, 0 errors, 0 warnings\n")


def test_with_no_sandbox_the_verdict_is_unverified_with_the_cause(tmp_path):
    nothing = {"DOCKER_HOST": f"unix://{tmp_path}/absent.sock", "PATH": str(tmp_path)}
    result = verify(GAME, "--json", PLAYPROOF_SANDBOX="", **nothing)
    lint, build, *_ = json.loads(result.stdout)["checks"]
    assert (result.returncode, build["status"]) == (2, "unverified")
    assert "Docker" in build["note"]
    assert lint["status"] != "unverified"


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({}, [], "is not a folder"),
        ({"notes.txt": ""}, [], "No game was found"),
        ({"a/project.godot": "", "b/project.godot": ""}, [], "a (Godot), b (Godot)"),
        ({"project.godot": ""}, ["--only", "biuld"], "There is no check biuld"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, files, options, message):
    result = verify(write_folder(tmp_path / "game", files), *options)
    assert result.returncode == 2
    assert message in result.stderr


def test_checks_that_had_nothing_to_run_are_no_pass(tmp_path):
    game = write_folder(tmp_path, {"index.html": "<p>Score: 0</p>"})
    result = verify(game, "--only", "tests", "--only", "playtests")
    assert (result.returncode, "Nothing was checked" in result.stdout) == (2, True)
