"""Runs the scripts of action.yml that call Playproof, as GitHub's runner would."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from core.engines import ENGINES
from sandbox.isolation.docker import REPOSITORY
from tests.git_host import git
from tests.trees import make_tree, read_folder, write_folder
from tests.verifier.test_bisect import commit

ACTION = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())
STEPS = {step.get("id"): step for step in ACTION["runs"]["steps"]}
GAME = {
    "index.html": "<p>Score</p><script>let lives = 3</script>",
    "playproof.yaml": "autoplay: {seconds: 1}\nalways: [lives >= 0]",
}


@pytest.mark.usefixtures("real_programs")
def test_a_change_that_drops_the_rule_which_it_breaks_fails_until_it_is_waived(tmp_path):
    git(tmp_path, "init", "-q", clone := tmp_path / "clone")
    commit(clone, {f"game/{path}": text for path, text in GAME.items()})
    git(clone, "switch", "-qc", "change")
    change = {
        "game/index.html": GAME["index.html"].replace("3", "-1") + "\n<img src='gone.png'>",
        "game/playproof.yaml": "autoplay: {seconds: 1}",
        "playproof/__init__.py": "raise SystemExit('The checkout was imported.')",
    }
    commit(clone, change)
    untouched = read_folder(clone)
    (tmp_path / "playproof").symlink_to(sys.prefix)

    def run(step, **inputs):
        write_folder(tmp_path, {"output": "", "summary": ""})
        inputs = {
            "path": "game",
            "base": "main",
            "waive": "",
            "report": tmp_path / "report",
        } | inputs
        variables = {
            **{f"INPUT_{name.upper()}": str(value) for name, value in inputs.items()},
            "RUNNER_TEMP": str(tmp_path),
            "GITHUB_WORKSPACE": str(clone),
            "GITHUB_OUTPUT": str(tmp_path / "output"),
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        }
        command = ["bash", "-eo", "pipefail", "-c", STEPS[step]["run"]]
        done = subprocess.run(
            command, cwd=clone, env=os.environ | variables, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done, (tmp_path / "output").read_text(), (tmp_path / "summary").read_text()

    label = ENGINES["web"].recipe(make_tree(GAME)).label
    assert run("game")[1] == f"toolchain={label}\n"
    assert STEPS["saved"]["env"]["IMAGE"].startswith(f"{REPOSITORY}:")

    done, output, summary = run("judge")
    assert (done.returncode, output) == (1, "status=failed\n")
    assert "lives >= 0" in summary
    assert "judged with the base's settings" in summary
    assert "::error title=Playproof,file=game/index.html,line=2::" in done.stdout
    assert set(read_folder(tmp_path / "report")) == {"report.md", "index.html", "report.sarif"}

    assert "lives >= 0" not in run("judge", waive="all")[2]
    assert read_folder(clone) == untouched

    done, output, _ = run("judge", base="origin/main")
    assert (done.returncode, output) == (2, "")
    assert done.stdout.startswith("::error title=Playproof::There is no revision")
