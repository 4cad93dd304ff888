import io
import json
import struct
import zlib
from contextlib import suppress

import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from core.media import sounds, synth
from core.media.facts import judge, thumbnail
from core.media.glb import Glb
from tests.media_providers import figure, glb, mp3, png
from workspace.errors import BadInput

WAV = synth.synthesised("hit", 1)
SAMPLES = {
    "png": png(figure(size=(32, 32))),
    "jpg": png(figure(size=(32, 32)).convert("RGB"), "JPEG"),
    "webp": png(figure(size=(32, 32)), "WEBP"),
    "wav": WAV,
    "ogg": sounds.converted(WAV, "ogg"),
    "mp3": mp3("hit"),
    "glb": glb(),
}


def glb_with(path, value):
    content, description = glb(), Glb(glb()).json
    holder = description
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = value
    text = json.dumps(description).encode()
    rest = content[20 + struct.unpack_from("<I", content, 12)[0] :]
    return (
        struct.pack("<4s3I4s", b"glTF", 2, 20 + len(text + rest), len(text), b"JSON") + text + rest
    )


def wav_in(encoding):
    soundfile.write(file := io.BytesIO(), *soundfile.read(io.BytesIO(WAV)), encoding, format="WAV")
    return file.getvalue()


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">2I", width, height) + SAMPLES["png"][24:29]
    return (
        SAMPLES["png"][:12] + header + struct.pack(">I", zlib.crc32(header)) + SAMPLES["png"][33:]
    )


@pytest.mark.parametrize("suffix", SAMPLES)
def test_a_file_is_known_by_its_content(suffix):
    facts = judge(SAMPLES[suffix])
    assert facts.format == suffix
    assert judge(thumbnail(SAMPLES[suffix], facts)).width == 256


REFUSED = {
    "not PNG": b"<svg xmlns='http://www.w3.org/2000/svg'/>",
    "cut short": SAMPLES["png"][:200],
    "more than 67,108,864 pixels": png_claiming(60_000, 60_000),
    "a side over": png_claiming(20_000, 1),
    "sound is damaged": b"OggS" + bytes(100),
    "longer than 30 minutes": WAV[:24] + struct.pack("<2I", 1, 2) + WAV[32:],
    "encoded as IMA ADPCM": wav_in("IMA_ADPCM"),
    "should have": glb()[:-4],
    "outside itself": glb_with(["buffers", 0, "uri"], "mesh.bin"),
    "refers to 'skin.png'": glb_with(["images"], [{"uri": "skin.png"}]),
    "KHR_draco": glb_with(["extensionsRequired"], ["KHR_draco_mesh_compression"]),
    "not form a tree": glb_with(["nodes", 1, "children"], [0]),
    "does not fit": glb_with(["accessors", 0, "count"], 10_000),
    "unfolds": glb_with(["accessors", 0], {"count": 10**12, "type": "VEC3", "componentType": 5126}),
}


@pytest.mark.parametrize("said", REFUSED)
def test_a_file_that_a_game_could_not_use_is_refused(said):
    with pytest.raises(BadInput, match=said):
        judge(REFUSED[said])


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 1500), st.sampled_from(b"09-\0\xff"))
def test_damage_is_a_refusal_and_never_a_crash(suffix, place, byte):
    content = bytearray(SAMPLES[suffix])
    content[place % len(content)] = byte
    with suppress(BadInput):
        assert thumbnail(bytes(content), judge(bytes(content)), 32).startswith(b"\x89PNG")


def test_a_rate_that_a_format_cannot_hold_is_named():
    studio_rate = WAV[:24] + struct.pack("<2I", 96_000, 192_000) + WAV[32:]
    assert judge(sounds.converted(studio_rate, "ogg")).format == "ogg"
    with pytest.raises(BadInput, match="96,000 Hz"):
        sounds.converted(studio_rate, "mp3")


def test_only_clips_that_move_and_differ_count():
    wave = {"part": "arm", "change": "turn", "keys": [[0, 0, 0], [0, 0, 80]]}
    clips = judge(
        glb(
            {"clip": "wave", **wave},
            {"clip": "slower", "seconds": 2, **wave},
            {"clip": "still", **wave, "keys": [[0, 0, 10]] * 2},
            {"clip": "slide", "part": "body", "change": "at", "keys": [[0, 0, 0], [3, 0, 0]]},
        )
    )
    assert [(one.name, one.articulated) for one in clips.distinct_clips] == [
        ("wave", True),
        ("slide", False),
    ]


@pytest.mark.parametrize("preset", synth.VOICES)
def test_a_seed_decides_an_effect(preset):
    first, again, other = (synth.synthesised(preset, seed, 0.2) for seed in (1, 1, 2))
    assert first == again != other
    assert (judge(first).seconds, judge(first).peak > 0.3) == (0.2, True)
