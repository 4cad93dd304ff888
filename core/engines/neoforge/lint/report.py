"""Collects findings, and knows when something that is not there is certainly missing."""

import difflib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from core.engines.neoforge.java import sources_of
from core.engines.neoforge.lint.registrations import registries_of
from core.engines.neoforge.mod import Id, Mod
from core.verdict import Finding
from workspace.messages import say, term

# Code that supplies or replaces resources while the game runs.
RUNTIME_PACKS = ("AddPackFindersEvent", "DynamicResourcePack", "ModifyBakingResult")
MODEL_FOLDERS = {"item": ("items", "models/item"), "block": ("blockstates",)}
KINDS = {"item": term("item"), "block": term("block"), "sound": term("sound"), "test": term("test")}
MAX_SUGGESTIONS = 50


class Report:
    def __init__(self, mod: Mod) -> None:
        self.mod = mod
        self.sources = sources_of(mod)
        self.registries = registries_of(mod)
        self.findings: list[Finding] = []
        self._doubting = False
        self.manifest: dict[str, Any] = {}
        self.namespaces: set[str] = set()
        """The mod's own ids. What lies in any other namespace may come from elsewhere."""

    def add(self, path: str, at: int | str | None, message: str, certain: bool = True) -> None:
        """`at` is a line, or a value to look for in the file."""
        if isinstance(at, str):
            text = self.mod.tree.text(path)
            place = text.find(json.dumps(at))
            place = text.find(at) if place < 0 else place
            at = text.count("\n", 0, place) + 1 if place >= 0 else None
        self.findings.append(
            Finding(
                check="lint",
                severity="error" if certain and not self._doubting else "warning",
                file=path,
                line=at,
                message=message,
            )
        )

    def missing(self, path: str, at: int | str | None, message: str, certain: bool = True) -> None:
        """For a resource that is not in the project."""
        self.add(path, at, message, certain and self._has_all_resources)

    @contextmanager
    def doubting(self, doubt: bool) -> Iterator[None]:
        """With doubt, whatever is found inside is only a warning."""
        self._doubting = doubt
        yield
        self._doubting = False

    def valid_id(self, path: str, value: str) -> Id | None:
        if (wanted := Id.parse(value)).is_valid:
            return wanted
        self.add(path, value, invalid_id(value))
        return None

    def needs_file(
        self, path: str, value: Any, side: str, folder: str, suffix: str = ".json"
    ) -> None:
        """A reference from one resource to another."""
        if not isinstance(value, str) or not (wanted := self.valid_id(path, value)):
            return
        name = wanted.resource(side, folder, suffix)
        if name in self.mod.resources:
            return
        if wanted.namespace in self.namespaces:
            message = say(
                "missing-resource",
                '"{name}" needs {file}, which does not exist.',
                name=value,
                file=name,
            )
            self.missing(path, value, message)
        elif ":" not in value:
            for own in (Id(namespace, value) for namespace in sorted(self.namespaces)):
                if own.resource(side, folder, suffix) in self.mod.resources:
                    message = say(
                        "missing-namespace",
                        '"{name}" has no namespace, so it means {meant}. Write "{own}"?',
                        name=value,
                        meant=wanted,
                        own=own,
                    )
                    self.add(path, value, message, certain=False)

    def needs_entry(self, path: str, value: Any, kind: str) -> None:
        """A reference to an item or block, or with # to a tag of them."""
        if not isinstance(value, str):
            return
        if value.startswith("#"):
            self.needs_file(path, value[1:], "data", f"tags/{kind}")
            return
        registry, wanted = self.registries[kind], self.valid_id(path, value)
        if not wanted or wanted in registry.entries:
            return
        if registry.lacks(wanted):
            names = list(map(str, registry.entries)) if len(self.findings) < MAX_SUGGESTIONS else []
            # A suggestion in an error would change its identity when other entries come and go.
            message = say(
                "unregistered-entry",
                'No {kind} "{name}" is registered.',
                kind=KINDS[kind],
                name=value,
            )
            self.add(path, value, message)
            for near in difflib.get_close_matches(value, names, n=1, cutoff=0.9):
                message = say(
                    "misspelt-entry",
                    '"{name}" may be a misspelling of "{near}".',
                    name=value,
                    near=near,
                )
                self.add(path, value, message, False)
        elif wanted.namespace in self.namespaces:
            # Whatever is registered out of sight still has a model.
            models = (wanted.resource("assets", folder) for folder in MODEL_FOLDERS[kind])
            if not any(name in self.mod.resources for name in models):
                message = say(
                    "unseen-entry",
                    'There is no sign of the {kind} "{name}".',
                    kind=KINDS[kind],
                    name=value,
                )
                self.add(path, value, message, False)
        elif ":" not in value and any(entry.path == value for entry in registry.entries):
            message = say(
                "entry-without-namespace",
                '"{name}" has no namespace, so it means {meant}.',
                name=value,
                meant=wanted,
            )
            self.add(path, value, message, False)

    @cached_property
    def _has_all_resources(self) -> bool:
        """False when data generation's output is not in the project, or is made at run time."""
        generated = any("generated" in path for path in self.mod.resources.values())
        main = (self.mod.manifest or "src/").startswith("src/")
        unsaved = self.sources.mentioning("GatherDataEvent") and not generated
        return main and not unsaved and not any(map(self.sources.mentioning, RUNTIME_PACKS))


def invalid_id(name: str) -> str:
    return say(
        "invalid-id", '"{name}" is not a valid id: use a-z, 0-9, and _ - . / only.', name=name
    )


def objects(value: Any) -> Iterator[dict[str, Any]]:
    """Every JSON object in a value, at any depth."""
    waiting = [value]
    for each in waiting:
        if isinstance(each, dict):
            yield each
            waiting += each.values()
        elif isinstance(each, list):
            waiting += each


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def type_of(value: dict[str, Any]) -> str:
    """Without the namespace if it is one of Minecraft's own."""
    return str(value.get("type", "")).removeprefix("minecraft:")
