"""Works out which string a Java expression is, through constants and helper methods."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from core.engines.neoforge import java
from core.engines.neoforge.java import Source, Sources, arguments, field, last_name, text

MAX_STEPS = 40
MAX_HELPERS = 4
MAX_VALUES = 20_000
LONGEST_VALUE = 1000


class Site(NamedTuple):
    source: Source
    node: Node


class Value(NamedTuple):
    text: str | None
    """None where only running the code could tell."""
    callers: tuple[Site, ...] = ()
    """The calls of helper methods that lead to it, innermost first."""
    ambiguous: bool = False
    """One of those calls may mean another method of the same name."""


class _Unknown(Exception):
    pass


class _NeedsCaller(Exception):
    def __init__(self, method: Site) -> None:
        self.method = method


class Evaluator:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources

    def constant(self, site: Site) -> str | None:
        try:
            return self._evaluate(site, (), [MAX_STEPS])
        except (_Unknown, _NeedsCaller):
            return None

    def values(self, site: Site) -> list[Value]:
        """One for each way that the expression is reached."""
        found: list[Value] = []
        waiting = [Value(None)]
        for path in waiting:
            try:
                found.append(path._replace(text=self._evaluate(site, path.callers, [MAX_STEPS])))
            except _Unknown:
                found.append(path)
            except _NeedsCaller as need:
                calls = list(self._calls_of(need.method))
                too_many = len(path.callers) >= MAX_HELPERS or len(waiting) > MAX_VALUES
                name = field(need.method.node, "name")
                if too_many or not calls or self.sources.mentioning(f"::{name}"):
                    found.append(path)
                if not too_many:
                    waiting += [
                        Value(None, (*path.callers, call), path.ambiguous or ambiguous)
                        for call, ambiguous in calls
                    ]
        return found

    def declaration(self, site: Site) -> Site | None:
        """The variable that a name such as `ITEMS` or `ModItems.ITEMS` stands for."""
        source, node = site
        if node.type not in ("identifier", "field_access"):
            return None
        owner, _, name = "".join(text(node).split()).rpartition(".")
        if owner in ("", "this"):
            scopes = [scope.id for scope in java.ancestors(node)]
            visible = [each for each in source.variables.get(name, []) if _scope(each) in scopes]
            if visible:
                return Site(source, min(visible, key=lambda each: scopes.index(_scope(each))))
            imports = (path.rpartition(".") for path in source.imports)
            owners = [last_name(where) for where, _, what in imports if what in (name, "*")]
        else:
            owners = [last_name(owner)]
        for holder in filter(None, (self.sources.named(each, source) for each in owners)):
            fields = [each for each in holder.variables.get(name, []) if _is_field(each)]
            if len(fields) == 1:
                return Site(holder, fields[0])
        return None

    def _evaluate(self, site: Site, callers: tuple[Site, ...], steps: list[int]) -> str:
        source, node = site
        steps[0] -= 1
        if steps[0] < 0:
            raise _Unknown
        if node.type == "string_literal" and "\\" not in text(node):
            return text(node)[1:-1][:LONGEST_VALUE]
        if node.type == "parenthesized_expression" or field(node, "operator") == "+":
            parts = (Site(source, part) for part in node.named_children if not part.is_extra)
            return "".join(self._evaluate(part, callers, steps) for part in parts)
        method = java.enclosing(node, java.METHODS)
        if node.type == "identifier" and method:
            names = [field(parameter, "name") for parameter in arguments(method, "parameters")]
            if text(node) in names:
                if _is_assigned(text(node), method):
                    raise _Unknown
                if not callers:
                    raise _NeedsCaller(Site(source, method))
                given = arguments(callers[0].node)[names.index(text(node))]
                return self._evaluate(Site(callers[0].source, given), callers[1:], steps)
        if (variable := self.declaration(site)) and (
            value := variable.node.child_by_field_name("value")
        ):
            if _is_field(variable.node):
                return self._evaluate(Site(variable.source, value), (), steps)
            if not (method and _is_assigned(text(node), method)):
                return self._evaluate(Site(source, value), callers, steps)
        raise _Unknown

    def _calls_of(self, method: Site) -> Iterator[tuple[Site, bool]]:
        name = field(method.node, "name")
        siblings = method.node.parent.named_children if method.node.parent else []
        overloads = [
            node for node in siblings if node.type in java.METHODS and field(node, "name") == name
        ]
        owner = method.source.name
        for source in self.sources.mentioning(name):
            if source is not method.source and owner.encode() not in source.content:
                continue
            imported = any(
                path.endswith((f".{owner}.{name}", f".{owner}.*")) for path in source.imports
            )
            receivers = (owner, "", "this") if source is method.source or imported else (owner,)
            for call in source.calls.get(name, []):
                if last_name(field(call, "object")) in receivers:
                    fitting = _fitting(overloads, len(arguments(call)))
                    if method.node in fitting:
                        yield Site(source, call), len(fitting) > 1


def _fitting(overloads: list[Node], count: int) -> list[Node]:
    """As in Java, a method with variable arguments is chosen only when no other fits."""
    exact, spread = [], []
    for method in overloads:
        parameters = arguments(method, "parameters")
        if parameters and parameters[-1].type == "spread_parameter":
            spread += [method] * (count >= len(parameters) - 1)
        elif count == len(parameters):
            exact.append(method)
    return exact or spread


def _scope(variable: Node) -> int:
    return variable.parent.parent.id if variable.parent and variable.parent.parent else 0


def _is_field(variable: Node) -> bool:
    return bool(variable.parent and variable.parent.type != "local_variable_declaration")


def _is_assigned(name: str, method: Node) -> bool:
    waiting = [method]
    for node in waiting:
        if node.type == "assignment_expression" and field(node, "left") == name:
            return True
        waiting += node.named_children
    return False
