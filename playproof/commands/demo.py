from contextlib import suppress
from typing import Annotated, Literal

import typer

from playproof.shutdown import stop_on_signals


def demo(
    engine: Annotated[
        Literal["godot", "web", "neoforge"],
        typer.Option(help="A Godot game, a browser game or a Minecraft mod."),
    ] = "godot",
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="By default 7529, or else a free one."),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
    auto: Annotated[
        bool, typer.Option("--auto", help="Play it through in the terminal, and exit.")
    ] = False,
) -> None:
    """Watch a sample game being fixed. The model is a recording; the verdict is real."""
    from playproof.demo.sample import SAMPLES
    from playproof.demo.tour import play

    stop_on_signals()
    with suppress(KeyboardInterrupt):
        if not play(SAMPLES[engine], port, auto=auto, browser=not no_open):
            raise typer.Exit(1)
