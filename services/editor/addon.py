"""The Godot editor plugin as it is handed out. Needs no Django."""

import io
import zipfile
from pathlib import Path

import core
from core.engines.godot.runs import HOOKS_FILE, PROBES, with_own_type_names
from workspace.paths import EDITOR_ADDON

PACKAGES = Path(core.__file__).parent.parent
SHARED_PROBES = (
    "playtest/*",
    "play/steady.gd",
    "play/hooks.gd",
    "play/screen.gd",
    "play/sounds.gd",
)
# A wheel has it inside a package, so as not to claim the name `addons`.
SOURCES = (PACKAGES / "playproof" / EDITOR_ADDON, PACKAGES / EDITOR_ADDON)


def addon_files() -> dict[str, bytes]:
    """By their paths in a game. What plays a playtest is the sandbox's own code."""
    source = next(folder for folder in SOURCES if folder.is_dir())
    files = {file.relative_to(source).as_posix(): file for file in sorted(source.rglob("*"))}
    for pattern in SHARED_PROBES:
        shared = sorted(PROBES.glob(pattern))
        files |= {f"game/{file.relative_to(PROBES).as_posix()}": file for file in shared}
    texts = {path: file.read_text("utf-8") for path, file in files.items() if file.is_file()}
    scripts = {path: with_own_hooks(text) for path, text in texts.items() if path.endswith(".gd")}
    texts |= with_own_type_names(scripts)
    return {f"{EDITOR_ADDON}/{path}": text.encode() for path, text in texts.items()}


def with_own_hooks(script: str) -> str:
    """Under addons/, a project's settings for warnings do not apply to them."""
    return script.replace(f"res://{HOOKS_FILE}", f"res://{EDITOR_ADDON}/game/play/hooks.gd")


def addon_zip() -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in addon_files().items():
            archive.writestr(path, content)
    return buffer.getvalue()
