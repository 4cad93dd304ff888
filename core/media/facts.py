"""What a file is, judged by its content alone."""

from typing import Literal

from pydantic import BaseModel

from workspace.errors import BadInput
from workspace.messages import say

Medium = Literal["image", "sound", "model"]
LARGEST_FILE = 64 * 2**20
MEDIA_TYPES = {
    "png": "image/png",
    "jpg": "image/jpeg",
    "webp": "image/webp",
    "wav": "audio/wav",
    "mp3": "audio/mpeg",
    "ogg": "audio/ogg",
    "glb": "model/gltf-binary",
}


class Clip(BaseModel):
    name: str
    seconds: float
    moves: bool
    """Whether anything in it changes over time."""
    articulated: bool
    """Whether parts move against each other. A whole model that slides or spins is not."""
    same_as: str | None = None
    """An earlier clip with the very same keys."""


class Facts(BaseModel):
    medium: Medium
    format: str
    """The usual suffix, without its dot."""
    size: int
    width: int | None = None
    height: int | None = None
    transparent: float | None = None
    """The share of pixels that can hardly be seen."""
    seconds: float | None = None
    channels: int | None = None
    peak: float | None = None
    triangles: int | None = None
    rigged: bool = False
    clips: list[Clip] = []

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[self.format]

    @property
    def distinct_clips(self) -> list[Clip]:
        return [clip for clip in self.clips if clip.moves and clip.same_as is None]

    def __str__(self) -> str:
        if self.medium == "image":
            return f"{self.width}×{self.height}, {self.transparent:.0%} transparent"
        if self.medium == "sound":
            return f"{self.seconds:.2f} s"
        clips = "".join(f", clip {clip.name} {clip.seconds:g} s" for clip in self.distinct_clips)
        return f"{self.triangles:,} triangles{clips}"


def judge(content: bytes) -> Facts:
    """Reads all of the file. Raises BadInput for one that a game could not use by itself."""
    if len(content) > LARGEST_FILE:
        raise BadInput(
            say("asset-too-large", "The file is larger than {limit} MiB.", limit=LARGEST_FILE >> 20)
        )
    riff = content[8:12] if content.startswith(b"RIFF") else b""
    if content.startswith((b"\x89PNG", b"\xff\xd8\xff")) or riff == b"WEBP":
        from core.media import images

        return images.facts_of(content)
    if content.startswith((b"OggS", b"ID3", b"\xff")) or riff == b"WAVE":
        from core.media import sounds

        return sounds.facts_of(content)
    if content.startswith(b"glTF"):
        from core.media import glb

        return glb.facts_of(content)
    raise BadInput(say("asset-format", "Its content is not PNG, JPEG, WebP, WAV, MP3, OGG or GLB."))


def thumbnail(content: bytes, facts: Facts, side: int = 256) -> bytes:
    """A PNG: the image, the sound's waveform, or a view of the model."""
    from core.media import images, model_picture, sounds

    draw = {"image": images.preview, "sound": sounds.waveform, "model": model_picture.render}
    return images.encoded(draw[facts.medium](content, side))


def converted(content: bytes, facts: Facts, suffix: str) -> bytes:
    """The same picture or sound in the format that `suffix` names."""
    from core.media import images, sounds

    suffix = suffix.lower().replace("jpeg", "jpg")
    if suffix == facts.format:
        return content
    if facts.medium == "image" and suffix in images.FORMATS:
        if suffix == "jpg" and facts.transparent:
            raise BadInput(
                say("asset-transparent", "It has transparency, which a JPEG file cannot hold.")
            )
        return images.encoded(images.opened(content), suffix)
    if facts.medium == "sound" and suffix in sounds.FORMATS:
        return sounds.converted(content, suffix)
    if facts.medium == "sound" and suffix in sounds.FOR_BROWSERS:
        return sounds.for_browsers(content, suffix)
    raise BadInput(
        say(
            "asset-not-convertible",
            "A .{format} file cannot become a .{suffix} file.",
            format=facts.format,
            suffix=suffix,
        )
    )
