"""neoforge.mods.toml against the properties, the @Mod classes and the files it names."""

import re
import tomllib
from typing import Any

from core.engines.neoforge import java
from core.engines.neoforge.lint.report import Report, as_dict, as_list
from core.engines.neoforge.lint.values import Evaluator, Site
from core.engines.neoforge.mod import MANIFEST, OPTIONAL_LOADER, PLACEHOLDER, Mod
from workspace.messages import say

UNKNOWN = "playproof_unknown"
MOD_ID = re.compile(r"[a-z][a-z0-9_]{1,63}")
CHOICES = {
    "type": ("required", "optional", "incompatible", "discouraged"),
    "ordering": ("none", "before", "after"),
    "side": ("both", "client", "server"),
}


def check(report: Report) -> None:
    mod = report.mod
    for registry in report.registries.values():
        report.namespaces |= registry.namespaces - {"minecraft"}
    if not (path := mod.manifest):
        old = mod.resources.get("META-INF/mods.toml")
        script = next(name for name in mod.tree.files if name.endswith((".gradle", ".kts")))
        message = say(
            "missing-manifest",
            "There is no {name}, so NeoForge will not load the mod.",
            name=MANIFEST,
        )
        report.add(old or script, None, message, "neoforge.mods.toml" not in mod.scripts)
        return
    try:
        report.manifest = tomllib.loads(_expanded(report, path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        reason, _, place = str(error).partition(" (at line ")
        line = int(place.partition(",")[0]) if place else None
        message = say("invalid-toml", "This is not valid TOML: {reason}.", reason=reason)
        report.add(path, line, message, UNKNOWN not in reason)
        return
    required = ["license", "mods"] + ["modLoader", "loaderVersion"] * (
        mod.version < OPTIONAL_LOADER
    )
    for key in required:
        if not report.manifest.get(key):
            message = say(
                "incomplete-manifest", '"{name}" is missing, so NeoForge refuses the mod.', name=key
            )
            report.add(path, None, message)
    ids = [str(as_dict(each).get("modId", "")) for each in as_list(report.manifest.get("mods"))]
    for mod_id in ids:
        if not MOD_ID.fullmatch(mod_id):
            message = say(
                "invalid-mod-id",
                'The modId "{name}" must be 2 to 64 lowercase letters, digits and '
                "underscores, starting with a letter.",
                name=mod_id,
            )
            report.add(path, "modId", message)
    if ids and not any(UNKNOWN in mod_id for mod_id in ids):
        report.namespaces |= set(ids)
        _check_classes(report, path, ids)
        _check_dependencies(report, path, ids)
    _check_named_files(report, path)


def _expanded(report: Report, path: str) -> str:
    """As Gradle's `expand` would. `[[dependencies.${mod_id}]]` is not TOML until then."""
    mod = report.mod
    # Only the usual literal map says for certain which names are passed on.
    literal = re.search(r"replaceProperties\s*=\s*\[([^\[\]]*)\]", mod.scripts)
    extended = len(re.findall("replaceProperties", mod.scripts)) != 3
    only_map = re.search(r"expand[ (]+replaceProperties\)?\s*$", mod.scripts, re.MULTILINE)
    listed = dict(re.findall(r"(\w+)['\"]?\s*:\s*([^,\n]+)", literal[1])) if literal else {}

    def value(found: re.Match[str]) -> str:
        name = found[1].strip()
        line = found.string.count("\n", 0, found.start()) + 1
        given = listed.get(name, name).strip().removeprefix("project.")
        if name.isidentifier() and listed and name not in listed:
            message = say(
                "unexpanded-property",
                "${{{name}}} is not among the properties that the build script expands.",
                name=name,
            )
            report.add(path, line, message, bool(only_map) and not extended)
        elif given.isidentifier() and given not in mod.properties and not _is_set(mod, given):
            message = say(
                "unset-property", "${{{name}}} has no value in gradle.properties.", name=name
            )
            report.add(path, line, message, False)
        return PLACEHOLDER.sub(UNKNOWN, mod.properties.get(given, UNKNOWN))

    return PLACEHOLDER.sub(value, mod.tree.text(path))


def _is_set(mod: Mod, name: str) -> bool:
    return name == "version" or bool(re.search(rf"\b{name}\b['\"]?\s*(=|to\b)", mod.scripts))


def _check_classes(report: Report, path: str, ids: list[str]) -> None:
    evaluator, seen = Evaluator(report.sources), False
    declared = ", ".join(f'"{mod_id}"' for mod_id in ids)
    for name, key in (("Mod", "value"), ("EventBusSubscriber", "modid")):
        for source in report.sources.mentioning(f"@{name}"):
            for annotation in source.annotations.get(name, []):
                seen |= name == "Mod"
                node = java.annotation_values(annotation).get(key)
                value = evaluator.constant(Site(source, node)) if node else None
                if value and value not in ids:
                    message = say(
                        "wrong-mod-id",
                        '@{annotation} says "{name}", but neoforge.mods.toml declares {declared}.',
                        annotation=name,
                        name=value,
                        declared=declared,
                    )
                    is_main = source.path.startswith("src/main/")
                    report.add(source.path, java.line_of(annotation), message, is_main)
    if not seen and report.sources.all and not report.mod.has_other_languages:
        message = say(
            "no-entry-point",
            "No class has @Mod({declared}), so the mod has no entry point.",
            declared=declared,
        )
        report.add(path, "modId", message, certain=False)


def _check_dependencies(report: Report, path: str, ids: list[str]) -> None:
    versions = {
        "minecraft": report.mod.properties.get("minecraft_version"),
        "neoforge": report.mod.properties.get("neo_version"),
    }
    for owner, entries in as_dict(report.manifest.get("dependencies")).items():
        if owner not in ids:
            message = say(
                "ignored-dependencies",
                '[[dependencies.{name}]] is ignored, as no mod here has the id "{name}".',
                name=owner,
            )
            report.add(path, f"dependencies.{owner}", message, certain=False)
            continue
        for entry in map(as_dict, as_list(entries)):
            if "modId" not in entry:
                report.add(path, None, say("unnamed-dependency", 'A dependency has no "modId".'))
            for key, choices in CHOICES.items():
                if (value := str(entry.get(key, choices[0]))).lower() not in (*choices, UNKNOWN):
                    message = say(
                        "invalid-dependency",
                        '{key}="{name}" must be one of {choices}.',
                        key=key,
                        name=value,
                        choices=", ".join(choices),
                    )
                    report.add(path, value, message)
            name, wanted = str(entry.get("modId")), str(entry.get("versionRange", ""))
            is_needed = str(entry.get("type", "required")).lower() == "required"
            if is_needed and (version := versions.get(name)) and _excludes(wanted, version):
                # NeoForge lets a few neighbouring versions stand in for each other.
                message = say(
                    "excluded-version",
                    "The mod is built against {name} {version}, but asks for {wanted}.",
                    name=name,
                    version=version,
                    wanted=wanted,
                )
                report.add(path, name, message, certain=False)


def _excludes(maven_range: str, version: str) -> bool:
    bounds = re.fullmatch(r"([\[(])\s*([\d.]*)[^,]*?(?:(,)\s*([\d.]*)[^,]*?)?([\])])", maven_range)
    if not bounds or UNKNOWN in maven_range or PLACEHOLDER.search(version):
        return False
    opening, low, comma, high, closing = bounds.groups()
    own, high = _numbers(version), high if comma else low
    below = low and (own < _numbers(low) or (opening == "(" and own == _numbers(low)))
    above = high and (own > _numbers(high) or (closing == ")" and own == _numbers(high)))
    return bool(below or above)


def _numbers(version: str) -> list[int]:
    return [*map(int, re.findall(r"\d{1,9}", version.partition("-")[0])), 0, 0, 0, 0][:4]


def _check_named_files(report: Report, path: str) -> None:
    def named(table: str, key: str) -> list[Any]:
        values = (as_dict(entry).get(key) for entry in as_list(report.manifest.get(table)))
        return [value for value in values if isinstance(value, str) and UNKNOWN not in value]

    for name in (*named("mixins", "config"), *named("accessTransformers", "file")):
        if name not in report.mod.resources:
            message = say(
                "missing-named-resource",
                "{name} is named here, but is not among the resources.",
                name=name,
            )
            report.add(path, name, message)
    for name in named("mods", "logoFile"):
        if name and name not in report.mod.resources:
            message = say("missing-logo", "The logo {name} is not among the resources.", name=name)
            report.add(path, name, message, certain=False)
    configs = named("mixins", "config")
    for name, file in report.mod.resources.items():
        is_config = "/" not in name and "mixins" in name and name.endswith(".json")
        if is_config and name not in configs and name not in report.mod.scripts:
            message = say(
                "unlisted-mixins", "No [[mixins]] entry names this file, so it is ignored."
            )
            report.add(file, None, message, False)
    for name in configs:
        if name in report.mod.resources:
            _check_mixins(report, report.mod.resources[name])


def _check_mixins(report: Report, path: str) -> None:
    config = report.mod.json(path)
    if not isinstance(config, dict):
        message = say("invalid-mixins", "This mixin configuration is not a valid JSON object.")
        report.add(path, None, message)
        return
    classes = {f"{each.package}.{each.name}" for each in report.sources.mentioning("Mixin")}
    for side in ("mixins", "client", "server"):
        for name in map(str, as_list(config.get(side))):
            full = f"{config.get('package', '')}.{name}"
            if full.partition("$")[0] not in classes:
                certain = not report.mod.has_other_languages and "plugin" not in config
                message = say("missing-mixin-class", "There is no mixin class {name}.", name=full)
                report.add(path, name, message, certain)
