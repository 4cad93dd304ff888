"""Files that are named and not there, and UIDs that lead nowhere or to two places."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from core.engines.godot import project
from core.engines.godot.errors import messages
from core.engines.godot.lint.game import MAY_BE_TESTED, Game, finding
from core.engines.godot.text.facts import Link, Resource, Script
from core.index.queries import did_you_mean, nearest
from core.verdict import Finding
from workspace.messages import say

BINARY = (*project.BINARY_RESOURCES, ".translation", ".lmbake", ".occ")
ASSETS = (*project.IMAGES, *project.SOUNDS, *project.FONTS, *project.MODELS, ".obj")
MAX_COMPARED = 2000
_TEMPLATE = re.compile(r"[%{*]|(^|/)\.")


class Files:
    def __init__(self, game: Game, is_withheld: Callable[[str], bool], withholds: bool) -> None:
        self.game, self._is_withheld, self._withholds = game, is_withheld, withholds

    def check(self, path: str, facts: Resource | Script, *, on_load: bool) -> Iterator[Finding]:
        """Either what is needed as the file loads, or all that it names for later."""
        for link in (link for link in facts.links if (link.need == "load") == on_load):
            guarded = facts.guarded if isinstance(facts, Script) and link.need != "load" else ()
            if project.resource(link.path) in guarded or link.uid in guarded:
                continue
            message, doubt = self._fault(link)
            if message and link.need == "mention":
                if isinstance(facts, Script) and self._may_be_unmeant(path, facts, link):
                    continue
                doubt = doubt or True
            elif message and link.need == "call" and not doubt:
                doubt = self._may_appear(facts)
            if message:
                yield finding(path, link.line, message, doubt)
        if on_load and isinstance(facts, Resource) and facts.has_bom:
            yield finding(path, 1, messages.byte_order_mark())
        if on_load and isinstance(facts, Resource) and facts.uid:
            source = path if path.endswith(project.TEXT_RESOURCES) else posixpath.splitext(path)[0]
            owners = sorted(self.game.owners(facts.uid.name), key=lambda name: (len(name), name))
            if source in owners[1:]:
                message = say(
                    "duplicate-uid",
                    "It has the same UID as {other}, so Godot may load either for the other.",
                    other=owners[0],
                )
                yield finding(source, 0, message)

    def _fault(self, link: Link) -> tuple[str, str | bool]:
        game, name = self.game, project.resource(link.path)
        found, there = game.resolve(link), link.path in game.view
        if found and link.path and found != link.path:
            other = project.resource(found)
            return (
                say(
                    "path-overridden-by-uid",
                    "{name} is not used: Godot loads {other}, which has its UID {uid}.",
                    name=name,
                    other=other,
                    uid=link.uid,
                )
                if there
                else say(
                    "stale-path",
                    "{name} does not exist, but Godot loads {other}, which has its UID {uid}.",
                    name=name,
                    other=other,
                    uid=link.uid,
                )
            ), True
        if found and link.uid and self._has_other_uid(found, link.uid):
            message = say(
                "stale-uid",
                "The UID {uid} is stale, so Godot falls back on {name}.",
                uid=link.uid,
                name=name,
            )
            return message, True
        if found:
            return "", False
        if not link.path:
            if not project.UID.fullmatch(link.uid):
                return "", False
            return messages.unknown_uid(link.uid), self._unread_uids(link)
        if self._is_withheld(link.path) or self._is_made(link.path):
            return "", False
        if link.need == "mention" and not link.path.endswith((*project.LOADED, *ASSETS)):
            return "", False
        game.view.files()
        if twin := self._spellings.get(link.path.lower()):
            message = messages.missing_file(name, project.resource(twin))
        else:
            near = self._near(link.path)
            message = messages.missing_file(name) + (
                did_you_mean(project.resource(near)) if near else ""
            )
        return message, self._extracted(link.path)

    def _has_other_uid(self, path: str, uid: str) -> bool:
        known = [name for name in self.game.view.names(path) if name.startswith("uid://")]
        return uid not in known and bool(known or path.endswith(project.TEXT_RESOURCES))

    def _is_made(self, path: str) -> bool:
        if path.startswith(".godot/") or self.game.view.meanings(f"made:{path}"):
            return True
        table = re.sub(r"\.[\w-]+\.translation$", ".csv", path)
        return table != path and table in self.game.view

    def _extracted(self, path: str) -> str:
        stems = (path[: match.start()] for match in re.finditer("_", path))
        models = (stem + suffix for stem in stems for suffix in project.MODELS)
        model = next((model for model in models if model in self.game.view), None)
        return (
            say("maybe-imported", "Importing {model} may make it.", model=model)
            if model and path.endswith(ASSETS)
            else ""
        )

    def _unread_uids(self, link: Link) -> str:
        files = self.game.view.files()
        if self._withholds:
            return say("maybe-hidden", "A hidden file may have it.")
        if any(path.endswith(BINARY) for path in files):
            return say("maybe-binary", "A binary resource may have it.")
        unnamed = (path for path in files if path.endswith(ASSETS) and self.game.is_scanned(path))
        if any(f"{path}.import" not in files for path in unnamed):
            return say("maybe-unimported", "An asset with no .import file may be given it.")
        return ""

    def _may_be_unmeant(self, path: str, script: Script, link: Link) -> bool:
        """A pattern, a file to write, or a test's example."""
        probes = script.guarded & {"*exists", "*file_exists"}
        is_test = re.search(r"(?i)(^|[/_])tests?[/_.]", path)
        return bool(
            _TEMPLATE.search(link.path) or probes or is_test or "writes files" in script.habits
        )

    def _may_appear(self, facts: Resource | Script) -> str:
        if isinstance(facts, Script) and facts.guarded & {"*exists", "*file_exists"}:
            return MAY_BE_TESTED
        if isinstance(facts, Script) and "writes files" in facts.habits:
            return say("maybe-written", "The script may write it first.")
        packs = self.game.with_habit("loads packs")
        return (
            say("maybe-in-pack", "A pack that {script} loads may have it.", script=packs[0])
            if packs
            else ""
        )

    def _near(self, path: str) -> str | None:
        folder, name = posixpath.split(path)
        if moved := self._by_name.get(name.lower()):
            return nearest(path, moved[:MAX_COMPARED], 0)
        stem, suffix = posixpath.splitext(name)
        beside = [posixpath.splitext(other) for other in self._by_folder[folder][:MAX_COMPARED]]
        near = nearest(stem, (other for other, ending in beside if ending == suffix))
        return posixpath.join(folder, near + suffix) if near else None

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {path.lower(): path for path in sorted(self.game.view.files())}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for folded, path in self._spellings.items():
            found[posixpath.basename(folded)].append(path)
        return found

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for folder, name in map(posixpath.split, self._spellings.values()):
            found[folder].append(name)
        return found
