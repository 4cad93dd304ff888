import os
from pathlib import Path
from typing import Annotated

import typer

from playproof.commands.run import run_task
from workspace.errors import BadInput


def new(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    engine: Annotated[str, typer.Option(metavar="E", help="godot, web or neoforge.")],
    idea: Annotated[
        str | None, typer.Argument(help="The game that you want. Leave it out for the starter.")
    ] = None,
    starter: Annotated[
        str, typer.Option(metavar="S", help="For web: canvas (the default), phaser or three.")
    ] = "",
    art: Annotated[
        str, typer.Option(metavar="A", help="generated (the default), imported or code.")
    ] = "",
    auto: Annotated[
        bool, typer.Option("--auto", help="After the brief, go on without asking.")
    ] = False,
) -> None:
    """Make a starter project and, given an idea, have an agent turn it into that game."""
    from core.engines.starters import starter_files
    from core.gate_terms import ARTS

    if idea is None and (art or auto):
        raise BadInput("--art and --auto go with an idea.")
    if idea is not None and not idea.strip():
        raise BadInput("The idea cannot be empty.")
    if art not in ("", *ARTS):
        raise BadInput(f"--art is one of: {', '.join(ARTS)}.")
    _write(directory, starter_files(engine, directory.resolve().name, starter))
    typer.echo(f"The starter is in {directory}.")
    if idea is None:
        typer.echo("`playproof verify` checks it, and `playproof run` has an agent change it.")
    else:
        approval = "auto" if auto else "manual"
        run_task(directory, {"kind": "create", "request": idea, "approval": approval, "art": art})


def _write(folder: Path, files: dict[str, bytes]) -> None:
    """All or none. A starter that is already there, untouched, is left as it is."""
    from core.engines import ENGINES
    from workspace.git.apply import FileUpdate, apply_to_folder, recover

    try:
        folder.mkdir(parents=True, exist_ok=True)
        recover(folder)
        there = {path for path in files if os.path.lexists(folder / path)}
        clashes = [
            path
            for path in sorted(there)
            if not (folder / path).is_file() or (folder / path).read_bytes() != files[path]
        ]
        markers = {engine.marker.split()[0] for engine in ENGINES.values()} - files.keys()
        clashes += [marker for marker in sorted(markers) if os.path.lexists(folder / marker)]
    except OSError as error:
        raise BadInput(f"{folder} cannot be used: {error.strerror}.") from error
    if clashes:
        raise BadInput(
            f"{folder} already holds {', '.join(clashes[:5])}, so nothing was written. "
            "Choose another folder, or use `playproof run` on this one."
        )
    missing = files.keys() - there
    apply_to_folder(
        folder, [FileUpdate(path, None, files[path], False) for path in sorted(missing)]
    )
