"""Keeps what was learnt by running a tree, so that nothing is played twice."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from workspace.atomic_write import write_whole
from workspace.cache import mark_used, prune

M = TypeVar("M", bound=BaseModel)
UNUSED_DAYS = 3


class Memo:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        prune(folder, UNUSED_DAYS)

    def get(self, model: type[M], key: object) -> M | None:
        with suppress(OSError, ValidationError):
            if self._folder.exists() and mark_used(file := self._file(model, key)):
                return model.model_validate_json(file.read_bytes())
        return None

    def put(self, key: object, result: BaseModel) -> None:
        with suppress(OSError):  # It can be made again.
            self._folder.mkdir(parents=True, exist_ok=True)
            write_whole(self._file(type(result), key), result.model_dump_json().encode())

    def _file(self, model: type[BaseModel], key: object) -> Path:
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
        return self._folder / f"{model.__name__.lower()}-{digest}.json"
