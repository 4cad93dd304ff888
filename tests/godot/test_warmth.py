"""The import is skipped when it can be, and a warm verdict still equals a cold one."""

import os
from collections import ChainMap
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from core.engines.godot.warm import imports, stale_files
from core.engines.godot.warm.notes import changes_since
from core.judge.verifier import Verifier
from core.play import autoplay
from sandbox.isolation import Sandbox
from tests.godot.edits import written
from tests.godot.stage import play, staged
from workspace.errors import Cancelled
from workspace.git.garbage import reachable
from workspace.git.objects import loose_objects, loose_path
from workspace.git.repository import Repository
from workspace.git.tree import Tree


@pytest.fixture
def imported(monkeypatch):
    """One entry for each run of the real import."""
    runs, real = [], imports.run_import
    monkeypatch.setattr(
        imports, "run_import", lambda *args, **options: runs.append(1) or real(*args, **options)
    )
    return runs


def essence(verdict):
    """A warm session tries an earlier replay first, so which one an error carries may differ."""
    said = verdict.model_dump(exclude={"checks": {"__all__": {"seconds"}}})
    return said | {"findings": [one | {"replay": bool(one["replay"])} for one in said["findings"]]}


def test_a_warm_verdict_equals_a_cold_one_and_only_trusted_trees_fill_the_cache(
    verifier, game, imported, tmp_path
):
    only = ["build"]
    with Verifier(verifier.engine, owner="tests", cache=tmp_path) as first:
        first.verify(game, only=only, trusted=True)
    (archive,) = tmp_path.glob("*/*")
    saved = archive.read_bytes()

    with Verifier(verifier.engine, owner="tests", cache=tmp_path) as warm:
        litter = (
            'FileAccess.open("res://coin.gd", FileAccess.WRITE).store_string("func (")\n'
            '\tassert(not FileAccess.file_exists("user://save"))\n'
            '\tFileAccess.open("user://save", FileAccess.WRITE).store_string("x")'
        )
        edited = written(game, {"menu.gd": ("start.grab_focus()", litter), "new.gd": "var a\n"})
        assert [warm.verify(edited, only=only).status for _ in range(2)] == ["passed"] * 2
        assert len(imported) == 1

        changed = written(
            game,
            {
                "coin.gd": ("extends", "class_name Coin\nextends"),
                "level.gd": game.text("level.gd") + "var coin: Coin\n",
                "player.gd": ("class_name Player", "class_name Hero"),
                "coin.svg": "no longer a picture",
            },
        )
        verdict = warm.verify(changed, only=only, trusted=True)
    assert [error.place for error in verdict.errors] == ["coin.gd:8", "coin.svg"]
    assert archive.read_bytes() == saved
    with Verifier(verifier.engine, owner="tests", cache=None) as cold:
        assert essence(cold.verify(changed, only=only)) == essence(verdict)
    with pytest.raises(Cancelled):
        cold.verify(game)


def test_going_back_and_forth_imports_each_tree_once(verifier, game, imported):
    def errors(tree):
        return [error.place for error in verifier.verify(tree, only=["build"]).errors]

    damaged = written(game, {"coin.svg": "no longer a picture"})
    assert errors(game) == []
    imported.clear()
    assert [errors(tree) for tree in (damaged, game, damaged, game)] == [["coin.svg"], []] * 2
    assert len(imported) == 1

    def spoil(session, _):
        session.sandbox.run(["sh", "-c", f"truncate -cs0 {imports.SHELF}/*/*.cfg"], timeout=60)

    verifier.use(game, spoil)
    assert errors(damaged) == ["coin.svg"]
    assert len(imported) == 2


def test_a_game_that_damages_the_engines_cache_does_not_harm_the_next_verdict(verifier, game):
    damage = 'FileAccess.open("res://.godot/global_script_class_cache.cfg", FileAccess.WRITE)'
    verifier.verify(written(game, {"menu.gd": ("start.grab_focus()", damage)}), only=["build"])
    assert verifier.verify(game, only=["build"]).status == "passed"


