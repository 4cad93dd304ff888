"""The presets of export_presets.cfg, reduced to what decides the content of a pack."""

from collections.abc import Sequence
from typing import NamedTuple

from core.engines.godot.settings import GodotSettings
from core.engines.godot.text.document import Section, parse, strings, unquote
from workspace.git.tree import Tree

FILE = "export_presets.cfg"
NAME = "playproof"
_CHOICES = {
    "export_filter": '"all_resources"',
    "export_files": "PackedStringArray()",
    "customized_files": "{}",
    "include_filter": '""',
    "exclude_filter": '""',
    "custom_features": '""',
    "dedicated_server": "false",
}
# Another platform's textures could not be loaded here, nor an encrypted pack without its key.
# Scripts stay text, so that an edited one can be laid over a pack.
_TEMPLATE = f"""[preset.0]
name="{NAME}"
platform="Linux"
runnable=false
export_path=""
script_export_mode=0
{{}}
[preset.0.options]
texture_format/s3tc_bptc=true
texture_format/etc2_astc=true
"""


class Preset(NamedTuple):
    name: str
    text: str
    """A presets file with this one alone."""
    follows_scenes: bool
    """The text of scenes and resources decides what is packed, or how."""
    has_features: bool
    """The game can ask whether it is this edition, and need less."""


def presets_of(tree: Tree) -> list[Preset]:
    """Of those that pack the same files, the first stands for all."""
    skipped = GodotSettings.of(tree).skip_presets
    distinct: dict[str, Preset] = {}
    for section in parse(tree.text(FILE)).sections if FILE in tree else ():
        name = unquote(section.value("name"))
        is_preset = section.tag.removeprefix("preset.").isdigit()
        if is_preset and name not in skipped and not _is_add_on(section):
            values = {key: section.value(key) or usual for key, usual in _CHOICES.items()}
            lines = "\n".join(f"{key}={value}" for key, value in values.items())
            text = _TEMPLATE.format(lines.replace("\r\n", "\n"))
            is_server = values["dedicated_server"] == "true"
            follows = is_server or unquote(values["export_filter"]) in ("scenes", "resources")
            has_features = is_server or values["custom_features"] != '""'
            distinct.setdefault(text, Preset(name, text, follows, has_features))
    return list(distinct.values())


def for_release(tree: Tree, platforms: Sequence[str], options: str, if_new: str) -> str:
    """A presets file whose preset NAME is the project's own for the platform, with `options` on
    top. Where it has none, a new one packs the same files as its first for any other."""
    text = tree.text(FILE) if FILE in tree else ""
    games = [
        section
        for section in parse(text).sections
        if section.tag.removeprefix("preset.").isdigit()
        and not _is_add_on(section)
        and section.value("dedicated_server") != "true"
    ]
    own = next((one for one in games if unquote(one.value("platform")) in platforms), None)
    if not own:
        values = {key: (games[0].value(key) if games else "") or _CHOICES[key] for key in _CHOICES}
        lines = "\n".join(f"{key}={value}" for key, value in values.items())
        text = f'[preset.0]\nrunnable=false\nexport_path=""\n{lines}\n[preset.0.options]\n{if_new}'
    tag = own.tag if own else "preset.0"
    # A key that is given twice has its later value.
    head = f'name="{NAME}"\nplatform="{platforms[0]}"\nencrypt_pck=false\nencrypt_directory=false'
    return f"{text}\n[{tag}]\n{head}\n[{tag}.options]\n{options}\n"


def _is_add_on(preset: Section) -> bool:
    """A patch or a pack of extra content is no game by itself."""
    is_patch = bool(strings(preset.value("patches")))
    return is_patch or unquote(preset.value("export_path")).endswith(".pck")
