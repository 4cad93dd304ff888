"""Has Godot load an edited file, and tells where it makes something else of it."""

import posixpath
import re

from core.engines.base import Session
from core.engines.godot.runs import PROBE_FOLDER, Record, Run, run_probe
from core.engines.godot.text.document import Document, parse
from core.engines.godot.text.resources import REFERENCE, node_path
from core.engines.godot.text.transforms import PARTS
from core.index.queries import cut
from workspace.git.tree import Tree

SECONDS = 30
MAX_LINES = 15
# Godot works these out again, or keeps them in another form.
_NOT_COMPARED = re.compile(r"layout_mode|_.*|metadata/.*|script/source|tracks/.*")


def read_back(session: Session, tree: Tree, path: str, content: bytes) -> list[str]:
    """What is new since the file's version in `tree`, which the session holds."""
    if problem := session.prepare(tree):
        return [f"Godot has not read it back. {problem}"]
    suffix = posixpath.splitext(path)[1]
    files = {f"before{suffix}": tree.read(path)} if path in tree else {}
    files[f"after{suffix}"] = content
    values = {name: values_in(parse(data.decode(errors="replace"))) for name, data in files.items()}
    old, new = values.get(f"before{suffix}", {}), values[f"after{suffix}"]
    changed = [name for name in new if new[name] != old.get(name)]
    sides = [
        {"file": file, "values": {name: _compared(one[name]) for name in changed if name in one}}
        for file, one in values.items()
    ]
    run = run_probe(
        session.sandbox,
        "read_back.gd",
        {"sides": sides},
        files=files,
        timeout=10 * SECONDS,
        processor_seconds=SECONDS,
    )
    if not run.finished:
        return ["Godot stopped while it read the file back. Call verify for the cause."]
    known = set(_remarks(run, f"before{suffix}", path))
    lines = [line for line in _remarks(run, f"after{suffix}", path) if line not in known]
    if not lines:
        return ["Godot reads it back as written."]
    return ["As Godot reads it back:", *cut(list(dict.fromkeys(lines)), MAX_LINES)]


def values_in(document: Document) -> dict[str, dict[str, str]]:
    """By a node's path, or by `::` and the id of a built-in resource."""
    return {
        f"::{one.text('id')}" if one.tag == "sub_resource" else node_path(one): {
            item.key: item.value for item in one.properties
        }
        for one in document.all("node", "resource", "sub_resource")
    }


def _compared(values: dict[str, str]) -> dict[str, str]:
    is_overridden = bool(values.keys() & PARTS)
    return {
        key: text.replace("\r\n", "\n")
        for key, text in values.items()
        if not (_NOT_COMPARED.fullmatch(key) or REFERENCE.search(text))
        and not (key == "transform" and is_overridden)
    }


def _remarks(run: Run, file: str, path: str) -> list[str]:
    def own(kind: str) -> list[Record]:
        return [record for record in run.all(kind) if record["during"] == file]

    copy = re.escape(f"{PROBE_FOLDER}/{file}")
    errors = [re.sub(rf"{copy}(:\d+)?", path, one["message"]) for one in own("logged")]
    return [*errors, *(f"{one['name']}: {one['text']}" for one in own("remark"))]