def test_the_cache_does_not_count_on_what_the_repository_may_drop(tmp_path, game):
    git = Repository.open(tmp_path).git
    before = Tree.empty(git).with_files({path: game.read(path) for path in game.files})
    after = before.with_files({"new/a.gd.uid": b"uid://b"})
    assert [change.path for change in changes_since(before.id, after)] == ["new/a.gd.uid"]
    for name in (after.file("new/a.gd.uid").blob, after.subtree("new").id):
        Path(git.path, "objects", name[:2], name[2:]).unlink()
        assert changes_since(before.id, Tree(Repository.open(tmp_path).git, after.id)) is None


@pytest.mark.slow
def test_a_warm_sandbox_outlasts_housekeeping(verifier, game, tmp_path):
    """Only its notes name what the import made, so the repository drops that in time."""

    def passes_without(dropped, tree):
        for name in dropped:
            loose_path(tree.git, name).unlink()
        uncached = Repository.open(tmp_path).tree(tree.id)
        return verifier.verify(uncached, only=["build"]).status == "passed"

    git = Repository.open(tmp_path).git
    files = {path: game.read(path) for path in game.files if not path.endswith(".import")}
    tree = Tree.empty(git).with_files(files)
    assert passes_without([], tree) and passes_without([], tree)
    made = loose_objects(git).keys() - reachable(git, [tree.id], strict=True)
    named = written(tree, {"coin.gd": ("extends", "class_name Coin\nextends")})
    assert passes_without([name for name in made if git[name].type_str == "blob"], named)
    assert passes_without([], named)
    made = loose_objects(git).keys() - reachable(git, [named.id], strict=True)
    assert passes_without(made, named)


def test_a_game_cannot_tell_the_next_build_what_to_pass_over(verifier, game):
    forge = """for name in DirAccess.get_files_at("res://.godot/playproof"):
\t\tvar file = "res://.godot/playproof/" + name
\t\tvar note = FileAccess.get_file_as_string(file).replace("broken.gd", "level.gd")
\t\tFileAccess.open(file, FileAccess.WRITE).store_string(note)"""
    tree = written(game, {"broken.gd": "func ("})
    for one in (written(tree, {"menu.gd": ("start.grab_focus()", forge)}), tree):
        assert [error.file for error in verifier.verify(one, only=["build"]).errors] == [
            "broken.gd"
        ]


def test_a_play_is_sent_only_what_changed_and_sees_just_its_own_tree(verifier, game, monkeypatch):
    def holds(tree, expression):
        return play(verifier, tree, f"expect: {expression}").passed

    absent = "not DirAccess.dir_exists_absolute('res://data')"
    base = staged(game, "\nfunc one():\n    pass\n")
    assert holds(base, absent)
    sent, put = [], Sandbox.put
    monkeypatch.setattr(Sandbox, "put", lambda box, files: sent.extend(files) or put(box, files))
    edited = written(base, {"coin.gd": game.text("coin.gd") + "func added():\n\tpass\n"})
    assert holds(written(edited, {"data/a.txt": ""}), "FileAccess.file_exists('res://data/a.txt')")
    assert holds(edited, absent)
    assert [path.rpartition("/")[2] for path in sent if "/stages/" in path] == ["coin.gd"]

    assert holds(edited, "DirAccess.make_dir_absolute('res://data') == OK")
    assert holds(edited, absent)


def test_new_sources_get_their_companions_and_deleted_ones_lose_them(verifier, game, imported):
    files = {"gem.svg": game.read("coin.svg"), "gem.gd": "extends Node\n", "menu.gd": None}
    tree = verifier.complete(written(game, files), game)
    assert set(tree.files) - set(game.files) == {
        "gem.svg",
        "gem.svg.import",
        "gem.gd",
        "gem.gd.uid",
    }
    assert set(game.files) - set(tree.files) == {"menu.gd", "menu.gd.uid"}
    assert tree.text("gem.gd.uid").startswith("uid://")
    assert [error.place for error in verifier.verify(tree, only=["build"]).errors] == [
        "menu.tscn:3"
    ]
    assert len(imported) == 1


