"""The steps of action.yml. Their inputs come as environment variables, never through a shell."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console

from core.engines import detect
from core.judge.report.contents import Item, report_of
from core.judge.report.markdown import as_markdown
from core.judge.reports import CONTROLS, print_comparison
from playproof.commands.verify import EXIT_STATUS
from playproof.folder_judge import judge_and_report
from workspace import paths
from workspace.errors import BadInput, PlayproofError
from workspace.git.checkout import Checkout
from workspace.git.folder import private_snapshot


def name_toolchain(folder: Path) -> int:
    """For the key of its cache."""
    whole = private_snapshot(folder)
    engine, root = detect(whole)
    _append(
        "GITHUB_OUTPUT", f"toolchain={engine.recipe(paths.runnable(whole.subtree(root))).label}"
    )
    return 0


def judge(folder: Path) -> int:
    if not (base := os.environ["INPUT_BASE"]).strip("0"):
        raise BadInput("This event has no base. Give the action's input `base`.")
    base = str(Checkout(folder).fork_point(base).id)
    waived = [line.strip() for line in os.environ["INPUT_WAIVE"].splitlines() if line.strip()]
    with _commands_stopped():
        judgement = judge_and_report(folder, base, waived, Path(os.environ["INPUT_REPORT"]))
        print_comparison(Console(), judgement.after, judgement.comparison)
    report = report_of(judgement.after, judgement.comparison)
    for item in report.marked:
        print(annotation(item, folder.relative_to(Path(os.environ["GITHUB_WORKSPACE"]).resolve())))
    _append("GITHUB_STEP_SUMMARY", as_markdown(report))
    _append("GITHUB_OUTPUT", f"status={report.status}")
    return EXIT_STATUS[report.status]


def annotation(item: Item, folder: Path = Path()) -> str:
    """A workflow command, as GitHub's runner reads it from a step's output."""
    file = item.file and (folder / item.file).as_posix()
    properties = {"title": "Playproof", "file": file, "line": file and item.line}
    listed = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    return f"::{'notice' if item.level == 'note' else item.level} {listed}::{_escaped(item.text)}"


def _escaped(text: str) -> str:
    return CONTROLS.sub("\ufffd", text.replace("%", "%25").replace("\n", "%0A"))


@contextmanager
def _commands_stopped() -> Iterator[None]:
    """What a game says is printed, and the runner would obey a line of it that begins with `::`."""
    token = secrets.token_hex()
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"::{token}::", flush=True)


def _append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        print(text, file=file)


def main() -> int:
    step = {"toolchain": name_toolchain, "judge": judge}[sys.argv[1]]
    try:
        return step(Path(os.environ["INPUT_PATH"]).resolve())
    except PlayproofError as error:
        print(annotation(Item(str(error), level="error")))
        return EXIT_STATUS["unverified"]


if __name__ == "__main__":
    sys.exit(main())
