"""Finds a frame's share of some rate, such as `3 * delta`, that is cut to a whole number."""

import re
from collections.abc import Iterator, Sequence

from core.engines.godot.text.facts import Truncation
from core.engines.godot.text.tokens import Statement, Tokens
from core.index.outline import Symbol

CALLBACKS = ("_process", "_physics_process")
CUTS = ("int", "floor", "floori", "floorf")
ADDITIONS = ("+=", "-=")
_NUMBER = r"\d[\d_]*\.?\d*|\.\d+"
_FACTOR = re.compile(rf"([*/])-?({_NUMBER}|\w+)")
_NUMERIC_MEMBER = re.compile(rf"\b(?:const|var) \w+ ?(?::\s?(\w*) ?)?= ?-?({_NUMBER})$")


def truncations(tokens: Tokens, symbols: Sequence[Symbol]) -> Iterator[Truncation]:
    functions = {symbol.name: symbol for symbol in symbols if symbol.kind == "func"}
    if not functions.keys() & CALLBACKS:
        return
    reader = _Reader(tokens, symbols)
    # Each function that is handed the frame's time, and as which argument.
    timed = [(name, 0) for name in CALLBACKS if name in functions]
    for name, number in timed:
        header, *body = reader.statements_of(functions[name])
        delta = reader.parameter(header, number)
        if not delta or any(reader.assigns(delta, statement) for statement in body):
            continue
        for statement in (header, *body):
            yield from reader.in_statement(statement, delta)
            calls = reader.calls_with(delta, statement)
            timed += [call for call in calls if call[0] in functions and call not in timed]


class _Reader:
    def __init__(self, tokens: Tokens, symbols: Sequence[Symbol]) -> None:
        self.tokens, self.texts = tokens, tokens.texts
        self.numbers: dict[str, float] = {}
        """The members that keep their first value, as far as this script goes."""
        self.constants: set[str] = set()
        self.integers: set[str] = set()
        for symbol in symbols:
            found = _NUMERIC_MEMBER.search(symbol.signature)
            uses = tokens.names.get(symbol.name, [])
            if not found or sum(self.texts[at - 1] in ("var", "const") for at in uses) > 1:
                continue
            if found[1] == "int" or (found[1] == "" and "." not in found[2]):
                self.integers.add(symbol.name)
            if symbol.kind == "const":
                self.constants.add(symbol.name)
            is_set = any(self._is_assigned(at) and self.texts[at - 1] != "var" for at in uses)
            if symbol.kind == "const" or not (is_set or "@export" in symbol.signature):
                self.numbers[symbol.name] = float(found[2].replace("_", ""))

    def statements_of(self, function: Symbol) -> list[Statement]:
        lines = range(function.line, function.end + 1)
        return [one for one in self.tokens.statements if self.tokens.lines[one.end - 1] in lines]

    def parameter(self, header: Statement, number: int) -> str:
        opening = self.texts.index("func", header.start) + 2
        spans = self.tokens.arguments(opening)
        return self.texts[spans[number][0]] if number < len(spans) else ""

    def assigns(self, name: str, statement: Statement) -> bool:
        places = range(statement.start, statement.end)
        return any(self.texts[at] == name and self._is_assigned(at) for at in places)

    def calls_with(self, delta: str, statement: Statement) -> Iterator[tuple[str, int]]:
        for at in self._own_calls(statement):
            for number, (start, end) in enumerate(self.tokens.arguments(at + 1)):
                if self.texts[start:end] == [delta]:
                    yield self.texts[at], number

    def in_statement(self, statement: Statement, delta: str) -> Iterator[Truncation]:
        texts = self.texts
        # Where the function or the integer stands, and the span of what is cut.
        cuts = [
            (at, at + 2, self.tokens.closers.get(at + 1, at))
            for at in self._own_calls(statement)
            if texts[at] in CUTS
        ]
        if texts[statement.start] in self.integers and texts[statement.start + 1] in ADDITIONS:
            cuts.append((statement.start, statement.start + 2, statement.end))
        for at, start, end in cuts:
            if rate := self._rate(texts[start:end], delta):
                product = re.sub(r"([*/])", r" \1 ", "".join(texts[start:end]))
                is_added = texts[at - 1] in ADDITIONS or texts[at + 1] in ADDITIONS
                varies = set(texts[start:end]) & (self.numbers.keys() - self.constants)
                yield Truncation(product, self.tokens.lines[at], rate, is_added and not varies)

    def _rate(self, product: list[str], delta: str) -> float:
        """What `delta` is multiplied by, or 0 if this is no product of it and known numbers."""
        text = "*" + "".join(product)
        factors = _FACTOR.findall(text)
        if _FACTOR.sub("", text) or factors.count(("*", delta)) != 1:
            return 0
        rate = 1.0
        for operator, name in factors:
            if (operator, name) != ("*", delta):
                is_number = re.fullmatch(_NUMBER, name)
                value = float(name.replace("_", "")) if is_number else self.numbers.get(name)
                if not value:
                    return 0
                rate = rate * value if operator == "*" else rate / value
        return rate

    def _own_calls(self, statement: Statement) -> Iterator[int]:
        places = range(statement.start, statement.end)
        return (at for at in places if self.texts[at + 1] == "(" and self.texts[at - 1] != ".")

    def _is_assigned(self, at: int) -> bool:
        return self.texts[at + 1] in ("=", "+=", "-=", "*=", "/=")
