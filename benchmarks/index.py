"""Times the index and Godot's lint on a large project, or tries them on a folder of real games.

python -m benchmarks.index [--files 5000]
python -m benchmarks.index --games FOLDER
"""

import argparse
import random
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from core.engines import ENGINES
from core.engines.godot import project
from core.engines.godot.text.document import parse
from core.engines.godot.text.facts import Resource, Script
from core.index import store
from core.index.context import context_pack
from core.index.queries import find
from core.index.store import Index, index_of
from workspace.git.repository import Repository
from workspace.git.tree import Tree

GODOT = ENGINES["godot"]
FUNCTION = """
func step_{n}_{m}(delta: float, target: Actor{other}) -> void:
	# Moves towards the target while the action is held.
	var offset := (target.position - position).limit_length(speed * delta)
	if Input.is_action_pressed("ui_accept") and offset.length() > {m}.0:
		$Part{m}.position += offset * Vector2(0.5, -1.0)
		moved.emit("step %d" % {m})
	else:
		speed = clampf(speed - delta, 0.0, 300.0)
"""


def generated(count: int) -> dict[str, bytes]:
    """Half are scripts of 140 lines, and half are scenes of 17 nodes."""
    files = {"project.godot": "config_version=5\n"}
    for n in range(count // 2):
        path, other = f"area{n // 50}/actor{n}", n // 2
        files[f"{path}.gd"] = (
            f"class_name Actor{n}\nextends Node2D\n\nsignal moved(how: String)\nvar speed := 1.0\n"
            + "".join(FUNCTION.format(n=n, m=m, other=other) for m in range(15))
        )
        files[f"{path}.tscn"] = "\n\n".join(
            [
                "[gd_scene format=3]",
                f'[ext_resource type="Script" path="res://{path}.gd" id="1"]',
                f'[node name="Actor{n}" type="Node2D"]\nscript = ExtResource("1")',
                *(
                    f'[node name="Part{m}" type="Sprite2D" parent="."]\n'
                    f"position = Vector2({m}, {n})\nz_index = {m}"
                    for m in range(16)
                ),
                f'[connection signal="moved" from="." to="." method="step_{n}_0"]\n',
            ]
        )
    return {path: text.encode() for path, text in files.items()}


def report(name: str, *runs: Callable[[], object]) -> None:
    walls, cpus = [], []
    for run in runs:
        wall, cpu = time.perf_counter(), time.process_time()
        run()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    wall, cpu = (1000 * statistics.median(times) for times in (walls, cpus))
    print(f"{name:<46}{wall:8.0f} ms{cpu:8.0f} ms of CPU")


def time_all(empty: Tree, count: int) -> None:
    tree = empty.with_files(generated(count))

    def edits(mark: str) -> Iterator[Tree]:
        for n in range(5):
            path = f"area0/actor{n}.gd"
            yield tree.with_files({path: tree.read(path) + f"func {mark}(): pass\n".encode()})

    def from_disk(edited: Tree) -> None:
        store._latest.clear()
        GODOT.lint(edited)

    report(f"Index {count} files", partial(index_of, GODOT, tree))
    report("Lint them, once indexed", partial(GODOT.lint, tree))
    report("Index after one edit", *(partial(index_of, GODOT, one) for one in edits("a")))
    report("Index and lint after one edit", *(partial(GODOT.lint, one) for one in edits("b")))
    report(
        "The same from disk, as the command does", *(partial(from_disk, one) for one in edits("c"))
    )
    index = index_of(GODOT, tree)
    report("Find a name", partial(find, index, "Actor7"))
    report("Context pack", partial(context_pack, index, "Actor7 moves too fast"))


def names_in(index: Index) -> Iterator[tuple[str, str, int, str]]:
    """Each name that a fault can be planted in: its kind, file and line, and the name."""
    for path, outline in sorted(index.outlines.items()):
        facts = outline.facts
        if path.startswith("addons/") or not project.is_scanned(index.tree, path):
            continue
        if isinstance(facts, Script):
            kinds = {
                "node path": facts.nodes,
                "action": facts.actions,
                "animation": facts.animations,
            }
            for kind, uses in kinds.items():
                yield from ((kind, path, use.line, use.name.split("/")[-1]) for use in uses)
            loaded = (link for link in facts.links if link.need != "mention")
            yield from (("resource", path, link.line, Path(link.path).stem) for link in loaded)
        elif isinstance(facts, Resource):
            yield from (
                ("signal method", path, wire.line, wire.method) for wire in facts.connections
            )


def try_games(empty: Tree, folder: Path) -> None:
    counts: Counter[str] = Counter()
    planted: dict[str, Counter[str]] = {}
    for root in sorted(path.parent for path in folder.rglob(project.SETTINGS)):
        names = {
            file.relative_to(root).as_posix(): file for file in root.rglob("*") if file.is_file()
        }
        tree = empty.with_files(
            {
                name: file.read_bytes() if name.endswith(GODOT.reader.suffixes) else b""
                for name, file in names.items()
                if not name.startswith(".git/")
            }
        )
        findings = GODOT.lint(tree).findings
        for one in findings:
            print(f"{one.severity} {root.relative_to(folder)}/{one.place}: {one.message}")
        counts.update(["games", *(f"{one.severity}s" for one in findings)])
        for path in tree.files:
            if path.endswith((*project.TEXT_RESOURCES, project.SETTINGS, ".import")):
                document = parse(text := tree.read(path).decode(errors="surrogateescape"))
                is_whole = str(document) == text and not document.broken_at
                counts["files parsed and written back alike" if is_whole else "files not"] += 1
        places = list(names_in(index_of(GODOT, tree)))
        random.Random(root.name).shuffle(places)
        for kind, path, line, name in {place[0]: place for place in places}.values():
            lines = tree.text(path).split("\n")
            pattern = rf"(?<=[$%/\"']){re.escape(name)}(?!\w)"
            if name.strip(".") and (found := [*re.finditer(pattern, lines[line - 1])]):
                slip = found[-1].end() - 1
                lines[line - 1] = f"{lines[line - 1][:slip]}x{lines[line - 1][slip:]}"
                faulty = GODOT.lint(tree.with_files({path: "\n".join(lines).encode()})).findings
                added = sorted(one.severity for one in faulty if one not in findings)
                planted.setdefault(kind, Counter())[added[0] if added else "missed"] += 1
    print(dict(counts))
    for kind, results in sorted(planted.items()):
        print(f"Planted in a {kind}: {dict(results)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--games", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        empty = Tree.empty(Repository.open(Path(folder)).git)
        if options.games:
            try_games(empty, options.games)
        else:
            time_all(empty, options.files)


if __name__ == "__main__":
    main()
