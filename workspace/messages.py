"""What Playproof says to people, with a stable code and parameters behind the English.

    say("missing-node", "There is no node {path}.", path=path)

The result is the English string, and can go wherever a string goes. It also keeps its wording, so
that it can be stored once and shown in each reader's language. `+`, `joined` and `str(error)` keep
the wording; f-strings and other string methods give plain text. `scripts/translations` finds the
templates, which therefore have to be literals.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, WrapValidator, computed_field, model_validator
from typing_extensions import TypedDict

ASIDE = "aside"


class Phrase(TypedDict):
    code: str
    template: str
    params: dict[str, Any]
    """Each is a number, a string, or the wording of another message."""


Wording = list[str | Phrase]
"""The parts of a message, in order. A string is shown as it is in every language."""


class Message(str):
    wording: Wording

    @classmethod
    def of(cls, wording: Wording) -> "Message":
        message = cls(_render(wording, str))
        message.wording = wording
        return message

    def __str__(self) -> "Message":
        return self

    def __add__(self, other: str) -> "Message":
        return Message.of(self.wording + _parts(other))

    def __radd__(self, other: str) -> "Message":
        return Message.of(_parts(other) + self.wording)


def say(code: str, template: str, /, **params: object) -> str:
    values = {name: _stored(value) for name, value in params.items()}
    return Message.of([Phrase(code=code, template=template, params=values)])


def term(words: str) -> str:
    """A few words that are translated, and mean nothing by themselves: "music", "project"."""
    return Message.of([Phrase(code="", template=words, params={})])


def aside(text: str) -> str:
    """A hint or a doubt to add to a message. The fault stays the same when its asides change."""
    if not text:
        return ""
    return Message.of([Phrase(code=ASIDE, template=" {text}", params={"text": _stored(text)})])


def doubt_aside(reason: str) -> str:
    """Says why a finding is only a warning."""
    return aside("(" + reason + ")")


def quoted(text: str) -> str:
    """What an engine or a compiler said, with its own suggestion made an aside."""
    fault, hint, names = text.partition(" Did you mean ")
    return fault + aside(hint.lstrip() + names)


def joined(texts: Iterable[str], separator: str = " ") -> str:
    """Like `str.join`, but keeps the wording and leaves out what is empty."""
    wording = [part for text in texts if text for part in _parts(separator) + _parts(text)]
    return Message.of(wording[len(_parts(separator)) :])


def translated(text: str, gettext: Callable[[str], str]) -> str:
    return _render(_parts(text), gettext)


def code_of(text: str) -> str:
    return next((phrase["code"] for phrase in _phrases(text)), "")


def params_of(text: str) -> dict[str, Any]:
    return next((phrase["params"] for phrase in _phrases(text)), {})


def identity(text: str) -> str:
    """Equal for messages that have the same codes and parameters, apart from their asides."""
    return _identity(_parts(text))


def without_asides(text: str) -> str:
    parts = _parts(text)
    return Message.of([one for one in parts if isinstance(one, str) or one["code"] != ASIDE])


def wording_of(fields: Mapping[str, object]) -> dict[str, Wording]:
    """What to store under the key `wording`, beside fields that are stored as plain text."""
    return {name: value.wording for name, value in fields.items() if isinstance(value, Message)}


def restored(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Stored fields, with those that have a wording made messages again."""
    plain = {name: value for name, value in fields.items() if name != "wording"}
    messages = {name: Message.of(parts) for name, parts in (fields.get("wording") or {}).items()}
    return plain | {name: text for name, text in messages.items() if text == plain.get(name)}


def _keep_wording(text: object, validate: Callable[[object], str]) -> str:
    return text if isinstance(text, Message) else validate(text)


Text = Annotated[str, WrapValidator(_keep_wording)]
"""A field of a `Worded` model that may hold a message."""


class Worded(BaseModel):
    """A model whose `Text` fields are English in JSON, and keep their wording beside them."""

    @computed_field(repr=False, exclude_if=operator.not_)  # type: ignore[prop-decorator]
    @property
    def wording(self) -> dict[str, Wording]:
        return wording_of(vars(self))

    @model_validator(mode="before")
    @classmethod
    def _restore(cls, data: Any) -> Any:
        return restored(data) if isinstance(data, dict) else data


def _parts(text: str) -> Wording:
    if isinstance(text, Message):
        return text.wording
    return [text] if text else []


def _phrases(text: str) -> list[Phrase]:
    phrases = (part for part in _parts(text) if not isinstance(part, str))
    return [phrase for phrase in phrases if phrase["code"] not in ("", ASIDE)]


def _stored(value: object) -> object:
    if isinstance(value, Message):
        return value.wording
    if isinstance(value, int | float):
        return value
    return _stored(text) if isinstance(text := str(value), Message) else text


def _render(wording: Wording, gettext: Callable[[str], str]) -> str:
    def shown(phrase: Phrase) -> str:
        params = {
            name: _render(value, gettext) if isinstance(value, list) else value
            for name, value in phrase["params"].items()
        }
        template = gettext(phrase["template"])
        return template.format_map(params) if phrase["code"] else template

    return "".join(part if isinstance(part, str) else shown(part) for part in wording)


def _identity(wording: Wording) -> str:
    def named(phrase: Phrase) -> str:
        params = [
            (name, _identity(value) if isinstance(value, list) else value)
            for name, value in sorted(phrase["params"].items())
        ]
        return "" if phrase["code"] == ASIDE else f"{phrase['code'] or phrase['template']}{params}"

    return "".join(part if isinstance(part, str) else named(part) for part in wording)
