"""Backs a running install up: one snapshot of the database, and after it the repositories.

Git objects are stored before a row names them, and are kept for a day after the last one did. So a
later copy of a repository holds all that the snapshot needs.
"""

import base64
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from playproof.backups import MANIFEST, Manifest, entry_of, models_at
from services.secrets import encrypt
from workspace.errors import BadInput, Unavailable
from workspace.git import garbage

# A session's key signs its holder in, and the workers of that time will be gone.
LEFT_OUT = {"django_session", "jobs_worker"}
PROJECTS = "projects_project"


def write_backup(output: IO[bytes]) -> Manifest:
    """`output` need not be seekable."""
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with _snapshot():
            migrations = sorted(MigrationRecorder(connection).applied_migrations())
            models = models_at(migrations)
            if PROJECTS not in models:
                raise BadInput(f"There is no install to back up in {settings.HOME}.")
            projects = models[PROJECTS]._base_manager
            stored = dict(projects.values_list("storage", "name"))
            rows = {
                table: _write_table(archive, models[table])
                for table in sorted(models.keys() - LEFT_OUT)
            }
        for storage, name in stored.items():
            repository = settings.HOME / "projects" / storage.hex / "repository"
            if not (repository / "HEAD").exists():
                raise Unavailable(f"The repository of {name!r} is not at {repository}.")
            with garbage.lock_on(repository):
                _write_repository(archive, repository)
        for storage in stored.keys() - set(projects.values_list("storage", flat=True)):
            raise Unavailable(f"{stored[storage]!r} was deleted during the backup. Run it again.")
        manifest = Manifest(
            made_at=timezone.now(), migrations=migrations, rows=rows, key_check=encrypt("check")
        )
        # Last, so that a backup that failed half way cannot be restored.
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    """Reads see one moment, and hold up no writer."""
    connection.ensure_connection()
    if connection.vendor == "sqlite":
        connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield


def _write_table(archive: zipfile.ZipFile, model: Any) -> int:
    """A line is a row's values, in the order of the names on the first."""
    names = [field.attname for field in model._meta.concrete_fields]
    rows = model._base_manager.order_by("pk").values_list(*names)
    encode, count = json.JSONEncoder(default=_as_text).encode, 0
    with archive.open(entry_of(model._meta.db_table), "w", force_zip64=True) as entry:
        entry.write(f"{encode(names)}\n".encode())
        for row in rows.iterator(200):
            entry.write(f"{encode(row)}\n".encode())
            count += 1
    return count


def _as_text(value: object) -> str:
    """In the form that a field's `to_python` reads."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)


def _write_repository(archive: zipfile.ZipFile, repository: Path) -> None:
    objects = repository / "objects"
    # References go first, so that none names an object that came after the objects were listed.
    for part in [*sorted(set(repository.iterdir()) - {objects}), objects]:
        for path in [part, *part.rglob("*")]:
            if path.suffix == ".lock" or path.name.startswith(("tmp_", "pack_git2_")):
                continue
            # Most objects are compressed already, as are the assets in the others.
            with suppress(FileNotFoundError):
                archive.write(path, path.relative_to(settings.HOME), zipfile.ZIP_STORED)
