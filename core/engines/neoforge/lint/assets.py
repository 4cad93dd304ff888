"""Client items, blockstates, models and sounds, which a server never loads."""

from typing import Any

from core.engines.neoforge.lint.report import Report, as_dict, as_list, objects, type_of
from core.engines.neoforge.mod import CLIENT_ITEMS, Id
from workspace.messages import say


def check(report: Report) -> None:
    mod = report.mod
    used: list[Any] = []
    if mod.version >= CLIENT_ITEMS:
        for _, path, item in mod.each("assets", "items"):
            used += _check_item(report, path, item)
    else:
        used += [f"{item.namespace}:item/{item.path}" for item in report.registries["item"].entries]
    for _, path, states in mod.each("assets", "blockstates"):
        used += _check_states(report, path, states)
    _check_models(report, used)
    for name, path in mod.resources.items():
        if name.startswith("assets/") and name.split("/")[2:] == ["sounds.json"]:
            _check_sounds(report, path, as_dict(mod.json(path)))


def _check_item(report: Report, path: str, item: dict[str, Any]) -> list[Any]:
    if "type" not in as_dict(item.get("model")):
        example = '{"model": {"type": "minecraft:model", "model": "<id>:item/<name>"}}'
        message = say(
            "item-without-model",
            "A client item needs a model with a type, as in {example}.",
            example=example,
        )
        report.add(path, 1, message)
    keys = {"model": "model", "special": "base"}
    models = []
    for part in objects(item):
        if key := keys.get(type_of(part)):
            if not isinstance(part.get(key), str):
                message = say("unnamed-model", '"{key}" must name a model.', key=key)
                report.add(path, part["type"], message)
            report.needs_file(path, part.get(key), "assets", "models")
            models.append(part.get(key))
    return models


def _check_states(report: Report, path: str, states: dict[str, Any]) -> list[Any]:
    if not {"variants", "multipart", "neoforge:definition_type"} & states.keys():
        is_custom = any(":" in key or key == "loader" for key in states)
        message = say(
            "blockstate-without-variants", 'A blockstate file needs "variants" or "multipart".'
        )
        report.add(path, 1, message, not is_custom)
    parts = [as_dict(part).get("apply") for part in as_list(states.get("multipart"))]
    variants = [*as_dict(states.get("variants")).values(), *parts]
    choices = [as_dict(choice) for variant in variants for choice in as_list(variant)]
    if any("model" not in choice and "type" not in choice for choice in choices):
        report.add(path, None, say("variant-without-model", 'A variant has no "model".'))
    models = [choice.get("model") for choice in choices if "type" not in choice]
    for model in dict.fromkeys(model for model in models if isinstance(model, str)):
        report.needs_file(path, model, "assets", "models")
    return models


def _check_models(report: Report, used: list[Any]) -> None:
    """A fault in a model that nothing is seen to use harms nobody for certain."""
    models = {found: (path, model) for found, path, model in report.mod.each("assets", "models")}
    # A child may replace a texture of its parent, which then need not exist.
    shown: set[tuple[Id, str]] = set()
    for start in dict.fromkeys(Id.parse(name) for name in used if isinstance(name, str)):
        chain: list[Id] = []
        taken: set[str] = set()
        while start in models and start not in chain:
            chain.append(start)
            model = models[start][1]
            slots = as_dict(model.get("textures")).keys() - taken
            shown |= {(start, slot) for slot in (*slots, "")}
            taken |= slots
            start = Id.parse(str(model.get("parent", "")))
        if start in chain:
            message = say("model-cycle", "The model {name} is its own ancestor.", name=start)
            report.add(models[start][0], "parent", message)
    has_atlas = any(report.mod.each("assets", "atlases"))
    for found, (path, model) in models.items():
        references = [("", model.get("parent"), "models", ".json")]
        for slot, texture in as_dict(model.get("textures")).items():
            sprite = as_dict(texture).get("sprite", texture)
            if isinstance(sprite, str) and not sprite.startswith("#"):
                references.append((slot, sprite, "textures", ".png"))
        for slot, value, folder, suffix in references:
            with report.doubting((found, slot) not in shown or (has_atlas and bool(slot))):
                report.needs_file(path, value, "assets", folder, suffix)


def _check_sounds(report: Report, path: str, events: dict[str, Any]) -> None:
    for event, entry in events.items():
        if not isinstance(entry, dict) or not isinstance(entry.get("sounds", []), list):
            message = say(
                "malformed-sound", '"{name}" must be an object with a list of "sounds".', name=event
            )
            report.add(path, event, message)
            continue
        for sound in entry.get("sounds", []):
            if as_dict(sound).get("type") != "event":
                report.needs_file(
                    path, as_dict(sound).get("name", sound), "assets", "sounds", ".ogg"
                )
