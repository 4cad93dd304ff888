"""Sound effects made by arithmetic. A preset, a length and a seed always give the same file."""

import io
import random
from typing import NamedTuple

import numpy as np
import soundfile

RATE = 44_100


class Voice(NamedTuple):
    seconds: float
    hertz: float
    notes: tuple[int, ...] = (0,)
    """Semitones, one after the other."""
    glide: float = 0
    """Octaves over the whole sound."""
    edge: float = 0.5
    """From a sine towards a square."""
    noise: float = 0
    decay: float = 3


VOICES = {
    "pickup": Voice(0.28, 990, (0, 5, 5, 5), edge=0.7),
    "confirm": Voice(0.22, 620, (0, 7), edge=0.2, decay=2),
    "jump": Voice(0.25, 260, glide=1.4, edge=0.8, decay=2.5),
    "shoot": Voice(0.22, 1400, glide=-2.8, edge=0.9, noise=0.15),
    "hit": Voice(0.18, 240, glide=-1.8, noise=0.6, decay=5),
    "explosion": Voice(0.9, 110, glide=-2, noise=0.92, decay=4.5),
    "lose": Voice(0.9, 390, (0, -1, -2, -3, -3), glide=-0.15, edge=0.6, decay=1.5),
    "win": Voice(0.9, 520, (0, 4, 7, 12, 12, 12), edge=0.5, decay=1.5),
    "ambient": Voice(6, 80, edge=0.1, noise=0.7, decay=0),
}
CROSSFADE = 0.2


def synthesised(preset: str, seed: int, seconds: float | None = None) -> bytes:
    """A mono WAV. `ambient` loops without a seam."""
    voice, chance = VOICES[preset], random.Random(f"{preset} {seed}")
    frames = round((seconds or voice.seconds) * RATE)
    overlap = 0 if voice.decay else int(frames * CROSSFADE)
    progress = np.arange(frames + overlap) / (frames + overlap)
    notes = np.array(voice.notes)[(progress * len(voice.notes)).astype(int)]
    octaves = notes / 12 + voice.glide * chance.uniform(0.7, 1.3) * progress
    cycles = np.cumsum(voice.hertz * 2 ** (octaves + chance.uniform(-0.3, 0.3))) / RATE
    drive = 0.5 + 8 * voice.edge * chance.uniform(0.6, 1.4)
    tone = np.tanh(drive * np.sin(2 * np.pi * cycles)) / np.tanh(drive)
    # Noise that changes with the pitch, so that it darkens as the sound falls.
    steps = [chance.uniform(-1, 1) for _ in range(int(cycles[-1] * 16) + 2)]
    noise = np.interp(cycles * 16, np.arange(len(steps)), steps)
    wave = (voice.noise * noise + (1 - voice.noise) * tone) * np.exp(-voice.decay * progress)
    if overlap:
        wave *= 1 + 0.3 * np.sin(2 * np.pi * (2 * progress + chance.random()))
        fade = np.linspace(0, np.pi / 2, overlap)
        wave[:overlap] = wave[:overlap] * np.sin(fade) + wave[frames:] * np.cos(fade)
    else:  # A wave that starts or stops at once would click.
        wave *= (progress * frames / 90).clip(0, 1) * ((1 - progress) * 10).clip(0, 1)
    file = io.BytesIO()
    soundfile.write(file, wave[:frames] / np.abs(wave).max() * 0.7, RATE, "PCM_16", format="WAV")
    return file.getvalue()
