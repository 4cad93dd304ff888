"""Exports a game for players, on one of Godot's export templates."""

import re
from typing import NamedTuple

from core.engines.godot import project
from core.engines.godot.binary import downloads
from core.engines.godot.exports import presets
from core.engines.godot.runs import GODOT, scratch
from core.engines.godot.text.document import unquote
from core.engines.godot.warm.imports import IMPORT_SECONDS
from sandbox.isolation import Sandbox
from sandbox.isolation.guest.wire import PROJECT, WORK
from workspace.errors import BadInput
from workspace.git.tree import Tree
from workspace.messages import say

FOLDER = f"{WORK}/bundle"
LARGEST = 1 << 30


class Platform(NamedTuple):
    names: tuple[str, ...]
    """In export_presets.cfg, today's first."""
    template: str
    file: str
    """What is exported, with {} for the game's name."""
    options: str
    """These win over the project's own: there is no key to sign with, and one template each."""
    settings: str = ""
    """For project.godot."""


_DESKTOP = 'binary_format/architecture="x86_64"\nbinary_format/embed_pck=false'
PLATFORMS = {
    # Without threads it needs no special headers, so any host can serve it.
    "web": Platform(
        ("Web",),
        "web_nothreads_release.zip",
        "index.html",
        "variant/thread_support=false\nvariant/extensions_support=false\n"
        "progressive_web_app/enabled=false\nvram_texture_compression/for_mobile=false",
    ),
    "windows": Platform(
        ("Windows Desktop",),
        "windows_release_x86_64.exe",
        "{}.exe",
        f"{_DESKTOP}\ncodesign/enable=false",
    ),
    "macos": Platform(
        ("macOS",),
        "macos.zip",
        "{}-macos.zip",
        'binary_format/architecture="universal"\ncodesign/codesign=1\nnotarization/notarization=0',
        "[rendering]\ntextures/vram_compression/import_etc2_astc=true",
    ),
    "linux": Platform(("Linux", "Linux/X11"), "linux_release.x86_64", "{}.x86_64", _DESKTOP),
}
TEMPLATES = [platform.template for platform in PLATFORMS.values()]

_EXPORT = f"""cp -a --reflink=auto {PROJECT} {FOLDER}/project && cd {FOLDER}/project || exit
rm -f {presets.FILE}; cat > {presets.FILE}; mkdir {FOLDER}/out
chmod u+w {project.SETTINGS}; printf '\\n%s\\n' "$SETTINGS" >> {project.SETTINGS}
"$@" --export-release {presets.NAME} "{FOLDER}/out/$0" """


def bundle(sandbox: Sandbox, tree: Tree, target: str, version: str) -> dict[str, bytes]:
    """For the tree that the sandbox holds imported, with the Godot of that version."""
    platform = PLATFORMS[target]
    if not project.main_scene(tree):
        raise BadInput(say("nothing-to-export", "The project has no main scene to start with."))
    try:
        template = downloads.template(version, platform.template, TEMPLATES, sandbox.progress)
    except (BadInput, OSError) as error:
        raise BadInput(
            say(
                "no-templates",
                "The export templates of Godot {version} could not be had. {reason}",
                version=version,
                reason=str(error),
            )
        ) from error
    sandbox.run(["rm", "-rf", FOLDER], timeout=300)
    sandbox.put({(placed := f"{FOLDER}/{platform.template}"): template.read_bytes()})
    title = unquote(project.setting(tree, "application", "config/name") or "")
    name = re.sub(r"\W+", "-", title).strip("-").lower()[:60] or "game"
    options = f'{platform.options}\ncustom_template/release="{placed}"'
    with scratch(sandbox) as folder:
        result = sandbox.run(
            ["sh", "-c", _EXPORT, platform.file.format(name), *GODOT],
            stdin=presets.for_release(tree, platform.names, options, _identifier(name)),
            timeout=IMPORT_SECONDS + len(tree.files),
            env={"HOME": f"{folder}/home", "SETTINGS": platform.settings},
        )
    made = sandbox.get([f"{FOLDER}/out"], limit=LARGEST)
    files = {path.removeprefix(f"{FOLDER}/out/"): content for path, content in made.items()}
    cut_short = result.timed_out or result.ran_out_of
    if result.exit_code or cut_short or platform.file.format(name) not in files:
        said = re.sub(r"(?m)^\s+at: .*\n|\x1b\[[\d;]*m", "", result.stderr).strip()[-1000:]
        raise BadInput(say("export-failed", "Godot could not export the game.\n{said}", said=said))
    return files


def _identifier(name: str) -> str:
    """macOS wants one, and only a preset of the project's own has a real one."""
    plain = re.sub(r"[^a-z0-9]", "", name) or "game"
    return f'application/bundle_identifier="local.game.{plain}"'
