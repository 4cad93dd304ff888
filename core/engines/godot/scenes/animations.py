"""Makes and changes animations: an AnimationPlayer's tracks, and a sprite's frames."""

import re
from collections.abc import Callable
from typing import Any

from core.engines.godot.scenes import cells
from core.engines.godot.scenes.containers import dictionary, entries, items
from core.engines.godot.scenes.tool import Operation
from core.engines.godot.scenes.values import Values, Written
from core.engines.godot.text.document import Section, quote, unquote
from workspace.errors import BadInput

TypeOf = Callable[[str], tuple[str, str]]
"""For a track's path: the class of its node and the type of its property. Empty if not known."""
MAX_FRAMES = 500
CONTINUOUS, DISCRETE = "0", "1"
_BLENDED = re.compile(r"-?\d+[.e]|Vector|Color|Rect|Quaternion|Transform|Basis")


def library_of(values: Values, player: Section, kind: str, name: str) -> Section:
    """Made if need be. Godot 4.6 gives each library a line, and reads the older form too."""
    listed = entries(player.value("libraries"))
    if reference := player.value(f"libraries/{name}") or listed.get(name):
        return values.draft.held(reference)
    if not player.text("type"):
        raise BadInput("Its animations are in the scene that it comes from. Change them there.")
    library = values.draft.internal("AnimationLibrary", None)
    if any(item.key.startswith("libraries/") for item in player.properties):
        key, text = f"libraries/{name}", _reference(library)
    else:
        key, text = "libraries", dictionary(listed | {name: _reference(library)}, string_names=True)
    values.assign(player, kind, None, {key: Written(text)})
    return library


def animation_in(values: Values, library: Section, name: str) -> Section:
    """Made if need be."""
    if name in (listed := entries(library.value("_data"))):
        return values.draft.held(listed[name])
    if not name or re.search(r"[/:,\[]", name):
        raise BadInput("An animation needs a name, without / : , or [.")
    animation = values.draft.internal("Animation", library)
    values.draft.set(animation, "resource_name", quote(name))
    text = dictionary(listed | {name: _reference(animation)}, string_names=True)
    values.assign(library, "AnimationLibrary", None, {"_data": Written(text)})
    return animation


def set_tracks(values: Values, animation: Section, given: dict[str, Any], type_of: TypeOf) -> None:
    """A name with a colon is a track, which is replaced whole. The others are properties."""
    properties = {key: value for key, value in given.items() if ":" not in key}
    was_empty, end = not _tracks(animation), 0.0
    for path in (key for key in given if ":" in key):
        node, _, member = path.partition(":")
        is_call = member.endswith("()")
        target = ("method", node) if is_call else ("value", path)
        tracks = _tracks(animation)
        number = tracks.index(target) if target in tracks else len(tracks)
        if given[path] is None:
            if target not in tracks:
                raise BadInput(f"It has no track {path}.")
            _remove_track(values, animation, number)
            continue
        keys = _keys(path, given[path])
        end = max(end, keys[-1][0])
        fields = _calls if is_call else _changes
        track = {
            "type": quote(target[0]),
            "path": f"NodePath({quote(target[1])})",
            "keys": dictionary(
                fields(values, animation, path, keys, type_of)
                | {
                    "times": f"PackedFloat32Array({', '.join(f'{key[0]:g}' for key in keys)})",
                    "transitions": f"PackedFloat32Array({', '.join('1' * len(keys))})",
                }
            ),
        }
        lines = {f"tracks/{number}/{name}": Written(text) for name, text in track.items()}
        values.assign(animation, "Animation", None, lines)
    if end and (was_empty or end > float(animation.value("length") or 1)):
        properties.setdefault("length", end)
    values.assign(animation, "Animation", None, properties)


