"""The `playproof` command: finds the module of the command asked for, and reports its errors."""

import gc
import io
import pkgutil
import sys
import traceback
from importlib import import_module
from typing import Annotated

import typer

from playproof import commands
from workspace.errors import PlayproofError

COULD_NOT_RUN = 2


def main() -> None:
    # At Python's usual 700, looking for cycles is a marked part of each start and each step.
    gc.set_threshold(50_000)
    # A pipe on Windows has a code page, which cannot hold every name or message.
    # And a terminal's backspace may leave half a character in an answer.
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        _app()(prog_name="playproof")
    except (PlayproofError, OSError) as error:
        from core.judge.reports import CONTROLS

        typer.echo(CONTROLS.sub("\ufffd", f"Error: {error}"), err=True)
        sys.exit(COULD_NOT_RUN)
    except Exception:
        # Python's own status for a crash is 1, which a script would take for a failed game.
        traceback.print_exc()
        sys.exit(COULD_NOT_RUN)


def _app() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback(invoke_without_command=True)(_about)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [name for name in names if name in sys.argv[1:2]] or names:
        command = getattr(import_module(f"{commands.__name__}.{name}"), name)
        app.command(name, short_help=command.__doc__)(command)
    return app


def _about(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """AI agents build and fix your games. Playproof plays them and shows the proof."""
    if version:
        from importlib import metadata

        typer.echo(f"playproof {metadata.version('playproof')}")
        raise typer.Exit
