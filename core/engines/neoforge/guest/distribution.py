"""Runs in the fetch sandbox. Unpacks a Gradle distribution: URL, FOLDER and, if known, SHA256."""

import hashlib
import shutil
import sys
import tempfile
import urllib.error
import urllib.request
import zipfile
from pathlib import Path

OUTAGE = 75


def main(url: str, folder: str, checksum: str) -> None:
    with tempfile.TemporaryDirectory(dir="/work") as scratch:
        archive = Path(scratch, "gradle.zip")
        try:
            with urllib.request.urlopen(url, timeout=120) as answer, archive.open("wb") as file:
                shutil.copyfileobj(answer, file)
        except (OSError, ValueError) as error:
            print(f"{url}: {error}", file=sys.stderr)
            missing = isinstance(error, urllib.error.HTTPError) and error.code == 404
            sys.exit(1 if missing or not url.startswith("http") else OUTAGE)
        with archive.open("rb") as content:
            if checksum and hashlib.file_digest(content, "sha256").hexdigest() != checksum.lower():
                sys.exit("The download does not match distributionSha256Sum.")
        if zipfile.is_zipfile(archive):
            shutil.unpack_archive(archive, scratch)
        for launcher in Path(scratch).glob("*/bin/gradle"):
            launcher.chmod(0o755)
            launcher.parent.parent.rename(folder)
            return
        sys.exit(f"{url} is not a Gradle distribution.")


if __name__ == "__main__":
    main(*sys.argv[1:])
