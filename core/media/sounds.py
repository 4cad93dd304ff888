"""Reading and writing sounds, a block at a time."""

import io
from collections.abc import Container, Iterator
from contextlib import contextmanager

import numpy as np
import soundfile
from PIL import Image, ImageDraw

from core.media.facts import Facts
from workspace.errors import BadInput
from workspace.messages import say

FORMATS = {"wav": "PCM_16", "ogg": "VORBIS", "mp3": "MPEG_LAYER_III"}
FOR_BROWSERS = {
    "m4a": ("ipod", "aac"),
    "aac": ("adts", "aac"),
    "opus": ("ogg", "libopus"),
    "webm": ("webm", "libopus"),
    "flac": ("flac", "flac"),
}
"""FFmpeg's container and encoder for formats that are only written, never read."""
PLAYABLE = ("PCM_", "FLOAT", "DOUBLE", "VORBIS", "MPEG_LAYER_III")
RATES: dict[str, Container[int]] = {
    "wav": range(1, 384_001),
    "ogg": range(8000, 192_001),
    "mp3": (8000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000),
}
LONGEST_SECONDS = 30 * 60
MAX_SAMPLES = LONGEST_SECONDS * 48_000 * 2
# libsndfile's Vorbis encoder keeps a whole block on the stack.
BLOCK = 2**14


@contextmanager
def _opened(content: bytes) -> Iterator[soundfile.SoundFile]:
    try:
        with soundfile.SoundFile(io.BytesIO(content)) as sound:
            yield sound
    except soundfile.SoundFileError:
        raise BadInput(
            say("sound-damaged", "The sound is damaged, or in an encoding that is not supported.")
        ) from None


def _blocks(sound: soundfile.SoundFile) -> Iterator[np.ndarray]:
    """The length in a header may be missing or false, so what is decoded is counted."""
    most = min(LONGEST_SECONDS * sound.samplerate, MAX_SAMPLES // sound.channels)
    frames = 0
    while len(block := sound.read(BLOCK, dtype="float32", always_2d=True)):
        frames += len(block)
        if frames > most or most < sound.frames < 2**62:
            raise BadInput(
                say(
                    "sound-too-long",
                    "The sound is longer than {limit} minutes of stereo.",
                    limit=LONGEST_SECONDS // 60,
                )
            )
        yield np.nan_to_num(block).clip(-1, 1)


def facts_of(content: bytes) -> Facts:
    with _opened(content) as sound:
        suffix = sound.format.lower()[:3]
        if suffix not in FORMATS:
            raise BadInput(
                say(
                    "sound-format",
                    "The sound is {format}, and not WAV, MP3 or OGG.",
                    format=sound.format,
                )
            )
        if sound.subtype == "OPUS":
            raise BadInput(
                say(
                    "sound-opus",
                    "It is Ogg Opus, which Godot and Minecraft cannot play. Use Ogg Vorbis.",
                )
            )
        if not sound.subtype.startswith(PLAYABLE):
            raise BadInput(
                say(
                    "sound-encoding",
                    "It is encoded as {subtype_info}, which games cannot play. Export it as "
                    "PCM WAV, MP3 or Ogg Vorbis.",
                    subtype_info=sound.subtype_info,
                )
            )
        blocks = [(len(block), float(np.abs(block).max())) for block in _blocks(sound)]
        if not blocks:
            raise BadInput(say("sound-empty", "The sound is empty."))
        return Facts(
            medium="sound",
            format=suffix,
            size=len(content),
            seconds=round(sum(frames for frames, _ in blocks) / sound.samplerate, 3),
            channels=sound.channels,
            peak=round(max(peak for _, peak in blocks), 4),
        )


def converted(content: bytes, suffix: str, *, mono: bool = False) -> bytes:
    file = io.BytesIO()
    with _opened(content) as sound:
        channels = 1 if mono else sound.channels
        if sound.samplerate not in RATES[suffix] or (suffix == "mp3" and channels > 2):
            raise BadInput(
                say(
                    "sound-channels",
                    "{suffix} cannot hold {channels} channels at {samplerate} Hz. Export the "
                    "sound in mono or stereo, at 44,100 or 48,000 Hz.",
                    suffix=suffix.upper(),
                    channels=channels,
                    samplerate=f"{sound.samplerate:,}",
                )
            )
        with soundfile.SoundFile(
            file, "w", sound.samplerate, channels, FORMATS[suffix], format=suffix
        ) as written:
            for block in _blocks(sound):
                written.write(block.mean(axis=1) if mono else block)
    return file.getvalue()


def for_browsers(content: bytes, suffix: str) -> bytes:
    import av

    container, encoder = FOR_BROWSERS[suffix]
    file = io.BytesIO()
    with _opened(content) as sound, av.open(file, "w", format=container) as written:
        layout = "stereo" if sound.channels == 2 else "mono"
        # The one rate that all of these encoders take.
        stream = written.add_stream(encoder, rate=48_000, layout=layout)
        assert isinstance(stream, av.AudioStream)
        for block in _blocks(sound):
            samples = block if sound.channels == 2 else block.mean(axis=1)
            frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", layout)
            frame.sample_rate = sound.samplerate
            written.mux(stream.encode(frame))
        written.mux(stream.encode(None))
    return file.getvalue()


def waveform(content: bytes, side: int) -> Image.Image:
    with _opened(content) as sound:
        peaks = np.concatenate(
            [
                np.maximum.reduceat(np.abs(block).max(axis=1), np.arange(0, len(block), 32))
                for block in _blocks(sound)
            ]
        )
    bars = np.maximum.reduceat(peaks, np.arange(side // 4) * len(peaks) // (side // 4))
    image, middle = Image.new("RGBA", (side, side // 2)), side // 4
    pen = ImageDraw.Draw(image)
    for index, bar in enumerate(bars / max(bars.max(), 1e-3) * middle * 0.9):
        pen.rectangle((index * 4, middle - bar, index * 4 + 2, middle + bar), "#7a70ee")
    return image
