"""A backup is a zip: `manifest.json`, `tables/TABLE.jsonl` and `projects/`. It holds no key.

Rows are read and written through the models as they were at the backup's migrations, so it fits
SQLite and PostgreSQL alike, and any later version of Playproof.
"""

import os
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

import django
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from pydantic import BaseModel

from workspace.errors import BadInput

MANIFEST = "manifest.json"
Migration = tuple[str, str]


class Manifest(BaseModel):
    format: Literal[1] = 1
    made_at: datetime
    migrations: list[Migration]
    rows: dict[str, int]
    key_check: str
    """Some encrypted text, to tell whether a key is the one that the backup's secrets need."""


def set_up_without_migrating() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "playproof.settings"
    # Single sign-on's apps are installed only with this set, and their tables must never be missed.
    os.environ["PLAYPROOF_OIDC_URL"] = "unused"
    settings.DATABASES["default"]["OPTIONS"].pop("pool", None)
    django.setup()


def models_at(migrations: Iterable[Migration]) -> dict[str, Any]:
    """By table."""
    loader, nodes = MigrationLoader(connection), list(migrations)
    if unknown := sorted(set(nodes) - loader.graph.nodes.keys()):
        raise BadInput(
            f"This data is from a newer Playproof ({'.'.join(unknown[0])}). Upgrade first."
        )
    apps = loader.project_state(nodes).apps
    return {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}


def entry_of(table: str) -> str:
    return f"tables/{table}.jsonl"
