"""The logs that come with a new task."""

from collections.abc import Iterable

from django.core.files.uploadedfile import UploadedFile

from services.tasks.requests import LARGEST_ATTACHMENT


def read_attachment(upload: UploadedFile) -> tuple[str, bytes]:
    # One byte too many is enough for the service to refuse it.
    return str(upload.name), upload.read(LARGEST_ATTACHMENT + 1)


def by_name(attachments: Iterable[tuple[str, bytes]]) -> dict[str, bytes]:
    """Logs of different runs often share a name, and none of them may be lost."""
    named: dict[str, bytes] = {}
    for name, content in attachments:
        while name in named:
            name = f"{len(named) + 1}-{name}"
        named[name] = content
    return named
