from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from core.engines import ENGINES
from core.index import store
from core.index.context import context_pack
from core.index.queries import find, summary
from core.index.store import index_of
from tests.cast import GAME
from tests.trees import read_folder
from workspace.errors import BadInput
from workspace.git.objects import loose_path
from workspace.git.repository import Repository
from workspace.git.tree import Tree

GODOT = ENGINES["godot"]


@pytest.fixture
def game(tmp_path):
    return Tree.empty(Repository.open(tmp_path).git).with_files(read_folder(GAME))


@pytest.fixture
def parsed(monkeypatch):
    paths, outline = [], GODOT.reader.outline
    monkeypatch.setattr(
        GODOT.reader, "outline", lambda path, data: paths.append(path) or outline(path, data)
    )
    return paths


def test_a_method_is_found_with_the_scene_that_wires_it(game):
    declared, used = find(index_of(GODOT, game), "_on_start_pressed").split("Used:\n")
    assert "func _on_start_pressed() -> void" in declared
    assert used.startswith('menu.tscn:20: [connection signal="pressed"')


def test_nodes_and_actions_are_found_where_scripts_name_them(game):
    index = index_of(GODOT, game)
    assert "menu.gd:3: @onready var start: Button = $Start" in find(index, "Start")
    assert "action jump\nUsed:\nplayer.gd:" in find(index, "jump")
    assert find(index, "nowhere") == ""


def test_dependencies_go_both_ways_by_path_class_and_autoload(game):
    index = index_of(GODOT, game)
    assert summary(index, "coin.gd").endswith("Uses: player.gd, score.gd\nUsed by: level.tscn:5")
    assert list(index.dependents("score.gd")) == ["coin.gd", "level.gd", "project.godot"]
    with pytest.raises(BadInput, match=r'Did you mean "coin\.gd"'):
        summary(index, "con.gd")


def test_jobs_that_start_together_read_each_file_once(game, parsed):
    start = Barrier(4)

    def job(_):
        start.wait()
        return index_of(GODOT, game)

    with ThreadPoolExecutor(4) as pool:
        assert all("coin.gd" in index.outlines for index in pool.map(job, range(4)))
    assert len(parsed) == len(set(parsed))


def test_only_what_changed_is_read_again_even_by_another_process(game, parsed):
    first = index_of(GODOT, game)
    store._latest.clear()
    parsed.clear()
    second = index_of(GODOT, game.with_files({"coin.gd": b"func spin(): pass", "menu.gd": None}))
    assert parsed == ["coin.gd"]
    assert "coin.gd" not in second.dependents("score.gd") and "menu.gd" not in second.outlines
    assert "coin.gd" in first.dependents("score.gd")


def test_a_damaged_index_on_disk_is_made_again(game, tmp_path):
    index_of(GODOT, game)
    store._latest.clear()
    (file,) = tmp_path.glob("index-*")
    file.write_bytes(file.read_bytes()[:200])
    assert "score.gd:8" in find(index_of(GODOT, game), "Score.add")


def test_an_index_whose_tree_was_partly_collected_is_made_again(game, tmp_path):
    earlier = game.with_files({"old/gone.gd": b"func gone(): pass"})
    index_of(GODOT, earlier)
    loose_path(game.git, earlier.subtree("old").id).unlink()
    assert find(index_of(GODOT, Repository.open(tmp_path).tree(game.id)), "gone") == ""


def test_hidden_files_are_not_indexed(game):
    tree = game.with_files({"playproof.yaml": b"hidden: [keys.gd]", "keys.gd": b"const KEY = 1"})
    index = index_of(GODOT, tree)
    assert find(index, "KEY") == "" and "keys.gd" not in context_pack(index, "the KEY in keys.gd")


def test_the_context_pack_cuts_no_file_name_in_two(game):
    files = game.with_files({f"sounds/explosion_{n}.wav": b"" for n in range(12)})
    listed = context_pack(index_of(GODOT, files), "Louder", 1200).partition("\n")[0]
    assert listed.endswith(".wav, ...")


def test_the_context_pack_is_small_and_starts_with_what_was_asked_about(game):
    filler = {f"props/prop_{n}.gd": b"extends Node\nfunc _ready(): pass\n" for n in range(300)}
    pack = context_pack(index_of(GODOT, game.with_files(filler)), "The player jumps too low")
    assert pack.split("\n\n")[1].startswith("player.gd, in full")
    assert "JUMP_VELOCITY" in pack and "props/ (300)" in pack and len(pack.encode()) <= 4000
