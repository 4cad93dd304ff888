import re
import subprocess
import sys
from pathlib import Path

from tests.safeguards.guards import GUARDS

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "contributing" / "guards.md").read_text()


def test_a_few_guards_are_taken_out_and_their_tests_fail():
    command = [sys.executable, "-m", "benchmarks.ablation", "--quick"]
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_every_guard_can_still_be_taken_out_and_is_in_the_manual():
    for guard in GUARDS:
        function, code = guard.ablated_code()
        assert code != function.__code__
        assert f"| {guard.promise} | `{guard.function}` | `{guard.test}` |" in MANUAL


def test_every_test_that_the_manual_names_exists():
    named = re.findall(r"`([\w/]+ \w+_\w+)`", MANUAL)
    assert len(named) > len(GUARDS)
    for test in named:
        file, name = GUARDS[0]._replace(test=test).node.split("::")
        assert f"def {name}(" in (ROOT / file).read_text(), test
