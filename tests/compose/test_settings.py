"""docs/reference/settings.md names every variable that the product reads, and no other."""

import re

from tests.compose.images import CHECKOUT

SOURCES = (
    "playproof",
    "web",
    "workers",
    "services",
    "core",
    "sandbox",
    "workspace",
    "addons",
    "deploy",
    "scripts",
)
# The host sets these itself, inside a sandbox.
NOT_SETTINGS = {"PLAYPROOF_BUILD", "PLAYPROOF_VITE_ROOT"}


def test_the_table_of_settings_is_complete():
    files = [path for folder in SOURCES for path in (CHECKOUT / folder).rglob("*")]
    files = [path for path in files if path.is_file() and "__pycache__" not in path.parts]
    text = b" ".join(path.read_bytes() for path in [*files, CHECKOUT / "docker-compose.yml"])
    # A name that ends in an underscore is completed by the code, as <NAME> is by the reader.
    used = {name.decode() for name in re.findall(rb"\bPLAYPROOF_[A-Z][A-Z0-9_]*", text)}
    table = re.findall(r"(?m)^\| (`.*?) \|", (CHECKOUT / "docs/reference/settings.md").read_text())
    listed = set(re.findall(r"PLAYPROOF_[A-Z0-9_]+", " ".join(table)))
    assert not used - listed - NOT_SETTINGS, "Add these to docs/reference/settings.md."
    assert listed - used == {"PLAYPROOF_MODEL_EFFORT"}, "Nothing reads these."  # Built by code.
