"""`playproof bisect`: the commit that turned a playtest red."""

import json
from pathlib import Path
from typing import Annotated

import typer

from workspace.errors import BadInput


def bisect(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The game, or a folder above it.")],
    playtest: Annotated[
        Path, typer.Argument(metavar="PLAYTEST", help="Its file. It need not be committed.")
    ],
    good: Annotated[str, typer.Option(metavar="REF", help="A git revision where it is green.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the commit as JSON.")] = False,
) -> None:
    """Find the first commit at which a playtest is red. Nothing is checked out."""
    from playproof.folder_bisect import bisect_folder, described

    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.")
    commit = bisect_folder(folder.resolve(), playtest, good)
    if as_json:
        typer.echo(json.dumps({"commit": str(commit.id)}))
    else:
        typer.echo(f"It is first red at {described(commit)}\n\n    git show {commit.id}")
