"""Keeps the sandbox's project imported, and runs Godot's slow import only when it could matter.

The import's log says less each time it is run, so faults are left for the probes to find. The
import only prepares files; what it leaves behind is the same whether it started warm or cold.
"""

import hashlib
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from pydantic import BaseModel

from core.engines.godot import ENGINE, project
from core.engines.godot.binary.versions import BUILD
from core.engines.godot.runs import run_import
from core.engines.godot.warm.notes import NOTES, Notes, changes_since
from core.index.store import View, index_of
from core.verdict import Finding
from sandbox.isolation import Sandbox
from workspace.git.tree import Change, File, Tree
from workspace.messages import say

IMPORT_SECONDS = 300
"""And one more for each file."""
CACHE = ".godot"
IMPORTED, LOADED = "imported", "loaded"
"""The names of two notes. What was loaded holds only until the next import."""
CLASSES = f"{CACHE}/global_script_class_cache.cfg"
KEPT = (
    NOTES,
    CLASSES,
    f"{CACHE}/uid_cache.bin",
    f"{CACHE}/extension_list.cfg",
    f"{CACHE}/imported",
)
SHELF = f"{CACHE}/shelf"
"""Earlier imports, as hard links. A judge goes back and forth between a base and a candidate."""
MAX_SHELVED = 2
# Each is imported from its own bytes alone, unlike a model or a bitmap font.
SELF_CONTAINED = (*project.IMAGES, *project.SOUNDS, *project.FONTS)

_SEAL = f"""cd {CACHE} && {{
cat global_script_class_cache.cfg uid_cache.bin extension_list.cfg
find imported -type f -printf '%p %s %T@\\n' | sort
}} | sha256sum"""
# Each script is given a place on the shelf as $0.
_SHELVE = f"""cd {CACHE} && rm -rf "shelf/$0" && mkdir -p "shelf/$0" && cp -al imported "shelf/$0"
cp -p global_script_class_cache.cfg uid_cache.bin extension_list.cfg "shelf/$0" """
_UNSHELVE = f"""cd {CACHE} && rm -rf imported uid_cache.bin extension_list.cfg
cp -alf "shelf/$0/imported" . && cp -p "shelf/$0"/*.* ."""
_PRUNE = f"""cat >/tmp/reusable
find {CACHE}/imported -type f -print0 | grep -zvFf /tmp/reusable | xargs -0 rm -f"""
_DECLARATION = re.compile(r"(?m)^(?![ \t]*#).*(?:\bclass_name\b|\bextends\b|@icon|@abstract).*")


class Imported(BaseModel):
    godot: str
    tree: str
    held: str
    """That tree, with the files that the import wrote outside .godot."""
    seal: str
    """Shows whether a game has written in .godot since."""


class Imports:
    held: Tree
    """What the last `hold` left in the sandbox, if it succeeded."""

    def __init__(self, sandbox: Sandbox, notes: Notes, cache: Path | None) -> None:
        self._sandbox, self._notes = sandbox, notes
        self._archive = cache / "godot-import" if cache else None
        self._unsaved = False
        self._whole = ""
        self._shelved: list[tuple[int, Imported]] = []
        """With their places, the one that was used last at the end."""
        self.faults: list[Finding] = []
        """What kept Godot from opening the project at all."""

    def hold(self, tree: Tree, wanted: Collection[str] = ()) -> str:
        """Makes the sandbox hold the tree, imported. Returns why it could not, if so.

        `wanted` names files for the import to make, even if nothing else calls for one.
        """
        self.faults = []
        last = self._last(tree)
        if last is None and self._archive and self._archive.exists():
            self._sandbox.hold(_with_made(tree, {}))
            self._sandbox.restore(self._archive)
            self._notes.read_again()
            last = self._last(tree)
        if last and not _serves(last, tree, wanted):
            last = self._exchanged(last, tree, wanted)
        if last is None:
            return self._import(tree, reusable=[], made={})
        before, held = Tree(tree.git, last.tree), Tree(tree.git, last.held)
        changes = _changes(last, tree)
        if not _serves(last, tree, wanted):
            earlier = held.changes_from(before)
            made = {path: new for path, _, new in earlier if new and new.blob in tree.git}
            return self._import(tree, *_reusable(changes, before, tree, made))
        self._hold(held.with_files({change.path: change.new for change in changes}))
        return ""

    def save(self) -> None:
        if self._archive and (self._unsaved or not self._archive.exists()):
            self._sandbox.export(KEPT, self._archive)
            self._unsaved = False

    def _exchanged(self, last: Imported, tree: Tree, wanted: Collection[str]) -> Imported | None:
        """Shelves the last import, and brings back an earlier one if that serves the tree."""
        fitting = [
            (place, one)
            for place, one in self._shelved
            if one.godot == last.godot and _is_whole(one, tree) and _serves(one, tree, wanted)
        ][-1:]
        own = [entry for entry in self._shelved if entry[1] == last]
        others = [entry for entry in self._shelved if entry not in own + fitting]
        kept = (others + fitting)[1 - MAX_SHELVED :]
        if not own:
            free = min(set(range(MAX_SHELVED)) - {place for place, _ in kept})
            self._sandbox.run(["sh", "-c", _SHELVE, str(free)], timeout=300)
            own = [(free, last)]
        self._shelved = kept + own
        for place, earlier in fitting:
            self._sandbox.run(["sh", "-c", _UNSHELVE, str(place)], timeout=300)
            self._notes.drop(LOADED)
            self._notes.put(IMPORTED, earlier)
            return self._last(tree)
        return last

    def _import(self, tree: Tree, reusable: list[str], made: dict[str, File]) -> str:
        self._unsaved = False
        self._notes.drop(IMPORTED)
        self._notes.drop(LOADED)
        self._sandbox.hold(_with_made(tree, made), spare=[f"{CACHE}/imported", SHELF])
        digests = (hashlib.md5(project.resource(path).encode()).hexdigest() for path in reusable)
        self._sandbox.run(["sh", "-c", _PRUNE], stdin="\n".join(digests), timeout=60)
        problem = self._run(tree)
        # Files of a kind that a script loads are passed over until Godot starts knowing its class.
        if not problem and View(index_of(ENGINE, tree)).meanings("extends:ResourceFormatLoader"):
            problem = self._run(tree)
        if problem:
            return problem
        written = [path for path in self._sandbox.changed() if _may_be_made(tree, path)]
        contents = self._sandbox.get(written, limit=self._sandbox.limits.disk)
        made |= {path: File(str(tree.git.create_blob(data))) for path, data in contents.items()}
        self._hold(held := _with_made(tree, made))
        imported = Imported(godot=self._godot(), tree=tree.id, held=held.id, seal=self._seal())
        self._notes.put(IMPORTED, imported)
        self._unsaved = True
        return ""

    def _run(self, tree: Tree) -> str:
        seconds = IMPORT_SECONDS + len(tree.files)
        result = run_import(self._sandbox, timeout=seconds)
        if result.timed_out:
            return say(
                "import-timed-out",
                "Godot's import did not end within {minutes} minutes.",
                minutes=seconds // 60,
            )
        if lack := result.ran_out_of:
            return say(
                "import-ran-out", "Godot's import ran out of the sandbox's {lack}.", lack=lack
            )
        if result.exit_code or not self._sandbox.get([CLASSES]):
            self.faults = _unparsed_settings(result.stderr)
            if self.faults:
                return say("unopenable-project", "Godot cannot open the project.")
            return say(
                "import-stopped",
                "Godot's import stopped early, with exit status {status}.",
                status=result.exit_code,
            )
        return ""

    def _hold(self, held: Tree) -> None:
        self._sandbox.hold(held, spare=[*KEPT, SHELF])
        self.held = held

    def _last(self, tree: Tree) -> Imported | None:
        last = self._notes.get(IMPORTED, Imported)
        if not last or changes_since(last.tree, tree) is None:
            return None
        if last.held != self._whole and changes_since(last.tree, Tree(tree.git, last.held)) is None:
            return None
        self._whole = last.held
        return last if (last.godot, last.seal) == (self._godot(), self._seal()) else None

    def _godot(self) -> str:
        return self._sandbox.environment.get(BUILD, "")

    def _seal(self) -> str:
        return self._sandbox.run(["sh", "-c", _SEAL], timeout=60).stdout


