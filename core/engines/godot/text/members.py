"""What a script asks of other objects with a dot."""

from collections.abc import Collection

from core.engines.godot.text.facts import Use
from core.engines.godot.text.tokens import Tokens


def asked(tokens: Tokens, strings: Collection[str]) -> list[Use]:
    """The first use of each member. Its receiver is a type or an autoload, or else it is a call.

    A name that is also among the script's strings is left out: it is most likely tested for.
    """
    texts, types = tokens.texts, _declared_types(tokens)
    found: dict[tuple[str, str], Use] = {}
    for name, positions in tokens.names.items():
        for at in () if name in strings else positions:
            if texts[at - 1] != "." or texts[at - 2] == ".":
                continue
            holder = "" if texts[at - 3] in (".", "$", "%", "/") else texts[at - 2]
            owner = types.get(holder, holder if texts[at - 3] not in (":", "[", "->") else "")
            owner = owner if owner[:1].isupper() else ""
            is_call = texts[at + 1] == "(" and tokens.lines[at + 1] == tokens.lines[at]
            for receiver in (owner, "") if is_call else filter(None, [owner]):
                found.setdefault((receiver, name), Use(name, tokens.lines[at], receiver))
    return list(found.values())


def _declared_types(tokens: Tokens) -> dict[str, str]:
    """Of each variable and parameter. Empty unless all of that name have the same one."""
    texts = tokens.texts
    positions = [at + 1 for word in ("var", "for", "const") for at in tokens.names.get(word, ())]
    for at in (at for word in ("func", "set") for at in tokens.names.get(word, ())):
        opening = at + 1 if texts[at + 1] == "(" else at + 2
        positions += (start for start, _ in tokens.arguments(opening))
    types: dict[str, str] = {}
    for at in positions:
        is_typed = texts[at + 1] == ":" and texts[at + 3] not in (".", "[")
        declared = texts[at + 2] if is_typed else ""
        types[texts[at]] = declared if types.get(texts[at], declared) == declared else ""
    return types
