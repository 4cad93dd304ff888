"""A scene's or resource's text while it is edited. What no edit touches keeps its bytes."""

import posixpath
import re

from core.engines.godot.text.document import Property, Section, parse, quote, strings
from core.engines.godot.text.resources import REFERENCE, node_path
from workspace.errors import BadInput

HEADERS = {".tscn": "gd_scene", ".tres": "gd_resource"}
ORDER = (
    *("", *HEADERS.values(), "ext_resource", "sub_resource"),
    *("resource", "node", "connection", "editable"),
)
SPACED = ("sub_resource", "resource", "node")
Used = set[tuple[str, str]]
EMPTY = {".tscn": b"[gd_scene format=3]\n", ".tres": b'[gd_resource type="" format=3]\n'}


def within(path: str, top: str) -> bool:
    return top == "." or path == top or path.startswith(f"{top}/")


def child_path(parent: str, name: str) -> str:
    return posixpath.normpath(f"{parent}/{name}")


class Draft:
    def __init__(self, path: str, content: bytes) -> None:
        text = content.decode(errors="surrogateescape")
        self.path, self.document = path, parse(text)
        if self.document.broken_at or not self.document.all(HEADERS[path[-5:]]):
            line = self.document.broken_at or 1
            raise BadInput(f"{path} does not parse at line {line}. Mend it as text first.")
        self.sections = self.document.sections
        self.newline = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        self._used_before = self._used([])

    def content(self) -> bytes:
        """Resources that the edits left unused are dropped."""
        # What was unused from the start is left alone, and so is all that it names.
        idle = [
            one for one in self.document.all("sub_resource") if _key(one) not in self._used_before
        ]
        unused = self._used_before - self._used(idle)
        for section in self.document.all("ext_resource", "sub_resource"):
            if _key(section) in unused:
                self.remove(section)
        parts: list[Section | Property] = []
        for section in self.sections[1:]:
            parts += [section, *section.properties]
        for part in parts[:-1]:
            part.tail = part.tail or self.newline  # The file may have ended without one.
        return str(self.document).encode(errors="surrogateescape")

    def node(self, path: str) -> Section | None:
        return next((one for one in self.document.all("node") if node_path(one) == path), None)

    def branch(self, top: str) -> list[Section]:
        return [one for one in self.document.all("node") if within(node_path(one), top)]

    def built_in(self, value: str) -> list[Section]:
        """The sub-resources that a value names."""
        names = {name for kind, name in REFERENCE.findall(value) if kind == "Sub"}
        subs = self.document.all("sub_resource") if names else ()
        return [section for section in subs if section.text("id") in names]

    def file_of(self, value: str) -> str:
        """The path of the external resource that a value is. Empty for any other value."""
        found = REFERENCE.fullmatch(value)
        for section in self.document.all("ext_resource"):
            if found and found.groups() == _key(section):
                return section.text("path").removeprefix("res://")
        return ""

    def held(self, value: str) -> Section:
        """The built-in resource that a value is."""
        if path := self.file_of(value):
            raise BadInput(f"That is in {path}. Edit that file.")
        if not (REFERENCE.fullmatch(value) and (found := self.built_in(value))):
            raise BadInput("It holds no such resource that is built into this file.")
        return found[0]

    def add(self, tag: str, attributes: dict[str, str], before: Section | None = None) -> Section:
        """After the last of its kind, unless it has to stand before another."""
        header = " ".join([tag, *(f"{name}={value}" for name, value in attributes.items())])
        section = Section(tag, attributes, header=f"[{header}]", tail=self.newline)
        earlier = ORDER[: ORDER.index(tag) + 1]
        last = max(at for at, other in enumerate(self.sections) if other.tag in earlier)
        if tag in SPACED or self.sections[last].tag != tag:
            section.lead = self.newline
        self.sections.insert(self.sections.index(before) if before else last + 1, section)
        return section

    def remove(self, section: Section) -> None:
        at = self.sections.index(section)
        del self.sections[at]
        if at < len(self.sections) and not self.sections[at].lead:
            self.sections[at].lead = section.lead

    def place(self, top: str, index: int | None) -> None:
        """Puts a branch among its siblings: last, or at the index. Order in the file decides."""
        branch, parent = self.branch(top), posixpath.dirname(top) or "."
        moved = frozenset(branch)
        self.sections[:] = [section for section in self.sections if section not in moved]
        siblings = [one for one in self.branch(parent) if one.text("parent") == parent]
        if index is not None and index < len(siblings):
            at = self.sections.index(siblings[index])
        else:
            while not (family := self.branch(parent)):
                parent = posixpath.dirname(parent) or "."
            at = self.sections.index(family[-1]) + 1
        self.sections[at:at] = branch

    def place_after(self, top: str, original: str) -> None:
        """Puts the copy of a branch right after it."""
        parent = posixpath.dirname(top) or "."
        siblings = [one for one in self.branch(parent) if one.text("parent") == parent]
        siblings.remove(copy := self.branch(top)[0])
        at = siblings.index(self.branch(original)[0]) + 1
        self.place(top, at)
        # Among inherited siblings, a node says its own position.
        for section in (copy, *siblings[at:]):
            if (index := section.text("index")).isdecimal():
                section.set_attribute("index", quote(str(int(index) + 1)))

    def set(self, section: Section, key: str, value: str | None, at: int | None = None) -> None:
        """A new property goes last, or at that index. None removes one."""
        if value is None:
            section.properties = [item for item in section.properties if item.key != key]
            return
        value = value.replace("\r\n", "\n").replace("\n", self.newline)
        if item := section.get(key):
            item.value = value
        else:
            head = key if re.fullmatch(r"[\w/.:-]+", key, re.ASCII) else quote(key)
            item = Property(key, value, 0, "", f"{head} = ", self.newline)
            section.properties.insert(len(section.properties) if at is None else at, item)

    def set_holds_node(self, section: Section, key: str, holds: bool) -> None:
        """Godot turns a path into its node only for the properties that the header lists."""
        had = strings(section.attributes.get("node_paths", ""))
        if holds != (key in had):
            keys = [*had, key] if holds else [other for other in had if other != key]
            listed = f"PackedStringArray({', '.join(map(quote, keys))})"
            section.set_attribute("node_paths", listed if keys else None)

    def external(self, path: str, kind: str, uid: str) -> str:
        for section in self.document.all("ext_resource"):
            if section.text("path") == f"res://{path}":
                return f"ExtResource({section.attributes['id']})"
        stem = re.sub(r"\W", "", posixpath.basename(path).partition(".")[0], flags=re.ASCII)
        name = self._free_id("ext_resource", f"{{}}_{stem}")
        values = {"type": kind, "uid": uid, "path": f"res://{path}", "id": name}
        self.add("ext_resource", {key: quote(value) for key, value in values.items() if value})
        return f'ExtResource("{name}")'

    def internal(self, kind: str, holder: Section | None) -> Section:
        """A resource has to stand before any other that names it."""
        before = holder if holder and holder.tag == "sub_resource" else None
        name = self._free_id("sub_resource", f"{kind}_{{}}")
        return self.add("sub_resource", {"type": quote(kind), "id": quote(name)}, before)

    def _free_id(self, tag: str, pattern: str) -> str:
        taken = {section.text("id") for section in self.document.all(tag)}
        names = map(pattern.format, range(len(taken) + 1, 2 * len(taken) + 2))
        name = next(name for name in names if name not in taken)
        self._used_before.add((tag[:3].title(), name))
        return name

    def _used(self, kept: list[Section]) -> Used:
        subs = {_key(section): section for section in self.document.all("sub_resource")}
        users = [*self.document.all("node", "resource", "connection"), *kept]
        used: Used = set()
        for section in users:
            for key in REFERENCE.findall(str(section)):
                if key not in used and key in subs:
                    users.append(subs[key])
                used.add(key)
        return used


def _key(section: Section) -> tuple[str, str]:
    return section.tag[:3].title(), section.text("id")
