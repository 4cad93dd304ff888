import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated

import typer

from workspace.errors import BadInput, Unavailable

WITHOUT_KEY = """\
This install's encryption key is not the backup's, so stored keys and webhooks cannot be read.
Enter them again in the settings, or restore again with PLAYPROOF_BACKUP_KEY set."""


def restore(
    file: Annotated[Path, typer.Argument(help="A backup, or - for standard input.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard what this install holds.")
    ] = False,
    key: Annotated[
        str | None,
        typer.Option(envvar="PLAYPROOF_BACKUP_KEY", help="What keys/encryption held at its home."),
    ] = None,
) -> None:
    """Put a backup into this install, which must be stopped."""
    from django.db import OperationalError

    from playproof.backups import set_up_without_migrating
    from playproof.backups.reader import restore_backup

    try:
        with _seekable(file) as source:
            set_up_without_migrating()
            manifest, readable = restore_backup(source, replace=replace, key=key and key.strip())
    except (OSError, OperationalError) as error:
        raise Unavailable(f"The backup was not restored: {error}") from error
    typer.echo(
        f"Restored the backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC. "
        "Unfinished tasks go on at the next start."
    )
    if not readable:
        typer.echo(WITHOUT_KEY, err=True)


@contextmanager
def _seekable(file: Path) -> Iterator[IO[bytes]]:
    from playproof.home import made_home

    if str(file) != "-":
        with file.open("rb") as source:
            yield source
    elif sys.stdin.isatty():
        raise BadInput("Give the backup with `<`. Under Compose, also pass `run -T`.")
    else:
        with tempfile.TemporaryFile(dir=made_home()) as copy:
            shutil.copyfileobj(sys.stdin.buffer, copy)
            yield copy
