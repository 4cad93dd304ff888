"""Which Godot checks a project, and addons that are left out."""

import hashlib
import io
import zipfile

import pytest

from core.engines.godot.binary import downloads
from tests.dependencies.servers import Host
from tests.godot.edits import written
from workspace.errors import BadInput

TELL = 'push_warning("Run by " + OS.get_executable_path())'


def publish(host, version, architecture, binary, checksum=None):
    name, archive = f"Godot_v{version}-stable_linux.{architecture}", io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr(name, binary)
    checksum = checksum or hashlib.sha512(archive.getvalue()).hexdigest()
    sums = f"{'0' * 128}  Godot_v{version}-stable_win64.exe.zip\n{checksum}  {name}.zip\n"
    host.files[f"/{version}-stable/{name}.zip"] = archive.getvalue()
    host.files[f"/{version}-stable/SHA512-SUMS.txt"] = sums.encode()


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    monkeypatch.setattr(downloads, "cache_folder", lambda name: tmp_path)
    with Host() as host:
        monkeypatch.setenv("PLAYPROOF_GODOT_MIRROR", host.url)
        yield host


def asking_for(game, version, line=TELL):
    settings = f"godot: {{version: {version}}}"
    return written(game, {"playproof.yaml": settings, "menu.gd": ("start.grab_focus()", line)})


def run_by(verdict):
    assert verdict.status == "passed"
    return verdict.findings[0].message.removeprefix("Run by ")


def test_a_project_that_asks_for_another_godot_gets_the_official_build(verifier, game, mirror):
    def debians(session, tree):
        session.sandbox.run(["cp", "/usr/bin/godot", "/tmp/copy"], timeout=60)
        binary = session.sandbox.get(["/tmp/copy"])["/tmp/copy"]
        session.sandbox.remove(["/tmp/copy"])
        return session.sandbox.run(["uname", "-m"], timeout=60).stdout.strip(), binary

    machine, binary = verifier.use(game, debians)
    publish(mirror, "4.5.1", machine.replace("aarch64", "arm64"), binary)
    swap = 'OS.execute("sh", ["-c", "rm /work/godot/godot; echo exit >/work/godot/godot"])'
    verifier.verify(asking_for(game, "4.5.1", swap), only=["build"])
    verdict = verifier.verify(asking_for(game, "4.5.1"), only=["build"])
    assert run_by(verdict) == "/work/godot/godot"
    assert len(mirror.seen) == 2
    back = written(game, {"menu.gd": ("start.grab_focus()", TELL)})
    assert run_by(verifier.verify(back, only=["build"])) == "/usr/bin/godot"
    assert len(mirror.seen) == 2


def test_a_failed_download_is_unverified_and_lint_still_runs(verifier, game, mirror, tmp_path):
    for architecture in ("arm64", "x86_64"):
        publish(mirror, "4.5.2", architecture, b"tampered", checksum="f" * 128)
        with pytest.raises(BadInput, match=f"{architecture}.zip does not match its checksum"):
            downloads.official("4.5.2", architecture, print)
    assert {path.suffix for path in tmp_path.iterdir()} == {".lock"}

    verdict = verifier.verify(asking_for(game, "4.5.3", "$Nowhere.hide()"))
    statuses = [check.status for check in verdict.checks]
    assert statuses == ["failed", "unverified", "skipped", "skipped", "unverified"]
    assert "Godot 4.5.3 could not be had" in verdict.checks[1].note
    assert "404" in verdict.checks[1].note
    assert "too old" in verifier.verify(asking_for(game, "4.2"), only=["build"]).checks[1].note


def test_an_administrators_binary_is_used_and_is_part_of_the_toolchain(
    verifier, game, mirror, tmp_path, monkeypatch
):
    binary, tree = tmp_path / "own build", asking_for(game, "4.8")
    monkeypatch.setenv("PLAYPROOF_GODOT_BINARIES", f"4.9=/nowhere, 4.8={binary}")
    binary.write_text("#!/bin/sh\necho 4.8.custom\n")

    def version(session, _):
        return session.sandbox.run(["godot", "--version"], timeout=60).stdout

    assert verifier.use(tree, version) == "4.8.custom\n"
    before = verifier.identity(tree)
    binary.write_text("MZ: for Windows")
    assert verifier.identity(tree) != before
    verdict = verifier.verify(tree, only=["build"])
    assert (verdict.status, verdict.toolchain) == ("unverified", verifier.identity(tree)[1])
    assert "own build is no Godot" in verdict.checks[1].note
    assert not mirror.seen


def test_a_skipped_addons_own_faults_are_not_reported_and_the_games_still_are(verifier, game):
    noisy = "extends Node\nfunc _process(_delta):\n\tget_node_or_null('Gone').hide()\n"
    tree = written(
        game,
        {
            "addons/old/broken.gd": 'const GONE = preload("res://gone.png")\n',
            "addons/old/noisy.gd": noisy,
            "addons/old/native.gdextension": '[configuration]\nentry_symbol = "start"\n',
            "menu.gd": ("start.grab_focus()", 'add_child(load("res://addons/old/noisy.gd").new())'),
        },
    )
    files = {error.file for error in verifier.verify(tree, only=["lint"]).errors}
    assert files == {"addons/old/broken.gd"}
    tree = written(tree, {"playproof.yaml": "godot: {skip_addons: [res://addons/old/]}"})
    verdict = verifier.verify(tree)
    assert (verdict.status, verdict.errors) == ("passed", [])
    uses = written(tree, {"uses.gd": 'const Old = preload("res://addons/old/broken.gd")\n'})
    assert [error.file for error in verifier.verify(uses, only=["build"]).errors] == ["uses.gd"]
