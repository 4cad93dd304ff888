"""Resources that Minecraft passes over or cannot read, whatever refers to them."""

import re

from core.engines.neoforge.lint.report import Report
from workspace.messages import say, term

PLURAL = re.compile(
    r"data/[^/]+/((?:recipe|loot_table|advancement|structure|function|predicate|item_modifier"
    r"|test_instance|tags/(?:item|block|entity_type|fluid|game_event|function)))s/.+"
)
SINGULAR = re.compile(r"assets/[^/]+/(item|model|texture|blockstate|sound)/.+")
READ_AS_JSON = re.compile(
    r"(assets/[^/]+/((items|models|blockstates|lang|equipment|particles|atlases)/.+|sounds)"
    r"|data/[^/]+/(recipe|loot_table|advancement|tags|test_instance|worldgen|neoforge)/.+)\.json"
    r"|.+\.mcmeta"
)
SIGNATURES = {".png": (b"\x89PNG", term("a PNG image")), ".ogg": (b"OggS", "Ogg Vorbis")}
LOADED = (".json", ".png", ".ogg", ".nbt", ".mcfunction")


def check(report: Report) -> None:
    mod = report.mod
    for name, path in mod.resources.items():
        if not name.startswith(("assets/", "data/")) or not name.endswith((*LOADED, ".mcmeta")):
            continue
        if plural := PLURAL.fullmatch(name):
            folder = plural[1]
            # A mod may read such a folder itself, and one jar may serve older versions too.
            twin = name.replace(f"/{folder}s/", f"/{folder}/", 1) in mod.resources
            certain = not twin and not report.sources.mentioning(f'"{folder}s')
            message = say(
                "plural-folder",
                "Minecraft ignores {folder}s/. Move this file to {folder}/.",
                folder=folder,
            )
            if mod.version >= (1, 21):
                report.add(path, None, message, certain)
        elif singular := SINGULAR.fullmatch(name):
            message = say(
                "singular-folder",
                "Minecraft ignores {folder}/. Does this belong in {folder}s/?",
                folder=singular[1],
            )
            report.add(path, None, message, certain=False)
        if not re.fullmatch(r"[a-z0-9_./-]+", name):
            message = say(
                "invalid-resource-path",
                "Minecraft ignores this file: a path may hold only a-z, 0-9, and _ - . /",
            )
            report.add(path, None, message, bool(READ_AS_JSON.fullmatch(name)))
        if READ_AS_JSON.fullmatch(name):
            _check_json(report, path)
        elif name.startswith("assets/") and (kind := SIGNATURES.get(name[-4:])):
            start = mod.tree.blob(mod.tree.files[path].blob)[:40]
            if not start.startswith(kind[0]):
                is_pointer = start.startswith(b"version https://git-lfs")
                message = say("wrong-file-format", "This file is not {kind}.", kind=kind[1])
                report.add(path, None, message, not is_pointer)


def _check_json(report: Report, path: str) -> None:
    value, error = report.mod.document(path)
    if error and value is None:
        message = say("invalid-json", "This is not valid JSON: {reason}.", reason=error.msg)
        report.add(path, error.lineno, message)
    elif error:
        message = say(
            "lenient-json", "This is not strict JSON, which newer versions of Minecraft demand."
        )
        report.add(path, error.lineno, message, certain=False)
    elif not isinstance(value, dict):
        report.add(path, 1, say("json-not-object", "This must be a JSON object."))
