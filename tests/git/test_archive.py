import io
import os
import random
import stat
import tracemalloc
import zipfile
from contextlib import suppress

import pytest

from tests.trees import contents, make_tree, read_folder, write_folder
from workspace.errors import BadInput
from workspace.git import archive
from workspace.git.archive import import_zip, zip_chunks
from workspace.git.tree import File
from workspace.paths import visible

GAME = {"project.godot": b"[application]", "scenes/main.gd": b"extends Node\r\n"}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as made:
        for name, content in files.items():
            made.writestr(name, content)
    return stream.getvalue()


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def with_raw_name(raw, files):
    stand_in = "Q" * len(raw)
    return zipped(files | {stand_in: b""}).replace(stand_in.encode(), raw)


@pytest.fixture
def imported(repository):
    return lambda data: import_zip(repository, io.BytesIO(data))


@pytest.mark.parametrize("wrapper", ["", "./", "My Game/", "a/b/"])
@pytest.mark.parametrize("separator", ["/", "\\"])
def test_wrappers_litter_and_caches_fall_away(imported, wrapper, separator):
    litter = [".DS_Store", "scenes/._main.gd", ".git/HEAD", ".godot/a:b", "empty/", "Thumbs.db"]
    litter += ["Icon\r"]
    files = GAME | dict.fromkeys(litter, b"")
    files = {(wrapper + path).replace("/", separator): data for path, data in files.items()}
    files |= {"__MACOSX/x": b"", link(f"{wrapper}node_modules/.bin/vite"): b"../vite"}
    assert contents(imported(zipped(files))) == GAME


def test_ignored_files_stay_out_unless_tracked_or_included(imported, folder, git):
    rules = {".gitignore": "*.log\naddons", "playproof.yaml": "include: addons/gut"}
    names = ["a.log", "tracked.log", "addons/gut/a", "addons/b"]
    write_folder(folder, rules | dict.fromkeys(names, ""))
    git(folder, "init")
    git(folder, "add", "-f", "tracked.log")
    tree = imported(zipped({f"g/{path}": data for path, data in read_folder(folder).items()}))
    assert set(tree.files) == {*rules, "tracked.log", "addons/gut/a"}


def test_a_download_imports_as_the_same_tree_with_its_secrets(imported):
    tree = make_tree(GAME | {".env": "KEY=1", ".gitignore": "*.png", "图.png": b"\0\1"})
    tree = tree.with_files({"gradlew": File(tree.file(".env").blob, True)})
    again = imported(b"".join(zip_chunks(tree, "../My: Game")))
    assert again.id == tree.id
    assert ".env" not in visible(again)


def test_a_name_that_is_not_marked_as_utf8_is_read_as_that(imported):
    assert "玩家.png" in imported(with_raw_name("玩家.png".encode(), GAME))


def test_a_code_page_does_not_matter_in_names_that_are_dropped(imported):
    files = {f"QQQQ/{path}": data for path, data in (GAME | {".godot/QQQQ.md5": b""}).items()}
    assert contents(imported(zipped(files).replace(b"QQQQ", "游戏".encode("gbk")))) == GAME


@pytest.mark.parametrize(("name", "encoding"), [("玩家.png", "gbk"), ("Tür.png", "cp437")])
def test_a_name_in_an_untold_code_page_is_refused(imported, name, encoding):
    with pytest.raises(BadInput, match=r"\.png is encoded\. Make it again with UTF-8 names"):
        imported(with_raw_name(name.encode(encoding), GAME))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../x", "leads outside"),
        ("a\\..\\..\\x", "leads outside"),
        ("/x", "leads outside"),
        ("C:\\x", "leads outside"),
        (link("x"), "symbolic link"),
        ("Scenes/other.gd", "letter case"),
        ("scenes\\main.gd", "twice"),
        ("project.godot/x", "not a folder"),
        ("a/" * 2000 + "x", "deep"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unsafe_entries_are_named(imported, name, cause):
    with pytest.raises(BadInput, match=cause):
        imported(zipped(GAME | {name: b""}))


def test_encrypted_cut_off_empty_and_bomb_archives_say_so(imported, monkeypatch):
    monkeypatch.setattr(archive, "RATIO_FREE_BYTES", 1 << 20)
    locked = bytearray(zipped(GAME))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    for data, cause in [
        (locked, "encrypted"),
        (zipped(GAME)[:-30], "cut off"),
        (zipped({}), "no project files"),
        (zipped({"zeros": bytes(2 << 20)}), "zip bomb"),
        (zipped(GAME, zipfile.ZIP_BZIP2), "usual method"),
    ]:
        with pytest.raises(BadInput, match=cause):
            imported(data)


def test_damage_is_never_a_crash_or_a_wrong_content(imported):
    chance, whole = random.Random(3), zipped(GAME)
    for _ in range(600):
        data = bytearray(whole)
        data[chance.randrange(len(data))] = chance.randrange(256)
        with suppress(BadInput):
            assert set(contents(imported(data)).values()) <= set(GAME.values())


def test_large_files_are_streamed_in_and_out(repository, tmp_path):
    (tmp_path / "big.zip").write_bytes(zipped({"a": os.urandom(24 << 20)}, zipfile.ZIP_STORED))
    tracemalloc.start()
    try:
        size = sum(map(len, zip_chunks(import_zip(repository, tmp_path / "big.zip"), "game")))
        assert tracemalloc.get_traced_memory()[1] < 10 << 20 < size
    finally:
        tracemalloc.stop()
