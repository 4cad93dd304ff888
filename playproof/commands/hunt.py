"""`playproof hunt`: a verdict on a folder, after a long search for its bugs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TimeElapsedColumn

from playproof.commands.verify import EXIT_STATUS, save_replays
from workspace.errors import BadInput

if TYPE_CHECKING:
    from core.play.explore.explorer import Status

MAX_SECONDS = 24 * 60 * 60


def hunt(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The game, or a folder above it.")],
    seconds: Annotated[
        int, typer.Option(metavar="N", min=1, max=MAX_SECONDS, help="Game-seconds to explore.")
    ] = 1800,
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as JSON.")] = False,
    replays: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Save a playtest for each fault found.")
    ] = None,
) -> None:
    """Verify a game and explore it at length, going on from the last hunt. Exits as verify does."""
    from core.judge import reports
    from core.play.autoplay import Hunt
    from core.verdict import counted
    from playproof.folder_verdict import verdict_on

    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.")
    console = Console(stderr=True)
    columns = BarColumn(), TimeElapsedColumn(), "{task.description}"
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task, tenths = bar.add_task("Starting the game", total=seconds), {0}

        def show(status: "Status") -> None:
            played = min(round(status.seconds), seconds)
            text = f"{played:,} of {seconds:,} game-seconds, {status.lines:,} lines reached, "
            text += counted(status.errors, "error")
            text += ". Confirming what was found" * (played == seconds)
            bar.update(task, completed=played, description=text)
            if bar.disable and (tenth := 10 * played // seconds) not in tenths:
                tenths.add(tenth)
                typer.echo(text, err=True)

        verdict = verdict_on(folder.resolve(), hunt=Hunt(seconds, show))
    if as_json:
        typer.echo(reports.as_json(verdict).encode())
    else:
        reports.print_verdict(Console(), verdict)
    if replays:
        save_replays(verdict, replays)
    raise typer.Exit(EXIT_STATUS[verdict.status])
