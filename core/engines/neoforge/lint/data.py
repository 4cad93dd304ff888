"""Recipes, tags, loot tables and test instances against their formats and the ids that exist."""

from typing import Any

from core.engines.neoforge.lint.report import Report, as_dict, as_list, objects, type_of
from core.engines.neoforge.mod import STRING_INGREDIENTS, TEST_INSTANCES, Id
from workspace.messages import say

CONDITIONS = "neoforge:conditions"
COOKING = ("smelting", "blasting", "smoking", "campfire_cooking", "stonecutting")
RECIPE_FIELDS = {
    "crafting_shaped": ("pattern", "key", "result"),
    "crafting_shapeless": ("ingredients", "result"),
    "smithing_transform": ("base", "result"),
    **dict.fromkeys(COOKING, ("ingredient", "result")),
}
OTHER_RECIPES = ("crafting_special_", "crafting_", "smithing_")


def check(report: Report) -> None:
    mod = report.mod
    for _, path, recipe in mod.each("data", "recipe"):
        # It may be meant for a game in which other things are registered.
        with report.doubting(CONDITIONS in recipe):
            _check_recipe(report, path, recipe)
    for found, path, tag in mod.each("data", "tags"):
        _check_tag(report, path, found.path.partition("/")[0], tag)
    for _, path, table in mod.each("data", "loot_table"):
        with report.doubting(any(CONDITIONS in part for part in objects(table))):
            _check_loot(report, path, table)
    if mod.version >= TEST_INSTANCES:
        for _, path, test in mod.each("data", "test_instance"):
            _check_test(report, path, test)


def _check_recipe(report: Report, path: str, recipe: dict[str, Any]) -> None:
    kind = type_of(recipe)
    if kind not in RECIPE_FIELDS:
        if not kind:
            report.add(path, 1, say("recipe-without-type", 'A recipe needs a "type".'))
        elif ":" not in kind and not kind.startswith(OTHER_RECIPES):
            message = say(
                "unknown-recipe-type", 'Minecraft has no recipe type "{name}".', name=recipe["type"]
            )
            report.add(path, "type", message, False)
        return
    for name in RECIPE_FIELDS[kind]:
        if not recipe.get(name):
            message = say(
                "incomplete-recipe", 'A {kind} recipe needs "{name}".', kind=kind, name=name
            )
            report.add(path, 1, message)
    if kind == "crafting_shaped" and recipe.get("pattern") and recipe.get("key"):
        _check_pattern(report, path, as_list(recipe["pattern"]), as_dict(recipe["key"]))
    singles = (recipe.get(name) for name in ("ingredient", "template", "base", "addition"))
    for choices in (
        *singles,
        *as_list(recipe.get("ingredients")),
        *as_dict(recipe.get("key")).values(),
    ):
        for ingredient in as_list(choices):
            _check_ingredient(report, path, ingredient)
    result = recipe.get("result")
    if isinstance(result, dict) and "id" not in result:
        message = say(
            "result-without-id",
            'A result names its item with "id", as in {{"id": "minecraft:stick"}}.',
        )
        report.add(path, "result", message)
    elif isinstance(result, str) and report.mod.version < STRING_INGREDIENTS:
        message = say(
            "result-not-object", 'A result is an object: {{"id": "{name}"}}.', name=result
        )
        report.add(path, "result", message)
    report.needs_entry(path, as_dict(result).get("id", result), "item")


def _check_pattern(report: Report, path: str, rows: list[Any], key: dict[str, Any]) -> None:
    rows = list(map(str, rows))
    if len(set(map(len, rows))) > 1:
        message = say("ragged-pattern", "The rows of a pattern must be equally long.")
        report.add(path, "pattern", message)
    if len(rows) > 3 or max(map(len, rows)) > 3:
        enlarged = report.sources.mentioning("setCraftingSize")
        message = say("large-pattern", "A pattern is at most 3 by 3.")
        report.add(path, "pattern", message, not enlarged)
    symbols = set("".join(rows)) - {" "}
    for symbol in sorted(symbols - key.keys()):
        message = say(
            "undefined-pattern-symbol",
            'The pattern uses "{name}", which the key lacks.',
            name=symbol,
        )
        report.add(path, "pattern", message)
    for symbol in sorted(key.keys() - symbols):
        message = say(
            "unused-pattern-symbol",
            'The key defines "{name}", which the pattern does not use.',
            name=symbol,
        )
        report.add(path, symbol, message)


def _check_ingredient(report: Report, path: str, ingredient: Any) -> None:
    as_strings = report.mod.version >= STRING_INGREDIENTS
    certain = bool(report.mod.declared_version)
    if isinstance(ingredient, str):
        if not as_strings:
            key, named = ("tag", ingredient[1:]) if ingredient[:1] == "#" else ("item", ingredient)
            message = say(
                "string-ingredient",
                'Before 1.21.2, write {{"{key}": "{name}"}}.',
                key=key,
                name=named,
            )
            report.add(path, ingredient, message, certain)
        report.needs_entry(path, ingredient, "item")
    elif isinstance(ingredient, dict):
        if ("neoforge:ingredient_type" if as_strings else "type") in ingredient:
            return
        name = f"#{ingredient['tag']}" if "tag" in ingredient else ingredient.get("item")
        if not isinstance(name, str):
            report.add(path, None, say("empty-ingredient", "An ingredient names no item or tag."))
        elif as_strings:
            message = say(
                "object-ingredient",
                'Since 1.21.2 an ingredient is a string: write "{name}".',
                name=name,
            )
            report.add(path, name.lstrip("#"), message, certain)
        report.needs_entry(path, name, "item")


def _check_tag(report: Report, path: str, kind: str, tag: dict[str, Any]) -> None:
    if not isinstance(tag.get("values", [] if "remove" in tag else None), list):
        report.add(path, 1, say("tag-without-values", 'A tag needs a list of "values".'))
    elif kind in ("item", "block"):
        for entry in tag.get("values", []):
            if as_dict(entry).get("required", True):
                report.needs_entry(path, as_dict(entry).get("id", entry), kind)


def _check_loot(report: Report, path: str, table: dict[str, Any]) -> None:
    for pool in map(as_dict, as_list(table.get("pools"))):
        for name in ("rolls", "entries"):
            if name not in pool:
                message = say("incomplete-loot-pool", 'A loot pool needs "{name}".', name=name)
                report.add(path, "pools", message)
    for part in objects(table):
        if type_of(part) == "item":
            report.needs_entry(path, part.get("name"), "item")
        elif str(part.get("condition")).endswith("block_state_property"):
            report.needs_entry(path, part.get("block"), "block")


def _check_test(report: Report, path: str, test: dict[str, Any]) -> None:
    needed = ["type", "environment", "structure", "max_ticks"]
    for name in needed + ["function"] * (type_of(test) == "function"):
        if name not in test:
            message = say("incomplete-test-instance", 'A test instance needs "{name}".', name=name)
            report.add(path, 1, message)
    report.needs_file(path, test.get("structure"), "data", "structure", ".nbt")
    function = str(test.get("function", ""))
    if function and report.registries["test"].lacks(Id.parse(function)):
        message = say(
            "unregistered-test-function", 'No test function "{name}" is registered.', name=function
        )
        report.add(path, function, message)
