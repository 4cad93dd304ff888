"""Joins two edits of one scene or resource, property by property.

Merging by lines fails here: each time that the editor saves, it may renumber the external
resources, give the nodes ids and respell their numbers.
"""

import posixpath
import re
from copy import deepcopy

from core.engines.godot.text.document import STRING, Document, Section, parse, quote
from core.engines.godot.text.resources import REFERENCE, connection, node_path

Key = tuple[str, str]
"""A section's tag, and what tells it from others of that tag."""
Fact = tuple[Key, str]
"""A section's property, its attribute as `@name`, or with "" that the section is there."""

_BOOKKEEPING = ("id", "uid", "unique_id", "load_steps", "format", "parent_id_path")
_SPELLING = re.compile(rf"({STRING})|(?<=\d)\.0\b|\s+", re.DOTALL)
_TAGS_IN_ORDER = ("ext_resource", "sub_resource", "resource", "node", "connection", "editable")


class _Version:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.sections = {_key(one): one for one in document.all(*_TAGS_IN_ORDER)}
        self.paths = {one.text("id"): one.text("path") for one in document.all("ext_resource")}
        self.facts: dict[Fact, str] = {}
        for key, section in self.sections.items():
            if section.tag != "ext_resource":
                named = section.attributes.items()
                values = {f"@{name}": value for name, value in named if name not in _BOOKKEEPING}
                values |= {item.key: item.value for item in section.properties} | {"": ""}
                self.facts |= {(key, name): self._plain(value) for name, value in values.items()}

    def changes_from(self, base: "_Version") -> dict[Fact, str | None]:
        both = self.facts | base.facts
        return {at: self.facts.get(at) for at in both if self.facts.get(at) != base.facts.get(at)}

    def order_among(self, other: "_Version") -> list[Key]:
        return [key for key in self.sections if key[0] == "node" and key in other.sections]

    def needs(self) -> set[Key]:
        """What it names and does not hold, such as a node inside an instance."""
        named = {
            ("sub_resource", name)
            for value in self.facts.values()
            for kind, name in REFERENCE.findall(value)
            if kind == "Sub"
        }
        for (tag, name), section in self.sections.items():
            if tag == "node":
                named.add(("node", posixpath.dirname(name) or "."))
            elif tag == "connection":
                wire = connection(section)
                named |= {("node", wire.source), ("node", wire.target)}
        return named - self.sections.keys()

    def _plain(self, value: str) -> str:
        value = _SPELLING.sub(lambda found: found[1] or "", value.replace("\r\n", "\n"))
        return REFERENCE.sub(
            lambda one: f"Ext({self.paths.get(one[2])})" if one[1] == "Ext" else one[0], value
        )


def merged(base_text: str, our_text: str, their_text: str) -> str | None:
    """Their text with our edits made to it. None if the two do not fit together."""
    base, ours, theirs = (_Version(parse(text)) for text in (base_text, our_text, their_text))
    if any(one.document.broken_at for one in (base, ours, theirs)):
        return None
    our_changes, their_changes = ours.changes_from(base), theirs.changes_from(base)
    if ours.order_among(base) != base.order_among(ours) or _clash(our_changes, their_changes):
        return None
    needed = ours.needs() | theirs.needs()
    editing = _Editing(ours, theirs)
    editing.apply({at: value for at, value in our_changes.items() if at not in their_changes})
    editing.drop_unused(base.sections.keys() - ours.sections.keys())
    text = str(theirs.document)
    result = _Version(parse(text))
    return text if not result.document.broken_at and result.needs() <= needed else None


def _clash(ours: dict[Fact, str | None], theirs: dict[Fact, str | None]) -> bool:
    for one, other in ((ours, theirs), (theirs, ours)):
        for (key, name), value in one.items():
            is_to_removed = value is not None and other.get((key, ""), "") is None
            if is_to_removed or other.get((key, name), value) != value:
                return True
    return False


class _Editing:
    """Changes the target's document in place."""

    def __init__(self, source: _Version, target: _Version) -> None:
        self._source, self._target = source, target

    def apply(self, changes: dict[Fact, str | None]) -> None:
        sections = self._target.sections
        for (key, name), value in changes.items():
            if name == "" and value is None:
                self._target.document.sections.remove(sections.pop(key))
            elif name == "":
                self._add(key)
        for (key, name), value in changes.items():
            if name and key in sections:
                self._set(key, name, is_removed=value is None)

    def drop_unused(self, keys: set[Key]) -> None:
        document = self._target.document
        used = {name for kind, name in REFERENCE.findall(str(document)) if kind == "Ext"}
        for section in document.all("ext_resource"):
            if _key(section) in keys and section.text("id") not in used:
                document.sections.remove(section)

    def _add(self, key: Key) -> Section:
        """After the one that it follows in the source, or else first of its kind."""
        sections, known = self._target.document.sections, self._target.sections
        keys = list(self._source.sections)
        earlier = [one for one in keys[: keys.index(key)] if one[0] == key[0] and one in known]
        later_tags = _TAGS_IN_ORDER[_TAGS_IN_ORDER.index(key[0]) :]
        first = next((at for at, one in enumerate(sections) if one.tag in later_tags), None)
        at = sections.index(known[earlier[-1]]) + 1 if earlier else first or len(sections)
        _end_line(sections[at - 1])
        known[key] = added = deepcopy(self._source.sections[key])
        _end_line(added)
        sections.insert(at, added)
        return added

    def _set(self, key: Key, name: str, *, is_removed: bool) -> None:
        section, source = self._target.sections[key], self._source.sections.get(key)
        if name.startswith("@"):
            value = None if is_removed or not source else source.attributes[name[1:]]
            section.set_attribute(name[1:], value and self._with_own_ids(value))
            return
        old, new = section.get(name), deepcopy(source and source.get(name))
        if source and new and old:
            old.value = self._with_own_ids(new.value)
        elif source and new:
            # A script comes before its variables, and a layout before its offsets.
            names = [item.key for item in source.properties]
            earlier = [item for one in names[: names.index(name)] if (item := section.get(one))]
            at = max(map(section.properties.index, earlier), default=-1) + 1
            _end_line(section)
            new.value, new.tail = self._with_own_ids(new.value), new.tail or "\n"
            section.properties.insert(at, new)
        elif old:
            section.properties.remove(old)

    def _with_own_ids(self, value: str) -> str:
        def renumbered(found: re.Match[str]) -> str:
            if found[1] != "Ext" or found[2] not in self._source.paths:
                return found[0]
            key = "ext_resource", self._source.paths[found[2]]
            if key not in self._target.sections:
                name = found[2]
                while name in self._target.paths:
                    name += "_"
                self._add(key).set_attribute("id", quote(name))
                self._target.paths[name] = key[1]
            return f"ExtResource({self._target.sections[key].attributes['id']})"

        return REFERENCE.sub(renumbered, value)


def _key(section: Section) -> Key:
    if section.tag == "node":
        return "node", node_path(section)
    if section.tag == "connection":
        return "connection", " ".join(map(section.text, ("signal", "from", "to", "method")))
    return section.tag, section.text("id" if section.tag == "sub_resource" else "path")


def _end_line(section: Section) -> None:
    last = section.properties[-1] if section.properties else section
    last.tail += "" if last.tail.endswith("\n") else "\n"
