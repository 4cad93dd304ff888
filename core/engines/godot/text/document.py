"""Scenes, resources, .import files and project.godot: sections of properties, with no loss.

Values stay as they were written. `str(parse(text)) == text` for any text at all.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

STRING = r'"(?:[^"\\]++|\\.)*+"'
_BLANK = re.compile(r"(?:[\s\ufeff]++|;[^\n]*+)*+")
_TAIL = re.compile(r"[ \t\r]*+(?:;[^\n]*+)?\n?")
_TAG = re.compile(r"\[[ \t]*+([^\s\]]*+)")
_ATTRIBUTE = re.compile(r"(\s*+)(\w++)\s*+=\s*+")
_CLOSE = re.compile(r"\s*+\]")
_NAME = re.compile(r"[^\]\n=]*+\]")
_KEY = re.compile(rf'({STRING}|[^=\n"]++)[ \t]*+=\s*+', re.DOTALL)
_FLAT = rf'\((?:[^"()\[\]{{}}]++|{STRING})*+\)'
_WORD = re.compile(rf'(?:[^"()\[\]{{}}\s;]++|{STRING}|[ \t]*+{_FLAT})*+', re.DOTALL)
_INSIDE = re.compile(rf'(?:[^"()\[\]{{}};]++|{STRING}|{_FLAT}|;[^\n]*+)*+', re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
_PAIRS = {"(": ")", "[": "]", "{": "}"}


@dataclass(slots=True, eq=False)
class Property:
    key: str
    value: str
    line: int
    lead: str
    """The blank lines and comments before it."""
    head: str
    """The key and the equals sign, as written."""
    tail: str

    def __str__(self) -> str:
        return f"{self.lead}{self.head}{self.value}{self.tail}"


@dataclass(slots=True, eq=False)
class Section:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    line: int = 0
    lead: str = ""
    header: str = ""
    tail: str = ""
    properties: list[Property] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.lead}{self.header}{self.tail}{''.join(map(str, self.properties))}"

    def text(self, attribute: str) -> str:
        return unquote(self.attributes.get(attribute, ""))

    def get(self, key: str) -> Property | None:
        return next((item for item in reversed(self.properties) if item.key == key), None)

    def value(self, key: str) -> str:
        return item.value if (item := self.get(key)) else ""

    def set_attribute(self, name: str, value: str | None) -> None:
        """None removes it. The rest of the header keeps its bytes."""
        for match, end in _attributes(self.header, self.header.index(self.tag) + len(self.tag)):
            if match[2] == name:
                kept = match.start() if value is None else match.end()
                self.header = f"{self.header[:kept]}{value or ''}{self.header[end:]}"
                break
        else:
            if value is not None:
                self.header = f"{self.header[:-1]} {name}={value}]"
        if value is None:
            self.attributes.pop(name, None)
        else:
            self.attributes[name] = value


@dataclass(slots=True)
class Document:
    sections: list[Section]
    """The first has no tag, and holds what stands before any header."""
    rest: str = ""
    """Blank lines at the end, or all from the first thing that does not parse."""
    broken_at: int = 0

    def __str__(self) -> str:
        return "".join(map(str, self.sections)) + self.rest

    def all(self, *tags: str) -> list[Section]:
        return [section for section in self.sections if section.tag in tags]


def parse(text: str) -> Document:
    sections = [Section("")]
    position = counted = 0
    line = 1
    while (start := _end(_BLANK, text, position)) < len(text):
        line += text.count("\n", counted, start)
        counted, lead = start, text[position:start]
        if tag := _TAG.match(text, start):
            attributes, end = {}, tag.end()
            for match, end in _attributes(text, tag.end()):
                attributes[match[2]] = text[match.end() : end]
            if not (close := (_CLOSE if attributes else _NAME).match(text, end)):
                return Document(sections, text[position:], line)
            end = close.end()
            position = _end(_TAIL, text, end)
            sections.append(
                Section(tag[1], attributes, line, lead, text[start:end], text[end:position])
            )
        elif (key := _KEY.match(text, start)) and (end := value_end(text, key.end())):
            position = _end(_TAIL, text, end)
            name, value = unquote(key[1].rstrip()), text[key.end() : end]
            sections[-1].properties.append(
                Property(name, value, line, lead, key[0], text[end:position])
            )
        else:
            return Document(sections, text[position:], line)
    return Document(sections, text[position:])


def value_end(text: str, start: int) -> int:
    """Where the value that begins here ends, or 0 if it is empty or never closed."""
    position = start
    closers: list[str] = []
    while True:
        position = _end(_INSIDE if closers else _WORD, text, position)
        mark = text[position : position + 1]
        if mark in _PAIRS:
            closers.append(_PAIRS[mark])
        elif not closers:
            return position if position > start and mark != '"' else 0
        elif mark != closers.pop():
            return 0
        position += 1


def unquote(value: str) -> str:
    """The text of a string, StringName or NodePath. Any other value is returned as it is."""
    if value.startswith('NodePath("'):
        value = value[9:-1]
    if not value.endswith('"') or '"' not in value[:2]:
        return value
    return unescape(value[value.index('"') + 1 : -1])


def unescape(text: str) -> str:
    def meant(match: re.Match[str]) -> str:
        if len(match[1]) == 1:
            return _ESCAPED.get(match[1], match[1])
        code = int(match[1][1:], 16)
        return "\ufffd" if 0xD800 <= code < 0xE000 else chr(code)

    return _ESCAPE.sub(meant, text) if "\\" in text else text


def quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def strings(value: str) -> list[str]:
    return [unescape(found[1:-1]) for found in re.findall(STRING, value, re.DOTALL)]


def _attributes(text: str, position: int) -> Iterator[tuple[re.Match[str], int]]:
    """Each `name=`, with the end of its value."""
    while (match := _ATTRIBUTE.match(text, position)) and (
        position := value_end(text, match.end())
    ):
        yield match, position


def _end(pattern: re.Pattern[str], text: str, position: int) -> int:
    return match.end() if (match := pattern.match(text, position)) else position
