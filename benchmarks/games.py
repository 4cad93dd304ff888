"""Generated games of many files: a small one to play, and levels that it never opens."""

import random
import shutil
import wave
from pathlib import Path

from PIL import Image

from core.engines.starters import starter_files
from tests.trees import write_folder

SMALL_GAME = Path(__file__).parent.parent / "playproof" / "demo" / "coin_dash"
FUNCTION = """
func step_{number}(delta: float) -> void:
	if health > {number}:
		position.x += delta * {number}
		$Sprite.rotation += delta
"""
SCENE = """[gd_scene format=3]

[ext_resource type="Script" path="res://{name}.gd" id="1"]
[ext_resource type="Texture2D" path="res://{name}.png" id="2"]
[ext_resource type="AudioStream" path="res://{name}.wav" id="3"]

[node name="Thing" type="Node2D"]
script = ExtResource("1")

[node name="Sprite" type="Sprite2D" parent="."]
texture = ExtResource("2")

[node name="Sound" type="AudioStreamPlayer" parent="."]
stream = ExtResource("3")
"""
MODULE = """
export function step{number}(thing, delta) {{
  if (thing.health > {number}) thing.x += delta * {number};
}}
"""
# Uncompressed, or the first import would take most of an hour.
SOUND_SETTINGS = '[remap]\nimporter="wav"\ntype="AudioStreamWAV"\n[params]\ncompress/mode=0\n'


def script(lines: int, mark: int = 0) -> bytes:
    """About that many lines of GDScript, which `mark` sets apart from any other."""
    functions = "".join(FUNCTION.format(number=number) for number in range(lines // 5))
    return f"extends Node2D\n\nvar health := 3\n{functions}# {mark}\n".encode()


def write_godot_game(folder: Path, files: int, megabytes: int) -> None:
    """A fifth each of scripts, scenes, pictures, sounds and import settings."""
    shutil.copytree(SMALL_GAME, folder, dirs_exist_ok=True)
    noise, things = random.Random(1), files // 5
    for number in range(things):
        name = f"levels/{number // 50}/thing_{number}"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.gd").write_bytes(script(100, number))
        (folder / f"{name}.tscn").write_text(SCENE.format(name=name))
        Image.frombytes("RGB", (32, 32), noise.randbytes(32 * 32 * 3)).save(folder / f"{name}.png")
        (folder / f"{name}.wav.import").write_text(SOUND_SETTINGS)
        with wave.open(str(folder / f"{name}.wav"), "wb") as sound:
            sound.setparams((1, 2, 44100, 0, "NONE", ""))
            sound.writeframes(noise.randbytes((megabytes << 20) // things // 2 * 2))


def write_browser_game(folder: Path, files: int) -> None:
    """The starter, with half modules and half pictures."""
    write_folder(folder, starter_files("web", "Game", ""))
    noise, code = random.Random(1), "".join(MODULE.format(number=number) for number in range(25))
    for number in range(files // 2):
        name = f"levels/{number // 50}/thing_{number}"
        write_folder(folder, {f"{name}.js": f"{code}// {number}\n"})
        Image.frombytes("RGB", (64, 64), noise.randbytes(64 * 64 * 3)).save(folder / f"{name}.png")
