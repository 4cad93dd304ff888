"""Keeps the sandbox's project imported, and runs Godot's slow import only when it could matter.

The import's log says less each time it is run, so faults are left for the probes to find. The
import only prepares files; what it leaves behind is the same whether it started warm or cold.
"""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path

from pydantic import BaseModel, ValidationError

from sandbox.engines.godot import project
from sandbox.engines.godot.runs import exhausted, run_import
from sandbox.engines.godot.versions import BUILD
from sandbox.git.tree import Change, File, Tree
from sandbox.isolation import Sandbox
from sandbox.verdict import Finding
from sandbox.verifier import verifier_version

IMPORT_SECONDS = 300
"""And one more for each file."""
CACHE = ".godot"
RECORD = f"{CACHE}/playproof.json"
LOADED_RECORD = f"{CACHE}/playproof-loaded.json"
CLASSES = f"{CACHE}/global_script_class_cache.cfg"
KEPT = (
    RECORD,
    LOADED_RECORD,
    CLASSES,
    f"{CACHE}/uid_cache.bin",
    f"{CACHE}/extension_list.cfg",
    f"{CACHE}/imported",
)
# Each is imported from its own bytes alone, unlike a model or a bitmap font.
SELF_CONTAINED = (
    *(".png", ".jpg", ".jpeg", ".webp", ".svg", ".bmp", ".tga", ".exr", ".hdr"),
    *(".wav", ".ogg", ".mp3", ".ttf", ".otf", ".woff", ".woff2"),
)

_SEAL = f"""cd {CACHE} && {{
cat global_script_class_cache.cfg uid_cache.bin extension_list.cfg
find imported -type f -printf '%p %s %T@\\n' | sort
}} | sha256sum"""
_PRUNE = f"""cat >/tmp/reusable
find {CACHE}/imported -type f -print0 | grep -zvFf /tmp/reusable | xargs -0 rm -f"""
_DECLARATION = re.compile(r"(?m)^(?![ \t]*#).*(?:\bclass_name\b|\bextends\b|@icon|@abstract).*")


class Record(BaseModel):
    """Lies in the sandbox beside what it describes, and travels with it to the host's cache."""

    maker: str
    tree: str
    made: dict[str, str]
    """The blob of each file that the import wrote outside .godot."""
    seal: str
    """Shows whether a game has written in .godot since."""


class Imports:
    def __init__(self, sandbox: Sandbox, cache: Path | None) -> None:
        self._sandbox = sandbox
        self._archive = cache / "godot-import" if cache else None
        self._unsaved = False
        self.made: dict[str, str] = {}
        self.faults: list[Finding] = []
        """What kept Godot from opening the project at all."""

    def hold(self, tree: Tree, wanted: Collection[str] = ()) -> str:
        """Makes the sandbox hold the tree, imported. Returns why it could not, if so.

        `wanted` names files for the import to make, even if nothing else calls for one.
        """
        self.faults = []
        record = self._record(tree)
        if record is None and self._archive and self._archive.exists():
            self._sandbox.hold(tree)
            self._sandbox.restore(self._archive)
            record = self._record(tree)
        if record is None:
            return self._import(tree, reusable=[], made={})
        before = Tree(tree.git, record.tree)
        changes = [
            change
            for change in tree.changes_from(before)
            if not (change.new and record.made.get(change.path) == change.new.blob)
        ]
        lacking = not record.made.keys() >= set(wanted)
        if lacking or any(_needs_import(change, before, tree) for change in changes):
            return self._import(tree, *_reusable(changes, before, tree, record.made))
        self._hold_with(tree, record.made)
        return ""

    def save(self) -> None:
        if self._archive and (self._unsaved or not self._archive.exists()):
            self._sandbox.export(KEPT, self._archive)
            self._unsaved = False

    def _import(self, tree: Tree, reusable: list[str], made: dict[str, str]) -> str:
        self._unsaved, self.made = False, {}
        self._sandbox.hold(_with_made(tree, made), spare=[f"{CACHE}/imported"])
        digests = (hashlib.md5(project.resource(path).encode()).hexdigest() for path in reusable)
        self._sandbox.run(["sh", "-c", _PRUNE], stdin="\n".join(digests), timeout=60)
        seconds = IMPORT_SECONDS + len(tree.files)
        result = run_import(self._sandbox, timeout=seconds)
        if result.timed_out:
            return f"Godot's import did not end within {seconds // 60} minutes."
        if lack := exhausted(result):
            return f"Godot's import ran out of the sandbox's {lack}."
        if result.exit_code or not self._sandbox.get([CLASSES]):
            self.faults = _unparsed_settings(result.stderr)
            if self.faults:
                return "Godot cannot open the project."
            return f"Godot's import stopped early, with exit status {result.exit_code}."
        written = [path for path in self._sandbox.changed() if _may_be_made(tree, path)]
        contents = self._sandbox.get(written, limit=self._sandbox.limits.disk)
        made = made | {path: str(tree.git.create_blob(data)) for path, data in contents.items()}
        record = Record(maker=self._maker(), tree=tree.id, made=made, seal=self._seal())
        self._sandbox.put({RECORD: record.model_dump_json().encode()})
        self._hold_with(tree, made)
        self._unsaved = True
        return ""

    def _hold_with(self, tree: Tree, made: dict[str, str]) -> None:
        self._sandbox.hold(_with_made(tree, made), spare=KEPT)
        self.made = made

    def _record(self, tree: Tree) -> Record | None:
        try:
            record = Record.model_validate_json(self._sandbox.get([RECORD]).get(RECORD, b""))
            known = all(name in tree.git for name in (record.tree, *record.made.values()))
        except (ValidationError, ValueError):
            return None
        current = known and record.maker == self._maker() and record.seal == self._seal()
        return record if current else None

    def _maker(self) -> str:
        return f"{verifier_version()} {self._sandbox.environment.get(BUILD, '')}"

    def _seal(self) -> str:
        return self._sandbox.run(["sh", "-c", _SEAL], timeout=60).stdout


