"""The Godot editor plugin as it is handed out. Needs no Django."""

import io
import zipfile
from pathlib import Path

import core
from workspace.paths import EDITOR_ADDON

PACKAGES = Path(core.__file__).parent.parent
PROBE = PACKAGES / "core/engines/godot/probes/playtest"
# A wheel has it inside a package, so as not to claim the name `addons`.
SOURCES = (PACKAGES / "playproof" / EDITOR_ADDON, PACKAGES / EDITOR_ADDON)


def addon_files() -> dict[str, bytes]:
    """By their paths in a game. The playtest runner is the sandbox's own."""
    source = next(folder for folder in SOURCES if folder.is_dir())
    return {
        f"{EDITOR_ADDON}/{place}{file.relative_to(folder).as_posix()}": file.read_bytes()
        for place, folder in (("", source), ("game/playtest/", PROBE))
        for file in sorted(folder.rglob("*"))
        if file.is_file()
    }


def addon_zip() -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in addon_files().items():
            archive.writestr(path, content)
    return buffer.getvalue()
