"""Many assets in one game, each used in its own way, so that a few runs show them all."""

import hashlib

from PIL import Image, ImageOps

from core.engines.starters import starter_files
from core.gate_terms import Terms
from core.judge.gate.assessment import Assessment
from core.judge.gate.assets import Recorded, medium_of
from core.judge.gate.evidence import observe
from core.media import synth
from tests.create.games import FOLDER, SHIFTED, STRIDES
from tests.media_providers import glb, png
from tests.trees import make_tree

MIRRORED = ["aa............aa", "aaaa........aaaa", "a..............a", "a..............a"]
SHEETS = {"shifted": SHIFTED, "mirrored": MIRRORED}
SLIDE = {"clip": "slide", "part": "body", "change": "at", "keys": [[0, 0, 0], [1, 0, 0]]}
SUFFIXES = {"image": "png", "animation": "png", "effect": "wav", "model": "glb"}


def sheet(name):
    """64 by 16, in a colour of its own, so that no two files are alike."""
    rows, colour = SHEETS.get(name, STRIDES), (*hashlib.sha256(name.encode()).digest()[:3], 255)
    picture = Image.new("RGBA", (16, 4))
    picture.putdata([(0, 0, 0, 0) if cell == "." else colour for row in rows for cell in row])
    return png(ImageOps.scale(picture, 4, Image.Resampling.NEAREST))


def model(name):
    wave = {
        "clip": "wave",
        "part": "arm",
        "change": "turn",
        "keys": [[0, 0, 0], [0, len(name), 80]],
    }
    return glb(SLIDE if name == "glider" else wave)


def through_gate(verifier, starter, code, assets, *, models=(), folder=FOLDER, shows=None):
    """The report's items by key. Each asset is on record, but `swapped` holds other content."""
    files, records = starter_files(verifier.engine.name, "Gallery", starter), {}
    files = {path: content for path, content in files.items() if "restart" not in path}
    for seed, (name, kind) in enumerate(assets.items()):
        path = f"{folder}/{name}.{'glb' if name in models else SUFFIXES[kind]}"
        medium = medium_of(path)
        make = {"image": sheet, "model": model}.get(medium)
        files[path] = make(name) if make else synth.synthesised("win", seed)
        if name != "swapped":
            digest = hashlib.sha256(files[path]).hexdigest()
            records[path] = Recorded(digest, kind if medium == "sound" else medium, "procedural")
    for path, text in code.items():
        files[path] = files.get(path, b"") + text.encode()
    tree = make_tree(files)
    terms = Terms(shows=shows or {}, assets=assets)
    verdict = verifier.verify(tree, only=["playtests"])
    assert verdict.status == "passed", (verdict.findings, verdict.cases, verdict.checks)
    evidence = verifier.use(tree, lambda session, shown: observe(session, shown, terms))
    report = Assessment(terms, tree, records, evidence).report(verdict, [])
    return {item.key.removeprefix("asset:"): item for item in report.items}


def refused(items):
    assert all(item.status != "unverified" for item in items.values()), items
    return {key for key, item in items.items() if item.status == "failed"}
