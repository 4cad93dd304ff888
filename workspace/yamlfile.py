"""Reads the YAML that people and models write, within limits, and says what is wrong with it."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from workspace.errors import BadInput
from workspace.messages import say

MAX_YAML_BYTES = 1 << 20
MAX_YAML_DEPTH = 50
MAX_YAML_VALUES = 200_000

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def load_yaml(text: str | bytes, what: str) -> Any:
    """`what` names the file in messages."""
    if len(text) > MAX_YAML_BYTES:
        raise BadInput(
            say(
                "yaml-too-large",
                "{what} is larger than {limit} MiB.",
                what=what,
                limit=MAX_YAML_BYTES >> 20,
            )
        )
    try:
        _check_shape(text, what)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        where = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"{what}{where}: {error.problem}.{_hint(error, text)}") from error
    except yaml.YAMLError as error:
        raise BadInput(
            say("yaml-not-text", "{what} is not plain text. Save it as UTF-8.", what=what)
        ) from error
    except (ValueError, KeyError, AttributeError) as error:
        raise BadInput(
            say(
                "yaml-bad-value",
                "{what} holds a value that cannot be read: {error}.",
                what=what,
                error=error,
            )
        ) from error


def reason_for(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors, in the terms of somebody who is writing YAML."""
    kind, value = error["type"], error["input"]
    if value is None:
        return "it has no value"
    if kind == "string_type" and isinstance(value, int | float):
        return "put the text in quotes"
    if kind in ("int_type", "literal_error") and isinstance(value, str) and value.isdecimal():
        return "write the number without quotes"
    if kind in ("model_type", "dict_type"):
        return "give `name: value` lines, indented below it"
    return error["msg"].removeprefix("Value error, ")


def _hint(error: yaml.MarkedYAMLError, text: str | bytes) -> str:
    if re.search(
        r"(?m)(^ *-?|:)\xa0", text if isinstance(text, str) else text.decode(errors="ignore")
    ):
        return " It has no-break spaces, as text from a web page does. Type plain ones."
    if re.search("alias|tag", str(error)):
        return " Put text that starts with * or ! in quotes."
    if "start any token" in str(error):
        return " Indent with spaces, not tabs, and leave out any ``` lines."
    return ""


def _check_shape(text: str | bytes, what: str) -> None:
    """Reads the flat events first: nesting and aliases do their harm only once values are built."""
    values = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[yaml.CollectionStartEvent, int, list[str | None]]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionEndEvent):
            start, values_before, children = opened.pop()
            sizes[start.anchor] = values - values_before + 1
            if isinstance(start, yaml.MappingStartEvent):
                _refuse_repeats(children[::2], what)
        elif isinstance(event, yaml.NodeEvent):
            if opened:
                opened[-1][2].append(getattr(event, "value", None))
            if not isinstance(event, yaml.AliasEvent):
                values += 1
            elif any(start.anchor == event.anchor for start, _, _ in opened):
                raise BadInput(
                    say(
                        "yaml-circular",
                        "{what}: the alias *{anchor} contains itself.",
                        what=what,
                        anchor=event.anchor,
                    )
                )
            else:
                values += sizes.get(event.anchor, 1)
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event, values, []))
        if len(opened) > MAX_YAML_DEPTH:
            raise BadInput(
                say(
                    "yaml-too-deep",
                    "{what} is nested more than {limit} levels deep.",
                    what=what,
                    limit=MAX_YAML_DEPTH,
                )
            )
        if values > MAX_YAML_VALUES:
            raise BadInput(
                say(
                    "yaml-too-many-values",
                    "{what} holds more than {limit} values.",
                    what=what,
                    limit=f"{MAX_YAML_VALUES:,}",
                )
            )


def _refuse_repeats(keys: list[str | None], what: str) -> None:
    seen = set()
    for key in filter(None, keys):
        if key in seen:
            raise BadInput(
                say(
                    "yaml-duplicate",
                    '{what} gives "{key}" twice in one place. Keep one, or join them.',
                    what=what,
                    key=key,
                )
            )
        seen.add(key)
