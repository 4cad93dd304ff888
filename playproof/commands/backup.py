import os
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from workspace.errors import BadInput, Unavailable


def backup(
    file: Annotated[Path, typer.Argument(help="A new zip file, or - for standard output.")],
) -> None:
    """Save the database and every project's repository, also while Playproof runs."""
    piped = str(file) == "-"
    if piped and sys.stdout.isatty():
        raise BadInput("Send the backup to a file with `>`. Under Compose, also pass `exec -T`.")
    if not piped and file.exists():
        raise BadInput(f"{file} exists. Name a new file.")
    from django.conf import settings
    from django.db import OperationalError

    from playproof.backups import set_up_without_migrating
    from playproof.backups.writer import PROJECTS, write_backup

    try:
        set_up_without_migrating()
        if piped:
            manifest = write_backup(sys.stdout.buffer)
            sys.stdout.buffer.flush()
        else:
            with tempfile.TemporaryDirectory(prefix=".backup-", dir=file.parent) as folder:
                with (draft := Path(folder, file.name)).open("wb") as output:
                    draft.chmod(0o600)
                    manifest = write_backup(output)
                    output.flush()
                    os.fsync(output.fileno())
                draft.rename(file)
    except OSError as error:
        raise Unavailable(f"The backup to {file} failed: {error}") from error
    except OperationalError as error:
        raise Unavailable(f"The database cannot be read: {error}") from error
    typer.echo(
        f"Backed up. Projects: {manifest.rows[PROJECTS]}. Tasks: {manifest.rows['tasks_task']}.\n"
        f"The encryption key is not in it. Keep {settings.HOME / 'keys' / 'encryption'} apart.",
        err=True,
    )
