import os

from core.engines.godot.binary import downloads
from workspace.cache import cache_folder


def test_a_build_goes_once_nobody_uses_it(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    used, unused = (
        cache_folder(downloads.BUILDS) / f"Godot_v{version}-stable_linux.x86_64"
        for version in ("4.6", "4.5")
    )
    for binary in (used, unused):
        binary.write_bytes(b"Godot")
        os.utime(binary, (0, 1000))
    before = downloads.identity(used)
    assert downloads.official("4.6", "x86_64", print) == used
    assert (downloads.identity(used), unused.exists()) == (before, False)