def _is_whole(imported: Imported, tree: Tree) -> bool:
    """Whether the repository still has all that the note names."""
    trees = (tree, Tree(tree.git, imported.held))
    return all(changes_since(imported.tree, one) is not None for one in trees)


def _changes(imported: Imported, tree: Tree) -> list[Change]:
    held = Tree(tree.git, imported.held)
    return [
        change
        for change in tree.changes_from(Tree(tree.git, imported.tree))
        if change.path.partition("/")[0] != CACHE and change.new != held.file(change.path)
    ]


def _serves(imported: Imported, tree: Tree, wanted: Collection[str]) -> bool:
    before, held = Tree(tree.git, imported.tree), Tree(tree.git, imported.held)
    return all(path in held for path in wanted) and not any(
        _needs_import(change, before, tree) for change in _changes(imported, tree)
    )


def _unparsed_settings(log: str) -> list[Finding]:
    """The one thing taken from the log: Godot stops here, before any probe or project code runs."""
    return [
        Finding(
            check="build",
            severity="error",
            file=project.SETTINGS,
            line=int(line),
            message=why,
            code="unparsed-settings",
        )
        for line, why in re.findall(r"Error parsing '.*project.godot' at line (\d+): (.*)", log)[:1]
    ]


def _may_be_made(tree: Tree, path: str) -> bool:
    """Whatever else an editor plugin rewrote is put back: the verdict is on the tree as given."""
    inside = not any(name.startswith(".") for name in path.split("/"))
    return inside and (path.endswith(project.COMPANIONS) or path not in tree)


def _with_made(tree: Tree, made: Mapping[str, File]) -> Tree:
    files = {path: file for path, file in made.items() if _may_be_made(tree, path)}
    # A committed .godot is another machine's cache.
    return tree.with_files({CACHE: None, **files})


def _needs_import(change: Change, before: Tree, after: Tree) -> bool:
    path = change.path
    if path.endswith(project.NEVER_IMPORTED) and f"{path}.import" not in after:
        return False
    if path.endswith(project.TEXTS):
        return _as_imported(before, path) != _as_imported(after, path)
    # What has a .uid file is loaded as it is, as a dialogue addon's own kind of file is.
    is_plain = f"{path}.uid" in after and not path.endswith(".gdextension")
    return not (is_plain and change.old and change.new)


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
    changes: list[Change], before: Tree, after: Tree, made: dict[str, File]
) -> tuple[list[str], dict[str, File]]:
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
        return assets, {path: file for path, file in made.items() if not path.endswith(".uid")}
    assets = [
        path
        for path in assets
        if path.endswith(SELF_CONTAINED)
        and path in after.files
        and changed.isdisjoint((path, f"{path}.import"))
    ]
    kept = (f"{path}.import" for path in assets)
    return assets, {path: made[path] for path in kept if path in made}
