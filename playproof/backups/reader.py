"""Restores a backup. Until one transaction commits, the install is what it was."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from pydantic import ValidationError

from playproof import home_lock
from playproof.backups import MANIFEST, Manifest, Migration, entry_of, models_at
from playproof.home import replace_key
from services.fields import storable
from workspace.errors import BadInput
from workspace.git.durability import flush_folder
from workspace.paths import clean_path

STOP_FIRST = "Playproof is running. Stop the server and every worker, then restore."
# A first start makes only an administrator. Whatever a person then does is in one of these.
SIGNS_OF_USE = ("projects_project", "audit_entry")


def restore_backup(source: IO[bytes], *, replace: bool, key: str | None) -> tuple[Manifest, bool]:
    """Also returns whether the install's key now fits the backup's secrets."""
    with _opened(source) as (archive, manifest), _alone():
        models = models_at(manifest.migrations)
        if key is not None and not _fits(key, manifest):
            raise BadInput("That key is not the one of this backup. Nothing was changed.")
        if not replace and _is_in_use():
            raise BadInput(
                "This install already holds projects or settings. Back it up, then pass "
                "--replace to put the backup in their place. Nothing was changed."
            )
        with connection.constraint_checks_disabled(), transaction.atomic():
            _drop_tables()
            _make_tables(set(manifest.migrations))
            _load_tables(archive, manifest, models)
            restored = _add_repositories(archive)
        if key is not None:
            replace_key("encryption", key)
        for folder in set((settings.HOME / "projects").glob("*")) - restored:
            shutil.rmtree(folder, ignore_errors=True)
    return manifest, _fits(key or settings.ENCRYPTION_KEY, manifest)


@contextmanager
def _opened(source: IO[bytes]) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    try:
        with zipfile.ZipFile(source) as archive:
            if MANIFEST not in archive.namelist():
                raise BadInput("This is not a whole backup of Playproof: it has no manifest.")
            yield archive, Manifest.model_validate_json(archive.read(MANIFEST))
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise BadInput(f"This is not a backup, or it is damaged or cut short: {error}.") from error
    except ValidationError as error:
        raise BadInput("This backup's manifest is not one that this version reads.") from error
    except (DataError, IntegrityError) as error:
        raise BadInput(f"The database refused the backup, and is unchanged: {error}") from error


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
                "AND backend_type = 'client backend' AND pid <> pg_backend_pid() "
                "AND application_name <> 'pg_isready'"
            )
            if cursor.fetchone():
                raise BadInput(STOP_FIRST)
    try:
        with home_lock.holding():
            yield
    except home_lock.Taken:
        raise BadInput(STOP_FIRST) from None


def _fits(key: str, manifest: Manifest) -> bool:
    try:
        return bool(Fernet(key).decrypt(manifest.key_check))
    except (InvalidToken, ValueError):
        return False


def _is_in_use() -> bool:
    tables = set(connection.introspection.table_names())
    if tables and SIGNS_OF_USE[0] not in tables:
        return True  # The tables are another program's.
    with connection.cursor() as cursor:
        for table in tables.intersection(SIGNS_OF_USE):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                return True
    return False


def _drop_tables() -> None:
    drop = connection.schema_editor().sql_delete_table
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(drop % {"table": connection.ops.quote_name(table)})


def _make_tables(wanted: set[Migration]) -> None:
    executor = MigrationExecutor(connection)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(
        [], [step for step in everything if (step[0].app_label, step[0].name) in wanted]
    )


def _load_tables(archive: zipfile.ZipFile, manifest: Manifest, models: dict[str, Any]) -> None:
    with connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), list(models)):
            cursor.execute(statement)  # A migration may have made rows.
        if connection.vendor == "postgresql":
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")  # Migrations leave some immediate.
        for table in manifest.rows:
            with archive.open(entry_of(table)) as lines:
                _load_rows(cursor, models[table], map(json.loads, lines))
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _load_rows(cursor: Any, model: Any, rows: Iterator[list[Any]]) -> None:
    """Not through the model, which would give each row the present time."""
    database = connections["default"]
    quote, fields = database.ops.quote_name, [model._meta.get_field(name) for name in next(rows)]
    columns, marks = ", ".join(quote(f.column) for f in fields), ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({marks})"
    prepared = (
        [
            field.get_db_prep_save(field.to_python(storable(value)), database)
            for field, value in zip(fields, row, strict=True)
        ]
        for row in rows
    )
    while batch := list(islice(prepared, 200)):
        cursor.executemany(insert, batch)


def _add_repositories(archive: zipfile.ZipFile) -> set[Path]:
    """Nothing is removed yet, so a repository serves the old rows as well as the new."""
    projects = set()
    draft = settings.HOME / "restoring"
    for member in archive.infolist():
        if not member.filename.startswith("projects/"):
            continue
        parts = clean_path(member.filename.rstrip("/")).split("/")
        projects.add(settings.HOME.joinpath(*parts[:2]))
        path = settings.HOME.joinpath(*parts)
        (path if member.is_dir() else path.parent).mkdir(parents=True, exist_ok=True)
        if not member.is_dir():
            with archive.open(member) as content, draft.open("wb") as file:
                shutil.copyfileobj(content, file)
            draft.replace(path)
    for folder in projects:
        flush_folder(folder)
    return projects