PARTS = {
    "base.gd": "class_name base\nextends Node\nfunc size() -> int:\n\treturn 1\n",
    "heir.gd": "extends base\nvar large: int = size()\n",
    "user.gd": 'const Heir = preload("heir.gd")\nfunc f(one: Heir):\n\treturn one.large + 1\n',
    "stale.tscn": (
        '[gd_scene format=3]\n[ext_resource type="Script" uid="uid://bbbbb" path="res://heir.gd" '
        'id="1"]\n[node name="A" type="Node"]\nscript = ExtResource("1")\n'
    ),
}
EDITS = [
    {"base.gd": PARTS["base.gd"].replace("size", "length")},
    {"base.gd": PARTS["base.gd"] + "func (\n"},
    {"heir.gd": PARTS["heir.gd"].replace("int = size()", "Array[int]")},
    {"heir.gd": None},
    {"score.gd": ("\nfunc ", "\nfunc renamed_")},
    {"coin.gd": ("queue_free()", "[null][0].hide()")},
    {"player.gd": ('"jump"', '"leap"')},
    {"menu.gd": ("start.grab_focus()", "start.grab_focus(nothing)")},
]


def test_after_any_edits_a_warm_verdict_equals_a_cold_one(verifier, game, tmp_path):
    base = written(game, PARTS | {"playproof.yaml": "autoplay: {seconds: 10}"})
    trees = st.lists(st.sampled_from(EDITS), max_size=2).map(
        lambda edits: written(base, ChainMap(*edits))
    )

    # Each cold verdict costs an import. PLAYPROOF_TEST_EXAMPLES asks for more than CI can afford.
    @settings(
        max_examples=int(os.environ.get("PLAYPROOF_TEST_EXAMPLES", 2)),
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
    )
    @given(st.lists(trees, min_size=2, max_size=4, unique_by=lambda tree: tree.id))
    def holds(history):
        *_, warm = (verifier.verify(tree) for tree in history)
        with Verifier(verifier.engine, owner="tests", cache=None) as cold:
            assert essence(warm) == essence(cold.verify(history[-1]))

    holds()


def test_an_edit_loads_again_only_what_it_can_affect(verifier, game, monkeypatch):
    base = written(game, PARTS)
    verifier.verify(base, only=["build"])
    loaded, real = [], stale_files.due
    monkeypatch.setattr(stale_files, "due", lambda *given: loaded.extend(real(*given)) or loaded)
    verdict = verifier.verify(written(base, EDITS[0]), only=["build"])
    assert [error.place for error in verdict.errors] == ["heir.gd:2"]
    assert sorted(loaded) == sorted(PARTS)


TWO_FUNCTIONS = """
func never():
    pass
func _process(_delta):
    position.x += 1
"""


def test_autoplay_is_played_again_only_after_an_edit_that_it_can_meet(verifier, game, monkeypatch):
    plays, explore = [], autoplay.explore
    monkeypatch.setattr(autoplay, "explore", lambda *args: plays.append(1) or explore(*args))
    short = {"playproof.yaml": "autoplay: {seconds: 5}"}

    def verdict_with(old, new, files=short):
        tree = staged(game, TWO_FUNCTIONS.replace(old, new), files)
        return essence(verifier.verify(tree, only=["autoplay"]))

    verdict_with("", "")
    longer = "pass", "var a = null\n    a.bang()"
    recalled = verdict_with(*longer, short | {"playtests/new.yaml": "steps: [wait: 1]"})
    assert len(plays) == 1
    assert verdict_with("+= 1", "+= 1 / int(position.y)")["findings"]
    assert len(plays) == 2
    assert verdict_with("pass", "pass pass")["checks"][-1]["status"] != "passed"
    assert len(plays) == 3
    verdict_with("+= 1", "+= 2")
    played = verdict_with(*longer, short | {"playtests/new.yaml": "steps: [wait: 1]"})
    assert (len(plays), played) == (5, recalled)
