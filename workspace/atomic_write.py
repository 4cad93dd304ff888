import os
from pathlib import Path
from tempfile import mkstemp


def write_whole(path: Path, content: bytes, *, flush: bool = False) -> None:
    """For its owner alone, and whole or not at all. With `flush`, even after a power cut."""
    descriptor, draft = mkstemp(prefix="tmp_", dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            if flush:
                file.flush()
                os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
