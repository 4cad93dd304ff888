"""Names the code that reaches a verdict, so that nothing cached outlives it."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGES = ("core", "sandbox", "workspace")


@cache
def verifier_version() -> str:
    digest = hashlib.sha256()
    for package in PACKAGES:
        for path in sorted((Path(__file__).parents[1] / package).rglob("*.*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
