"""Finds what a green Gradle build hides, by reading files."""

from core.engines.neoforge.lint import assets, block_entities, code, data, entries, files, manifest
from core.engines.neoforge.lint.report import Report
from core.engines.neoforge.mod import mod_of
from core.outcome import Outcome
from core.verdict import counted
from workspace.git.tree import Tree
from workspace.messages import say


def lint(tree: Tree) -> Outcome:
    report = Report(mod_of(tree))
    for part in (manifest, files, entries, assets, data, code, block_entities):
        part.check(report)
    items, blocks = report.registries["item"], report.registries["block"]
    version = ".".join(map(str, report.mod.version))
    if not report.mod.declared_version:
        version = say("assumed-version", "{version} (assumed)", version=version)
    note = say(
        "mod-read",
        "Minecraft {version}: {items}, {blocks}, {resources}.",
        version=version,
        items=counted(len(items.entries), "item"),
        blocks=counted(len(blocks.entries), "block"),
        resources=counted(len(report.mod.resources), "resource"),
    )
    if items.dynamic or blocks.dynamic:
        note += " " + say(
            "more-may-be-registered", "More may be registered than can be read from the code."
        )
    return Outcome(list(dict.fromkeys(report.findings)), note=note, extent="linted")
