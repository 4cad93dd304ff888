import re
from pathlib import Path
from typing import Annotated

import typer

from workspace.errors import BadInput

SETTINGS = "project.godot"


def addon(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A Godot project.")],
) -> None:
    """Install or update the Godot editor plugin in a project, and enable it."""
    from playproof.client.folder import Folder
    from services.editor.addon import addon_files
    from workspace.git.apply import FileUpdate
    from workspace.git.objects import blob_id
    from workspace.paths import EDITOR_ADDON

    game = Folder(
        folder.parent if folder.name == SETTINGS else folder, lambda _: None, to_write=True
    )
    if not (game.path / SETTINGS).is_file():
        raise BadInput(f"{game.path} has no {SETTINGS}. The plugin is for Godot projects.")
    present = [game.path / SETTINGS, *(game.path / EDITOR_ADDON).rglob("*")]
    old = {f.relative_to(game.path).as_posix(): f.read_bytes() for f in present if f.is_file()}
    if re.search(rb"(?m)^config_version=[1-4]\s", old[SETTINGS]):
        raise BadInput("This is a Godot 3 project. The plugin needs Godot 4.6.")
    new = addon_files() | {SETTINGS: _enabling(old[SETTINGS], f"res://{EDITOR_ADDON}/plugin.cfg")}
    game.write(
        [
            FileUpdate(path, blob_id(old[path]) if path in old else None, new.get(path), False)
            for path in sorted(old.keys() | new.keys())
            if old.get(path) != new.get(path)
        ]
    )
    typer.echo(f"The plugin is in {game.path / EDITOR_ADDON}, and enabled.")
    typer.echo(
        "Open the project in Godot 4.6 (reload it if it is open), and go to the Playproof dock."
    )


def _enabling(settings: bytes, plugin: str) -> bytes:
    """Changes one line, so that the file keeps its comments and line endings."""
    entry, end = f'"{plugin}"'.encode(), b"\r\n" if b"\r\n" in settings else b"\n"
    line = b"enabled=PackedStringArray(%s)" % entry
    section = re.search(rb"(?ms)^\[editor_plugins\](.*?)(?=^\[|\Z)", settings)
    if section is None:
        return settings.rstrip(b"\r\n") + end.join([b"", b"", b"[editor_plugins]", b"", line, b""])
    listed = re.compile(rb"(?m)^enabled\s*=\s*PackedStringArray\(\s*([^\r\n]*)").search(
        settings, *section.span(1)
    )
    if listed is None:
        return settings[: section.start(1)] + end * 2 + line + settings[section.start(1) :]
    if entry in listed[1]:
        return settings
    comma = b"" if listed[1].startswith(b")") else b", "
    return settings[: listed.start(1)] + entry + comma + settings[listed.start(1) :]
