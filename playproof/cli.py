"""The `playproof` command: finds the module of the command asked for, and reports its errors."""

import pkgutil
import sys
from importlib import import_module

import typer
from rich.console import Console

from playproof import commands
from sandbox.errors import PlayproofError

COULD_NOT_RUN = 2


def main() -> None:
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
        Console(stderr=True, soft_wrap=True).print(f"Error: {error}", markup=False, highlight=False)
        sys.exit(COULD_NOT_RUN)
