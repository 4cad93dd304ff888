"""Serves the game's files, and finds the way back from an address to a source."""

import base64
import json
import mimetypes
import os
import re
from bisect import bisect_right
from contextlib import suppress
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from .sourcemaps import SourceMap

PROJECT = Path("/work/project")
ORIGIN = "http://localhost"
LIBRARY = re.compile(r"(^|/)(node_modules|bower_components|vendor)/|[.-]min\.js$")
# A direct `eval` sees the names of the module that it stands in.
HOOK = (
    "\n;globalThis.__playproof?.module(%s, (__name) => "
    "eval(`(...__value) => __value.length ? ${__name} = __value[0] : ${__name}`));"
)
INLINE_MODULE = re.compile(rb"""(?is)(<script\b[^>]*\btype\s*=\s*["']?module[^>]*>.*?)(</script)""")
# The hook changes a module's bytes, so the hash that a page states for it cannot match.
INTEGRITY = re.compile(rb"(?i)(<(?:script|link)\b[^<>]*\s)integrity(?=\s*=)")
INLINE_SCRIPT = re.compile(r"(?is)<script\b[^>]*>(.*?)</script")
MAP_ADDRESS = re.compile(r"(?m)^//[#@] sourceMappingURL=(\S+)")
DYNAMIC_IMPORT = re.compile(rb"""(?<![\w.$])import\(\s*(["'`])[\w./@${}-]+\1\s*\)""")


class Place(NamedTuple):
    file: str
    line: int


class Statement(NamedTuple):
    offset: int
    """Where it begins in the script that was served."""
    place: Place


