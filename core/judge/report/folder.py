"""The three files of `verify --report`."""

from pathlib import Path

from core.judge.judge import Judgement
from core.judge.report.contents import report_of
from core.judge.report.markdown import as_markdown
from core.judge.report.page import Page
from core.judge.report.sarif import as_sarif
from workspace.errors import BadInput


def make_folder(folder: Path, game: Path) -> None:
    """Called before the judging, which may take minutes."""
    if (folder / "index.html").exists() and not (folder / "report.sarif").exists():
        raise BadInput(f"The report would replace {folder / 'index.html'}. Name another folder.")
    try:
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        if is_new and folder.resolve().is_relative_to(game):
            # Or the next run would take the report for a part of the game.
            (folder / ".gitignore").write_text("*\n")
    except OSError as error:
        raise BadInput(f"The report's folder {folder} cannot be made: {error.strerror}.") from error


def write_report(folder: Path, judgement: Judgement, title: str) -> None:
    report = report_of(judgement.after, judgement.comparison)
    files = {
        "report.md": as_markdown(report),
        "index.html": Page(judgement.pictures).render(report, title),
        "report.sarif": as_sarif(report),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
