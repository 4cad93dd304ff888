"""`playproof verify`: a verdict on a folder, with no model, server or database."""

import hashlib
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from workspace.errors import BadInput

if TYPE_CHECKING:
    from core.verdict import Verdict

EXIT_STATUS = {"passed": 0, "failed": 1, "unverified": 2}


def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The game, or a folder above it.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as JSON.")] = False,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a JUnit report.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CHECK", help="lint, build, tests, playtests or autoplay. Repeatable."
        ),
    ] = None,
    frame_rates: Annotated[
        bool,
        typer.Option("--frame-rates", help="Also find a speed that differs at 30, 60 and 120 FPS."),
    ] = False,
    replays: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Save a playtest for each error that autoplay met."),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Judge it against this git revision or folder."),
    ] = None,
    waive: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="A test or playproof.yaml whose change is meant, or `all`. Repeatable.",
        ),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write report.md, index.html and report.sarif there."),
    ] = None,
) -> None:
    """Check a game in a sandbox. Exits 0 if it passed, 1 if it failed, 2 if it is unverified."""
    from core.judge import reports

    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.")
    comparison = None
    if base is not None:
        if only or frame_rates:
            raise BadInput("--base runs every check, so it takes neither --only nor --frame-rates.")
        from playproof.folder_judge import judge_and_report

        _, verdict, comparison, _ = judge_and_report(folder.resolve(), base, waive or [], report)
    elif waive or report:
        raise BadInput(f"{'--waive' if waive else '--report'} needs --base.")
    else:
        get_verdict = _verdict_of_server if os.environ.get("PLAYPROOF_URL") else _verdict
        verdict = get_verdict(folder.resolve(), only or [], frame_rates)
    if as_json:
        typer.echo(reports.as_json(verdict, comparison).encode())
    elif comparison:
        reports.print_comparison(Console(), verdict, comparison)
    else:
        reports.print_verdict(Console(), verdict)
    if junit:
        _write(junit, reports.junit(verdict, comparison))
    if replays:
        save_replays(verdict, replays)
    raise typer.Exit(EXIT_STATUS[(comparison or verdict).status])


def save_replays(verdict: "Verdict", folder: Path) -> None:
    for finding in filter(lambda finding: finding.replay, verdict.findings):
        # Named by its content, so that it never replaces a different playtest.
        digest = hashlib.sha256(finding.replay.encode()).hexdigest()[:8]
        stem = re.sub(r"\W", "_", Path(finding.file or "game").stem)
        _write(path := folder / f"{stem}-{digest}.yaml", finding.replay)
        typer.echo(f"Saved {path}", err=True)


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from error


def _verdict(folder: Path, only: list[str], frame_rates: bool) -> "Verdict":
    from playproof.folder_verdict import verdict_on

    return verdict_on(folder, only=only, frame_rates=frame_rates)


def _verdict_of_server(path: Path, only: list[str], frame_rates: bool) -> "Verdict":
    from playproof.client.folder import Folder
    from playproof.client.servers import connected
    from playproof.client.sync import Sync
    from playproof.client.view import View

    say = View(Console(stderr=True, soft_wrap=True)).aside
    folder = Folder(path, say)
    with connected(say) as api:
        return Sync(api, folder, say).verdict(only, frame_rates)
