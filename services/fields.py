"""Columns for text from models and games, which may hold what PostgreSQL refuses to store."""

import re
from typing import Any

from django.db import models

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(value: Any) -> Any:
    if isinstance(value, str):
        return UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {storable(key): storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable(item) for item in value]
    return value


class TextField(models.TextField):
    def get_prep_value(self, value: Any) -> Any:
        return super().get_prep_value(storable(value))


class JSONField(models.JSONField):
    def get_prep_value(self, value: Any) -> Any:
        return super().get_prep_value(storable(value))
