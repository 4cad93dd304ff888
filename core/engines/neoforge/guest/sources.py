"""Runs in the sandbox. Prints, as JSON, the Java sources in the given folders' jars that fit.

`class NAME FOLDER...` gives the files of that class. `text WORDS FOLDER...` gives lines.
"""

import json
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MAX_FILES, MAX_LINES, LARGEST_FILE = 8, 30, 1 << 20


def entries(folders: list[str]) -> Iterator[tuple[zipfile.ZipFile, str]]:
    seen = set()
    for jar in (jar for folder in folders for jar in sorted(Path(folder).rglob("*-sources.jar"))):
        with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(jar) as archive:
            for entry in archive.infolist():
                name = entry.filename
                if name.endswith(".java") and entry.file_size < LARGEST_FILE and name not in seen:
                    seen.add(name)
                    yield archive, name


def main(mode: str, wanted: str, *folders: str) -> None:
    files: dict[str, str] = {}
    declared: list[str] = []
    used: list[str] = []
    similar: list[str] = []
    count = 0
    declares = re.compile(rf"\s*(public|protected|default)\b[^=(]*\b{re.escape(wanted)}\b")
    for archive, name in entries(list(folders)):
        count += 1
        if wanted.rpartition("/")[2].lower() in name.rpartition("/")[2].lower():
            similar.append(name)
        if mode == "class":
            if f"/{name}".endswith(f"/{wanted}.java") and len(files) < MAX_FILES:
                files[name] = archive.read(name).decode(errors="replace")
        elif wanted.encode() in (content := archive.read(name)):
            for number, line in enumerate(content.decode(errors="replace").splitlines(), 1):
                found = declared if declares.match(line) else used
                if wanted in line and len(found) < MAX_LINES:
                    found.append(f"{name}:{number}: {line.strip()[:200]}")
    lines = (declared + used)[:MAX_LINES]
    print(json.dumps({"count": count, "files": files, "lines": lines, "similar": similar[:20]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