def _unparsed_settings(log: str) -> list[Finding]:
    """The one thing taken from the log: Godot stops here, before any probe or project code runs."""
    return [
        Finding(check="build", severity="error", file=project.SETTINGS, line=int(line), message=why)
        for line, why in re.findall(r"Error parsing '.*project.godot' at line (\d+): (.*)", log)[:1]
    ]


def _may_be_made(tree: Tree, path: str) -> bool:
    """Whatever else an editor plugin rewrote is put back: the verdict is on the tree as given."""
    inside = not any(name.startswith(".") for name in path.split("/"))
    return inside and (path.endswith(project.COMPANIONS) or path not in tree)


def _with_made(tree: Tree, made: dict[str, str]) -> Tree:
    files = {path: File(blob) for path, blob in made.items() if _may_be_made(tree, path)}
    # A committed .godot is another machine's cache.
    return tree.with_files({CACHE: None, **files})


def _needs_import(change: Change, before: Tree, after: Tree) -> bool:
    path = change.path
    if path.endswith(project.NEVER_IMPORTED) and f"{path}.import" not in after:
        return False
    if path.endswith((*project.SCRIPTS, *project.SHADERS, *project.TEXT_RESOURCES)):
        return _as_imported(before, path) != _as_imported(after, path)
    return not path.startswith(f"{CACHE}/")


def _as_imported(tree: Tree, path: str) -> object:
    """All that the import takes from a script, shader or text resource."""
    if path not in tree:
        # A script with no class name and no UID is loaded by its path, imported or not.
        return [] if path.endswith(project.SCRIPTS) and f"{path}.uid" not in tree else None
    if path.endswith(project.TEXT_RESOURCES):
        return re.sub(r" load_steps=\d+", "", project.header(tree, path))
    text = tree.text(path)
    if "@tool" in text:  # It runs inside the import.
        return text
    if "class_name" not in text:
        return []
    # Whether the parser gets as far as the class's name depends on all that stands before it.
    return text[: text.index("class_name")], _DECLARATION.findall(text)


def _reusable(
    changes: list[Change], before: Tree, after: Tree, made: dict[str, str]
) -> tuple[list[str], dict[str, str]]:
    """The assets whose imported form still holds, and the made files that go with them."""
    changed = {change.path for change in changes}
    tools = (
        "@tool" in tree.text(path)
        for path in changed
        for tree in (before, after)
        if path.endswith(project.SCRIPTS) and path in tree
    )
    if project.SETTINGS in changed or any(tools):
        return [], {}
    settings = [path for path in (*after.files, *made) if path.endswith(".import")]
    assets = [path.removesuffix(".import") for path in settings]
    if all(change.new and change.path.endswith((".gd", ".gd.uid", ".tscn")) for change in changes):
        return assets, {path: blob for path, blob in made.items() if not path.endswith(".uid")}
    assets = [
        path
        for path in assets
        if path.endswith(SELF_CONTAINED)
        and path in after.files
        and changed.isdisjoint((path, f"{path}.import"))
    ]
    kept = (f"{path}.import" for path in assets)
    return assets, {path: made[path] for path in kept if path in made}
