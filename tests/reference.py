"""The pages that are made from the code. `python -m tests.reference` rewrites them."""

import ast
import inspect
import json
import os
import pkgutil
import re
import typing
from collections import defaultdict
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import django
from pydantic import BaseModel
from typer.models import OptionInfo

from playproof import commands

REFERENCE = Path(__file__).parents[1] / "docs" / "reference"
BEGIN = "<!-- Made from the code by `python -m tests.reference`. Do not edit from here on. -->\n"


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([" ".join(cell.replace("|", r"\|").split()) for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def options():
    sections = []
    for module in pkgutil.iter_modules(commands.__path__):
        command = getattr(import_module(f"{commands.__name__}.{module.name}"), module.name)
        rows = [option_row(one) for one in inspect.signature(command).parameters.values()]
        text = f"## {module.name}\n\n{inspect.getdoc(command)}\n"
        sections.append(text + ("\n" + table(["Takes", "Default", "Means"], rows)) * bool(rows))
    return "\n".join(sections)


def option_row(parameter):
    """From the declaration, since the objects that Typer builds differ between its releases."""
    kind, declared = typing.get_args(parameter.annotation)
    choices = [
        choice
        for one in (kind, *typing.get_args(kind))
        if typing.get_origin(one) is typing.Literal
        for choice in typing.get_args(one)
    ]
    shown = declared.metavar or "|".join(choices) or parameter.name.upper()
    if isinstance(declared, OptionInfo):
        # In an annotation, the first argument is the option's name and not its default.
        named = declared.default if isinstance(declared.default, str) else ""
        shown = (named or f"--{parameter.name.replace('_', '-')}") + f" {shown}" * (
            kind is not bool
        )
    is_required = parameter.default is parameter.empty
    default = "Required" if is_required else str(parameter.default or "")
    return [f"`{shown}`", default, declared.help or ""]


def project_file():
    from core.config import ProjectConfig
    from core.engines.browser.settings import BrowserSettings
    from core.engines.godot.settings import GodotSettings

    rows = list(setting_rows(ProjectConfig, ""))
    for kind in (GodotSettings, BrowserSettings):
        rows += setting_rows(kind, f"{kind.heading}.")
    return table(["Setting", "Default", "Means"], rows)


def setting_rows(model, prefix):
    described = {}
    for base in model.__mro__[: model.__mro__.index(BaseModel)]:
        described |= docstrings_in(base)
    for name, field in model.model_fields.items():
        text = described[name]  # A setting without a docstring cannot be described.
        if typing.get_origin(field.annotation) is typing.Literal:
            text += f" One of {', '.join(f'`{one}`' for one in typing.get_args(field.annotation))}."
        if limits := ", ".join(bounds(field.metadata)):
            text += f" {limits.capitalize()}."
        plain = not field.is_required() and not isinstance(field.default, BaseModel)
        default = f"`{json.dumps(field.default)}`" if plain and field.default else ""
        yield [f"`{prefix}{name}`", "Required" if field.is_required() else default, text]
        for inner in (field.annotation, *typing.get_args(field.annotation)):
            if inspect.isclass(inner) and issubclass(inner, BaseModel):
                is_list = typing.get_origin(field.annotation) is tuple
                yield from setting_rows(inner, f"{prefix}{name}{'[]' * is_list}.")


def docstrings_in(kind):
    body = ast.parse(inspect.getsource(kind)).body[0].body
    return {
        field.target.id: after.value.value
        for field, after in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def bounds(constraints):
    words = {"ge": "at least", "le": "at most", "max_length": "at most"}
    for constraint in constraints:
        for name in words:
            if (limit := getattr(constraint, name, None)) is not None:
                yield f"{words[name]} {limit}"


def routes():
    from drf_spectacular.generators import SchemaGenerator

    schema, by_topic = SchemaGenerator().get_schema(public=True), defaultdict(list)
    for path, operations in sorted(schema["paths"].items()):
        for method, operation in operations.items():
            route = f"`{method.upper()} {path.removeprefix('/api/v1/')}`"
            row = [route, operation["summary"], ", ".join(fields_of(operation, schema))]
            by_topic[operation["tags"][0]].append(row)
    return "\n".join(
        f"## {topic}\n\n{table(['Route', 'Does', 'Takes'], rows)}"
        for topic, rows in sorted(by_topic.items())
    )


def fields_of(operation, schema):
    for parameter in operation.get("parameters", ()):
        if parameter["in"] == "query" and parameter["name"] not in ("limit", "before"):
            yield f"`?{parameter['name']}`"
    for content in list(operation.get("requestBody", {}).get("content", {}).values())[:1]:
        name = content["schema"].get("$ref", "").rpartition("/")[2]
        shape = schema["components"]["schemas"].get(name, {})
        for field in shape.get("properties", ()):
            yield f"**`{field}`**" if field in shape.get("required", ()) else f"`{field}`"


PAGES = {"options.md": options, "project-file.md": project_file, "routes.md": routes}


def current(name):
    by_hand = (REFERENCE / name).read_text(encoding="utf-8").partition(BEGIN)[0]
    return re.sub(r"\|  +\|", "| |", f"{by_hand}{BEGIN}\n{PAGES[name]()}")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    for name in PAGES:
        (REFERENCE / name).write_text(current(name), encoding="utf-8")