def set_frames(values: Values, frames: Section, step: Operation) -> None:
    given = dict(step.properties)
    textures = given.pop("frames", None)
    if step.cells:
        textures = _cut_from_sheet(given.pop("texture", None), given.pop("size", None), step)
    if given.keys() - {"speed", "loop"} or not step.name:
        raise BadInput("It needs a name, and takes frames (or cells, texture, size), speed, loop.")
    listed = {
        unquote(entries(item).get("name", "")): item for item in items(frames.value("animations"))
    }
    fields = {"frames": "[]", "loop": "true", "name": f"&{quote(step.name)}", "speed": "5.0"}
    fields |= entries(listed.get(step.name, ""))
    for key, value in given.items():
        wanted = "bool" if key == "loop" else "float"
        fields[key] = values.text_of(key, value, wanted, "", frames) or fields[key]
    if textures is not None:
        if not isinstance(textures, list) or len(textures) > MAX_FRAMES:
            raise BadInput(f"`frames` is a list of up to {MAX_FRAMES} textures.")
        texts = (values.text_of("frames", one, "Texture2D", "", frames) for one in textures)
        shown = (dictionary({"duration": "1.0", "texture": text or "null"}) for text in texts)
        fields["frames"] = f"[{', '.join(shown)}]"
    listed[step.name] = dictionary(fields)
    text = f"[{', '.join(listed.values())}]"
    values.assign(frames, "SpriteFrames", None, {"animations": Written(text)})


def _cut_from_sheet(sheet: object, size: Any, step: Operation) -> list[dict[str, Any]]:
    if not (sheet and isinstance(size, list) and [*map(type, size)] == [int, int]):
        raise BadInput("With cells it needs the properties texture and size: [width, height].")
    return [
        {"type": "AtlasTexture", "atlas": sheet, "region": [x * size[0], y * size[1], *size]}
        for x, y in cells.covered(step.cells)
    ]


def _keys(path: str, given: object) -> list[list[Any]]:
    def is_key(key: object) -> bool:
        if not (isinstance(key, list) and key and type(key[0]) in (int, float)):
            return False
        return 0 <= key[0] < 1e6 and (len(key) == 2 or path.endswith("()"))

    if not (isinstance(given, list) and given and all(map(is_key, given))):
        raise BadInput(f"{path} takes a list of keys, each [seconds, value].")
    return sorted(given, key=lambda key: key[0])


def _changes(
    values: Values, animation: Section, path: str, keys: list[list[Any]], type_of: TypeOf
) -> dict[str, str]:
    kind, wanted = type_of(path)
    if not wanted and any(isinstance(value, list) for _, value in keys):
        raise BadInput(f'The type of {path} is not known here. Write it out, as "Vector2(1, 2)".')
    texts = [values.text_of(path, value, wanted, kind, animation) or "null" for _, value in keys]
    update = CONTINUOUS if any(map(_BLENDED.match, texts)) else DISCRETE
    return {"update": update, "values": f"[{', '.join(texts)}]"}


def _calls(
    values: Values, animation: Section, path: str, keys: list[list[Any]], type_of: TypeOf
) -> dict[str, str]:
    type_of(path.partition(":")[0])  # Refuses a node that is not there.
    method = "&" + quote(path.partition(":")[2].removesuffix("()"))
    arguments = (values.text_of(path, key[1:], "", "", animation) or "[]" for key in keys)
    calls = (dictionary({"args": text, "method": method}) for text in arguments)
    return {"values": f"[{', '.join(calls)}]"}


def _tracks(animation: Section) -> list[tuple[str, str]]:
    """The type and path of each."""
    found: list[tuple[str, str]] = []
    while kind := animation.value(f"tracks/{len(found)}/type"):
        found.append((unquote(kind), unquote(animation.value(f"tracks/{len(found)}/path"))))
    return found


def _remove_track(values: Values, animation: Section, number: int) -> None:
    for item in list(animation.properties):
        if not (found := re.fullmatch(r"tracks/(\d+)/(.*)", item.key)):
            continue
        if int(found[1]) == number:
            values.draft.set(animation, item.key, None)
        elif int(found[1]) > number:
            key = f"tracks/{int(found[1]) - 1}/{found[2]}"
            item.key, item.head = key, item.head.replace(item.key, key)


def _reference(section: Section) -> str:
    return f"SubResource({section.attributes['id']})"
