"""The files that come with a request: logs in any encoding, saved games and screenshots."""

import re
from collections.abc import Mapping

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _

from services.tasks.chat import images
from services.tasks.chat.pictures import Attached
from workspace.errors import BadInput

# PowerShell's, and the common code pages of Windows. With all to choose from, guesses get worse.
_ENCODINGS = ["utf_16", "utf_16_le", "cp1252", "cp1251", "gb18030", "cp932", "cp949"]
_PICTURES = (*images.SUFFIXES, ".heic", ".avif", ".tif", ".tiff")
_VIDEOS = (".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".wmv", ".flv", ".ogv", ".mpg")


def text_of(content: bytes) -> str:
    """For a model to read."""
    text = content.decode("utf-8-sig", "replace")
    is_utf8 = text.count("\ufffd") * 2 <= len(re.sub(r"[\0-\x7f]+", "", text))
    if (not is_utf8 or _is_mostly_data(text)) and (
        guess := from_bytes(content, cp_isolation=_ENCODINGS).best()
    ):
        text = str(guess)
    return f"[{len(content):,} bytes, binary]" if _is_mostly_data(text) else text.replace("\0", "")


def _is_mostly_data(text: str) -> bool:
    """A crash may leave NULs in a log, and many of them at its end."""
    start = text.rstrip("\0")[:8000]
    return bool(text) and len(re.findall(r"[\0-\x08\x0e-\x1a]", start)) * 25 >= len(start)


def pictures_among(attachments: Mapping[str, bytes]) -> list[Attached]:
    """Refuses a video, of which a model would see nothing."""
    for name in attachments:
        if name.lower().endswith(_VIDEOS):
            raise BadInput(
                _("%s is a video. Attach screenshots of the moments that matter.") % name
            )
    return [
        Attached(name, content)
        for name, content in attachments.items()
        if name.lower().endswith(_PICTURES) or content.startswith((b"\x89PNG", b"\xff\xd8\xff"))
    ]