class Site:
    def __init__(
        self,
        folder: str,
        base: str,
        copies: dict[str, str],
        hooked: bool,
        developed: bool,
        starts: dict[str, list[list[int]]],
        names: dict[str, object],
    ) -> None:
        """`hooked`: the build has already put the modules' names within reach.

        `developed`: its author knows it only from Vite's server, which serves the sources too.
        `starts`: for each of the game's own files, the line and column of each statement.
        `names`: what the probe is told of the names in those files.
        """
        self._starts, self.names, self._developed = starts, names, developed
        self.statements = cache(self._find_statements)
        self._source = cache(self._find_source)
        self._folder, self._base = PROJECT / folder, base
        self._copies, self._hooked = copies, hooked
        self._served: dict[str, bytes] = {}
        self._line_starts = cache(self._find_line_starts)
        self._source_map = cache(self._read_source_map)

    def address(self, page: str) -> str:
        return f"{ORIGIN}{self._base}{quote(page.lstrip('/'), safe='/?=&#%')}"

    def file(self, address: str) -> Path | None:
        """Where the file would be. None for another host's, unless the project has a copy."""
        for start in sorted(self._copies, key=len, reverse=True):
            if address.startswith(start):
                rest = unquote(urlsplit(address[len(start) :]).path)
                if not rest or start.endswith("/"):
                    return PROJECT / self._copies[start] / rest.lstrip("/")
        if not address.startswith(f"{ORIGIN}/"):
            return None
        path = unquote(urlsplit(address).path)
        if not path.startswith(self._base):
            return self._folder / "(outside the base path)" / path.lstrip("/")
        file = Path(os.path.normpath(self._folder / path.removeprefix(self._base).lstrip("/")))
        return file / "index.html" if file.is_dir() else file

    def left_out(self, file: Path) -> Path | None:
        """The project's file that stands in for one that the build did not copy."""
        source = PROJECT / self.name(file)
        is_needed = self._developed and file.is_relative_to(self._folder) and not file.exists()
        return source if is_needed and source.is_file() else None

    def is_waived(self, address: str) -> bool:
        """Whether it is another host's file, and its copy in the project is empty."""
        file = None if address.startswith(f"{ORIGIN}/") else self.file(address)
        return bool(file and file.is_file() and not file.stat().st_size)

    def name(self, file: Path) -> str:
        return os.path.relpath(file, self._folder if file.is_relative_to(self._folder) else PROJECT)

    def content(self, address: str, file: Path, kind: str, is_module: bool) -> tuple[bytes, str]:
        body = file.read_bytes()
        media_type = mimetypes.guess_type(file)[0] or "application/octet-stream"
        hook = b"" if self._hooked else (HOOK % json.dumps(os.path.relpath(file, PROJECT))).encode()
        if kind == "Document" and media_type == "text/html":
            body = INTEGRITY.sub(rb"\1data-hash", body)
            # On the same line as the closing tag, so that the lines below keep their numbers.
            body = INLINE_MODULE.sub(lambda found: _hook_inline(found, hook), body)
        elif kind != "Script" or not media_type.endswith("javascript"):
            return body, media_type
        elif is_module and not LIBRARY.search(str(file)):
            body += hook
        body = DYNAMIC_IMPORT.sub(rb"(globalThis.__playproof?.until??Object)(\g<0>)", body)
        self._served[address.partition("#")[0]] = body
        return body, f"{media_type}; charset=utf-8" if b"charset" not in body[:1024] else media_type

    def place(self, address: str, line: int, column: int) -> Place | None:
        """From a line and column that count from 0 to the project's file and its line from 1."""
        file = self.file(address)
        if file is None or not file.is_file():
            return None
        if source_map := self._source_map(file):
            if not (found := source_map.find(line, column)):
                return Place("node_modules/", 0)
            return Place(self._source(file, found.source), found.source_line + 1)
        return Place(os.path.relpath(file, PROJECT), line + 1)

    def is_own(self, path: str) -> bool:
        return path in self._starts

    def position(self, address: str, start: tuple[int, int], offset: int) -> tuple[int, int]:
        starts = self._line_starts(address)
        offset += starts[min(start[0], len(starts) - 1)] + start[1]
        line = bisect_right(starts, offset) - 1
        return line, offset - starts[line]

    def _find_source(self, built: Path, source: str) -> str:
        if "://" in source:  # webpack://name/./src/main.js
            path = os.path.normpath(urlsplit(source).path.lstrip("/"))
            # It counts from webpack's `context`, which is often a folder such as src.
            inside = [own for own in self._starts if own.endswith(f"/{path}")]
            file = PROJECT / (min(inside, key=len) if inside and not self.is_own(path) else path)
        elif not (file := built.parent / source).exists():
            file = PROJECT / source  # Parcel counts from the project, not from the map.
        return os.path.relpath(file, PROJECT)

    def _find_statements(self, address: str, start: tuple[int, int]) -> list[Statement]:
        """The game's own, in order, in the script that begins at `start` of this file."""
        if address not in self._served or not (file := self.file(address)):
            return []
        found: dict[tuple[str, int, int], tuple[int, int]] = {}
        if source_map := self._source_map(file):
            # A map need not have a segment at the very start of a statement.
            written: dict[tuple[str, int], list[tuple[int, tuple[int, int]]]] = {}
            for row, segments in source_map.lines.items():
                for at, source, line, column in segments:
                    if self.is_own(path := self._source(file, source)):
                        written.setdefault((path, line + 1), []).append((column, (row, at)))
            for path in {path for path, _ in written}:
                for line, column in self._starts[path]:
                    after = [one for one in written.get((path, line), ()) if one[0] >= column]
                    if after:
                        found[path, line, column] = min(after)[1]
        else:
            path = os.path.relpath(file, PROJECT)
            found = {(path, line, at): (line - 1, at) for line, at in self._starts.get(path, ())}
        starts = self._line_starts(address)
        first = starts[min(start[0], len(starts) - 1)] + start[1]
        return sorted(
            Statement(starts[line] + column - first, Place(path, number))
            for (path, number, _), (line, column) in found.items()
            if line < len(starts)
        )

    def _find_line_starts(self, address: str) -> list[int]:
        text = self._served.get(address, b"").decode("utf-8-sig", errors="replace")
        # V8 counts in UTF-16 units, and a page's parser has turned each CRLF into one.
        if "<script" in text and text.lstrip().startswith("<"):
            text = text.replace("\r\n", "\n")
        lengths = (len(line.encode("utf-16-le")) // 2 + 1 for line in text.split("\n"))
        return list(accumulate(lengths, initial=0))

    def _read_source_map(self, file: Path) -> SourceMap | None:
        text, source_map = file.read_text(errors="replace"), SourceMap()
        is_page, is_mapped = file.suffix in (".html", ".htm"), False
        scripts = [one.span(1) for one in INLINE_SCRIPT.finditer(text)] if is_page else []
        for start, end in scripts or [(0, len(text))]:
            with suppress(OSError, ValueError, LookupError, TypeError):
                name = MAP_ADDRESS.findall(text, start, end)[-1]
                if name.startswith("data:"):
                    data = base64.b64decode(name.partition(",")[2])
                else:
                    data = (file.parent / unquote(name)).read_bytes()
                column = start - text.rfind("\n", 0, start) - 1
                source_map.add(json.loads(data), (text.count("\n", 0, start), column))
                is_mapped = True
        return source_map if is_mapped else None


def _hook_inline(found: re.Match[bytes], hook: bytes) -> bytes:
    ends_in_comment = b"//" in found[1].rpartition(b"\n")[2]
    return found[1] + (hook if ends_in_comment else hook.lstrip()) + found[2]
