"""Small files that stand for huge ones, each refused by a process that could not hold them."""

import base64
import io
import re
import resource
import struct
import subprocess
import sys
import zipfile
import zlib

import pygit2
import pytest
from PIL import Image

MEMORY, PROCESSOR_SECONDS = 512 << 20, 10
READ = """
import pathlib, sys
from workspace.errors import BadInput
file = pathlib.Path(sys.argv[1])
def repository(name="new"):
    from workspace.git.repository import Repository
    return Repository.open(file.parent / name)
try:
    %s
except BadInput as refusal:
    print(refusal)
"""


def zip_bomb(file):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(2):
            archive.writestr(f"{number}.bin", bytes(1 << 20))
            archive.filelist[-1].file_size = 1 << 30


def huge_png(file):
    Image.new("1", (1, 1)).save(small := io.BytesIO(), "PNG")
    png = small.getvalue()
    header = b"IHDR" + struct.pack(">II", 12_000, 12_000) + png[24:29]
    file.write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


def alias_bomb(file):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    file.write_text("\n".join(["a0: &a0 x", *levels]))


def git_bomb(file):
    """A billion files in ten objects."""
    git = pygit2.init_repository(file, bare=True)
    target, mode = git.create_blob(b"x"), pygit2.enums.FileMode.BLOB
    for _ in range(9):
        builder = git.TreeBuilder()
        for name in "0123456789":
            builder.insert(name, target, mode)
        target, mode = builder.write(), pygit2.enums.FileMode.TREE
    author = pygit2.Signature("developer", "developer@example.com")
    git.create_commit("HEAD", author, author, "Many", target, [])


def including(files):
    def make(folder):
        folder.mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)

    return make


def listing(names):
    return "steps:\n" + "".join(f"- include: {name}\n" for name in names)


FANNING_OUT = {f"{n}": listing([n + 1] * 100).replace(": ", ": ./") for n in range(7)}
FANNING_OUT["7"] = "- wait: 1"
PADDED = {f"{n}": f"steps: [wait: 1]\nnotes: [{'1,' * 50_000}]" for n in range(1, 300)}
PADDED["0"] = listing(f"./{name}" for name in PADDED)


def corpus_of(route, times):
    def make(file):
        text = '{"routes":[' + ",".join([route] * times) + "]}"
        file.write_bytes(base64.b64encode(zlib.compress(text.encode(), 1)))

    return make


def route_of(steps):
    return '{"playtest":{"name":"A","steps":[' + '{"wait":1},' * steps + '{"expect":"1"}]}}'


INCLUDES = (
    "from core.play.playtest import load; from tests.trees import folder_tree; "
    "load(folder_tree(file), '0')"
)
CORPUS = (
    "from core.play.explore.corpus import Corpus; "
    "print(len(Corpus.from_bytes(file.read_bytes()).routes), 'routes')"
)
ZIP = "from workspace.git.archive import import_zip; import_zip(repository(), file)"
ASSET = "from core.media.facts import judge; judge(file.read_bytes())"
PLAYTEST = "from core.play.playtest import parse; parse(file.read_bytes(), 'a.yaml')"
HISTORY = (
    "from workspace.git.remote import Access, fetch; "
    "fetch(repository(), Access(str(file), trusted=True))"
)
CASES = {
    "zip": (zip_bomb, ZIP, "zip bomb"),
    "image": (huge_png, ASSET, "pixels"),
    "aliases": (alias_bomb, PLAYTEST, "200,000 values"),
    "nesting": (lambda file: file.write_text("[" * 500_000), PLAYTEST, "nest"),
    "history": (git_bomb, HISTORY, "too many files"),
    "includes that fan out": (including(FANNING_OUT), INCLUDES, "10,000 steps"),
    "padded includes": (including(PADDED), INCLUDES, "1 MiB"),
    "a full corpus": (corpus_of(route_of(2000), 24), CORPUS, "24 routes"),
    "a corpus of many routes": (corpus_of(route_of(9000), 300), CORPUS, "0 routes"),
    "a corpus just within its size": (corpus_of(route_of(9000), 84), CORPUS, "routes"),
    "a corpus of bad steps": (corpus_of(route_of(9000).replace("1}", "0.5}"), 30), CORPUS, "0 r"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))


@pytest.mark.parametrize(("make", "read", "cause"), CASES.values(), ids=CASES)
def test_it_is_refused_within_the_cap(tmp_path, monkeypatch, make, read, cause):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # Or numpy's share grows with the cores.
    make(file := tmp_path / "input")
    command = [sys.executable, "-c", READ % read, file]
    ran = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    assert re.search(rf"\b{cause}", ran.stdout), ran
