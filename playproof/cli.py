"""The `playproof` command: finds the module of the command asked for, and reports its errors."""

import io
import pkgutil
import sys
from importlib import import_module

import typer

from playproof import commands
from sandbox.errors import PlayproofError

COULD_NOT_RUN = 2


def main() -> None:
    # A pipe on Windows has a code page, which cannot hold every name or message.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def about() -> None:
        """AI agents build and fix your games. Playproof plays them and shows the proof."""

    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [name for name in names if name in sys.argv[1:2]] or names:
        app.command(name)(getattr(import_module(f"{commands.__name__}.{name}"), name))
    try:
        app(prog_name="playproof")
    except PlayproofError as error:
        from sandbox.reports import CONTROLS

        typer.echo(CONTROLS.sub("\ufffd", f"Error: {error}"), err=True)
        sys.exit(COULD_NOT_RUN)
