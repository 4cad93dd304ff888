"""The benchmarks are too long for the suite, which at least sees that each can start."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_each_benchmark_can_be_imported_with_no_server_set_up():
    files = sorted(ROOT.glob("benchmarks/**/*.py"))
    names = [".".join(file.relative_to(ROOT).with_suffix("").parts) for file in files]
    assert "benchmarks.faults.__main__" in names
    script = f"import os; os.environ.pop('DJANGO_SETTINGS_MODULE', 0); import {', '.join(names)}"
    ran = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (0, ""), ran.stderr
