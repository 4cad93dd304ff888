import os
import shutil
import tempfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import typer

from workspace.errors import PlayproofError

if TYPE_CHECKING:
    from sandbox.isolation.backend import Backend

# "missing" keeps Playproof from working; "later" can wait, or is done on first use.
Line = tuple[Literal["ok", "later", "missing"], str]

_COLOURS = {"ok": "green", "later": "yellow", "missing": "red"}
_ROOM_FOR_TOOLCHAINS = 5 << 30


def doctor() -> None:
    """Say what is missing, and how to get it."""
    healthy = True
    for topic, examine in {"Sandbox": _sandbox, "Data": _data, "Jobs": _jobs}.items():
        lines: list[Line] = []
        try:
            lines.extend(examine())
        except (PlayproofError, OSError) as error:
            lines.append(("missing", f"{topic}: {error}"))
        for state, text in lines:
            typer.echo(f"{typer.style(state.ljust(8), fg=_COLOURS[state])} {text}")
            healthy &= state != "missing"
    raise typer.Exit(0 if healthy else 1)


def _sandbox() -> Iterator[Line]:
    from sandbox.isolation.backend import find_backend
    from workspace.cache import cache_folder

    backend = find_backend()
    yield "ok", f"Sandbox: {backend.name}"
    yield from _toolchains(backend)
    cache = cache_folder("toolchains").parent
    if (free := shutil.disk_usage(cache).free) < _ROOM_FOR_TOOLCHAINS:
        yield "later", f"Disk: {free >> 20} MiB are free in {cache}; a toolchain takes up to 2 GiB."


def _toolchains(backend: "Backend") -> Iterator[Line]:
    import pygit2

    from core.engines import ENGINES
    from sandbox.isolation import open_sandbox
    from workspace.git.tree import Tree

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        empty = Tree.empty(pygit2.init_repository(folder, bare=True))
        recipes = {engine.title: engine.recipe(empty) for engine in ENGINES.values()}
    for title, recipe in recipes.items():
        if backend.toolchain(recipe):
            with open_sandbox(recipe, owner="doctor") as sandbox:
                yield "ok", f"{title} toolchain: {sandbox.toolchain} starts"
        elif backend.name == "bubblewrap" and not shutil.which("mmdebstrap"):
            yield "missing", f"{title} toolchain: building it needs `sudo apt install mmdebstrap`."
        else:
            yield "later", f"{title} toolchain: built on first use, which needs the network."


def _data() -> Iterator[Line]:
    from playproof.embedded import set_up_django
    from playproof.home import home

    set_up_django()
    from django.db import connection

    from services.providers.routes import model_problem

    yield "ok", f"Data: {home()}, with {connection.display_name}"
    problem = model_problem()
    yield ("later", f"Model: {problem}") if problem else ("ok", "Model: set")


def _jobs() -> Iterator[Line]:
    url = os.environ.get("PLAYPROOF_REDIS_URL")
    if not url:
        yield "ok", "Jobs: run inside `playproof serve`"
        return
    import redis

    try:
        redis.Redis.from_url(url, socket_connect_timeout=5, socket_timeout=5).ping()
    except (redis.RedisError, ValueError) as error:
        yield "missing", f"Jobs: the Redis at PLAYPROOF_REDIS_URL does not answer: {error}"
    else:
        yield "ok", "Jobs: Redis answers; `playproof worker` runs them"
