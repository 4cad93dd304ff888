"""What a script declares, and the files, nodes, actions and animations that it names."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from core.engines.godot.text.deltas import truncations
from core.engines.godot.text.facts import Script, Use, link
from core.engines.godot.text.members import asked
from core.engines.godot.text.tokens import KEYWORDS, Statement, Tokens, is_string, string_value
from core.index.outline import Dependency, Outline, Symbol

# With the number of leading arguments that are actions.
ACTION_CALLS = {
    **dict.fromkeys(("is_action", "is_action_pressed", "is_action_released"), 1),
    **dict.fromkeys(("is_action_just_pressed", "is_action_just_released"), 1),
    **dict.fromkeys(("is_action_just_pressed_by_event", "is_action_just_released_by_event"), 1),
    **dict.fromkeys(("get_action_strength", "get_action_raw_strength"), 1),
    **dict.fromkeys(("action_press", "action_release", "action_get_events"), 1),
    **dict.fromkeys(("action_add_event", "action_erase_event", "action_erase_events"), 1),
    "get_axis": 2,
    "get_vector": 4,
}
ANIMATION_CALLS = ("play", "play_backwards", "queue", "set_animation", "get_animation")
ANIMATION_PROPERTIES = ("animation", "current_animation", "assigned_animation")
LOADING_CALLS = ("load", "change_scene_to_file", "load_threaded_request")
GUARDS = ("has_node", "get_node_or_null", "has_action", "has_animation", "exists", "file_exists")
HABITS = {
    "adds nodes": ("add_child", "add_sibling", "replace_by", "reparent"),
    "moves nodes": ("reparent", "remove_child", "duplicate", "replace_by"),
    "sets scripts": ("set_script",),
    "adds animations": (
        *("add_animation", "add_animation_library", "rename_animation", "duplicate_animation"),
        *("rename_animation_library", "set_sprite_frames"),
    ),
    "has foreign objects": ("get_singleton", "JavaScriptBridge", "JavaClassWrapper", "source_code"),
    "loads packs": ("load_resource_pack",),
    "writes files": ("ResourceSaver", "WRITE", "save", "save_png", "copy", "copy_absolute"),
}
_DECLARATIONS = ("func", "var", "const", "signal", "enum", "class", "class_name", "extends")
_ENDS_OPERAND = re.compile(r"[\w)\]}\"']$")
_TYPED = re.compile(r":(\w+(?:\[\w+\])?)(?![.\w])")
_HANDLER_PATTERN = re.compile(r"_?on_(\w*_)?([%{].*)?")
_PLAIN = re.compile(r"\w+(/\w+)*")


def outline(path: str, source: str, first_line: int = 1) -> Outline:
    reader = _Reader(path, source, first_line)
    tokens, script = reader.tokens, reader.script
    references = {
        name: [tokens.lines[position] for position in positions]
        for name, positions in tokens.names.items()
        if name not in KEYWORDS and name not in "$%"
    }
    for position, text in reader.strings.items():
        if len(text) < 100 and _PLAIN.fullmatch(text := text.lstrip("%./")):
            for name in text.split("/"):
                references.setdefault(name, []).append(tokens.lines[position])
    classes = [
        Dependency((name,), tokens.lines[positions[0]])
        for name, positions in tokens.names.items()
        if not name.islower() and name not in "$%" and tokens.texts[positions[0] - 1] != "$"
        if not name.isupper() or tokens.texts[positions[0] + 1] == "."
    ]
    files = [Dependency((to.uid or to.path,), to.line) for to in script.links]
    aliases = dict.fromkeys([*reader.aliases, *(f"habit:{name}" for name in script.habits)], path)
    return Outline(reader.symbols, references, files + classes, aliases, facts=script)


class _Reader:
    def __init__(self, path: str, source: str, first_line: int) -> None:
        self.path, self.first_line, self.source_lines = path, first_line, source.split("\n")
        self.tokens = tokens = Tokens(source, first_line)
        self.texts, self.lines = tokens.texts, tokens.lines
        self.strings = {at: string_value(self.texts[at]) for at in tokens.strings}
        self.script = Script(broken=tokens.broken)
        self.symbols: list[Symbol] = []
        self.aliases: list[str] = []
        self.constants: dict[str, int] = {}
        self.inner: set[int] = set()
        """The lines of inner classes, whose `self` is not the script's node."""
        self.on_ready: set[int] = set()
        self.starts = {statement.start for statement in tokens.statements}
        self.ends = {statement.end for statement in tokens.statements}
        self._declarations()
        self._links()
        self._nodes_and_animations()
        self._actions()
        self._habits()
        self._signals()
        self.script.truncations += truncations(tokens, self.symbols)
        self.script.declared = {symbol.name for symbol in self.symbols}
        self.script.asked = asked(tokens, set(self.strings.values()))

    def _declarations(self) -> None:
        texts = self.texts
        scopes: list[tuple[int, int]] = []  # The indent and the symbol of each open declaration.
        ends: dict[int, int] = {}
        on_ready = False
        for statement in self.tokens.statements:
            while scopes and statement.indent <= scopes[-1][0]:
                scopes.pop()
            first, last = self.lines[statement.start], self.lines[statement.end - 1]
            for _, number in scopes:
                ends[number] = last
            if scopes and self.symbols[scopes[0][1]].kind == "class":
                self.inner.update(range(first, last + 1))
            if scopes and self.symbols[scopes[-1][1]].kind != "class":
                continue
            at = statement.start
            while texts[at][:1] == "@" or texts[at] == "static":
                on_ready |= texts[at] == "@onready"
                at = self.tokens.closers.get(at + 1, at) + 1
            if at >= statement.end:
                continue
            if on_ready and "if" not in texts[at : statement.end]:
                self.on_ready.update(range(first, last + 1))
            on_ready = False
            if texts[at] not in _DECLARATIONS:
                continue
            if not scopes:
                self._member(at, statement)
            if texts[at] != "extends":
                parent = self.symbols[scopes[-1][1]].name if scopes else self.script.name
                scopes.append((statement.indent, len(self.symbols)))
                self._symbol(at, statement, parent)
        for number, end in ends.items():
            self.symbols[number] = self.symbols[number]._replace(end=end)

    def _symbol(self, at: int, statement: Statement, parent: str) -> None:
        kind, name = self.texts[at], self.texts[at + 1]
        first, last = self.lines[statement.start], self.lines[statement.end - 1]
        start = first - self.first_line
        text = " ".join(self.source_lines[start : start + min(last - first + 1, 8)])[:400]
        text = " ".join(re.sub(r"""\s#[^"']*$""", "", text).split()).removesuffix(":")
        self.symbols.append(Symbol(name, kind, self.lines[at], last, text[:160], parent))
        if kind == "enum" and (opening := at + 1 + (name != "{")):
            for start, _ in self.tokens.arguments(opening):
                member, line = self.texts[start], self.lines[start]
                self.symbols.append(Symbol(member, "enum value", line, line, parent=name))

    def _member(self, at: int, statement: Statement) -> None:
        script, kind, name = self.script, self.texts[at], self.texts[at + 1]
        if kind == "class_name":
            script.name = name
            self.aliases.append(name)
            at, kind = at + 2, self.texts[at + 2]
        if kind in ("func", "signal"):
            has_list = self.texts[at + 2] == "(" and at + 2 < statement.end
            script.parameters[name] = len(self.tokens.arguments(at + 2)) if has_list else 0
        if kind == "extends":
            if at + 1 in self.strings:
                base = link(self.strings[at + 1], self.path, self.lines[at])
                script.base = base if base and self.texts[at + 2] != "." else "."
            else:
                script.base = "." if self.texts[at + 2] == "." else self.texts[at + 1]
            named = (
                script.base if isinstance(script.base, str) else script.base.uid or script.base.path
            )
            self.aliases.append(f"extends:{named}")
        elif kind == "func":
            script.methods.add(name)
            if name in ACTION_CALLS:
                self.aliases.append(f"func:{name}")
        elif kind == "signal":
            script.signals[name] = self.lines[at]
        elif kind == "var":
            typed = "".join(self.texts[at + 2 : min(at + 7, statement.end)])
            script.variables[name] = match[1] if (match := _TYPED.match(typed)) else ""
        elif kind == "const":
            last = statement.end - 1
            if last in self.strings and self.texts[last - 1] in ("=", ":="):
                self.constants[name] = last

    def _calls(self, *names: str) -> Iterator[tuple[int, list[tuple[int, int]]]]:
        for name in names:
            for at in self.tokens.names.get(name, ()):
                if self.texts[at + 1] == "(" and self.texts[at - 1] != "func":
                    yield at, self.tokens.arguments(at + 1)

    def _literal_at(self, spans: list[tuple[int, int]], number: int = 0) -> int | None:
        """The position of the string that an argument is, itself or through a constant."""
        start, end = spans[number] if number < len(spans) else (0, 0)
        if end - start == 4 and self.texts[start] in ("NodePath", "StringName"):
            start, end = start + 2, end - 1
        if end - start != 1:
            return None
        return start if start in self.strings else self.constants.get(self.texts[start])

    def _literal(self, spans: list[tuple[int, int]], number: int = 0) -> str | None:
        return None if (at := self._literal_at(spans, number)) is None else self.strings[at]

    def _receiver(self, at: int) -> str:
        return self.texts[at - 2] if self.texts[at - 1] == "." else "self"

    def _links(self) -> None:
        needs = {
            at: "mention"
            for at, text in self.strings.items()
            if text.startswith(("res://", "uid://"))
        }
        for at, spans in self._calls(*LOADING_CALLS):
            own = self.texts[at - 1] != "." and "load" not in self.script.methods
            is_engines = self.texts[at] != "load" or own or self._receiver(at) == "ResourceLoader"
            if is_engines and (literal := self._literal_at(spans)) is not None:
                needs[literal] = "call"
        for _, spans in self._calls("preload"):
            if (literal := self._literal_at(spans)) is not None:
                needs[literal] = "load"
        for at in self.tokens.names.get("extends", ()):
            if at + 1 in self.strings:
                needs[at + 1] = "load"
        for at, need in sorted(needs.items()):
            # Only what is loaded with the script is found from the script's own folder.
            source = self.path if need == "load" else ""
            if found := link(self.strings[at], source, self.lines[at], need):
                self.script.links.append(found)

    def _node_at(self, at: int) -> tuple[str, int] | None:
        """The path that `$A`, `%A`, `get_node("A")` or `get_parent()` means, and where it ends."""
        texts = self.texts
        if texts[at] == "get_parent" and texts[at + 1 : at + 3] == ["(", ")"]:
            return "..", at + 3
        if texts[at] == "get_node" and texts[at + 1] == "(":
            path = self._literal(self.tokens.arguments(at + 1))
            return None if path is None else (path, self.tokens.closers[at + 1] + 1)
        if texts[at] not in ("$", "%"):
            return None
        path, at = "", at + (texts[at] == "$")
        while True:
            while texts[at] in ("/", "%"):
                path, at = path + texts[at], at + 1
            if not (texts[at].isidentifier() or is_string(texts[at])):
                return None
            path, at = path + self.strings.get(at, texts[at]), at + 1
            if texts[at] != "/":
                return path, at

    def _chains(self) -> Iterator[tuple[int, str, int]]:
        """Each expression that finds a node from the script's own: start, path, end."""
        names = self.tokens.names
        starts = (at for name in ("$", "%", "get_node", "get_parent") for at in names.get(name, ()))
        end = 0
        for at in sorted(starts):
            before = "" if at in self.starts else self.texts[at - 1]
            is_operator = self.texts[at] == "%" and _ENDS_OPERAND.search(before[-1:])
            if at < end or (is_operator and before not in KEYWORDS - {"self"}):
                continue
            if self._receiver(at) != "self" or self.lines[at] in self.inner:
                continue
            if found := self._node_at(at):
                path, end = found
                while self.texts[end] == "." and (step := self._node_at(end + 1)):
                    path = step[0] if step[0].startswith("/") else f"{path}/{step[0]}"
                    end = step[1]
                yield at, path, end

    def _nodes_and_animations(self) -> None:
        texts, script, bindings = self.texts, self.script, cache(self._bindings)
        receivers: dict[int, str] = {}  # By the position of the dot that follows.
        held: dict[str, list[str]] = {}
        for at, path, end in self._chains():
            line = self.lines[at]
            script.nodes.append(Use(path, line, on_ready=line in self.on_ready))
            receivers[end] = path
            if texts[end] == "as":
                end += 2
                receivers[end + 1] = path
            whole = end in self.ends or texts[end] == ";"
            if whole and texts[at - 1] in ("=", ":="):
                name = at - (4 if texts[at - 3] == ":" else 3 if texts[at - 2] == ":" else 2)
                if texts[name - 1] == "var":
                    held.setdefault(texts[name], []).append(path)
        fixed = {
            name: paths[0]
            for name, paths in held.items()
            if len(set(paths)) == 1 and bindings(name) == len(paths)
        }
        script.bound = {name: path for name, path in fixed.items() if name in script.variables}

        def add_animation(at: int, name: str | None) -> None:
            holder = self._receiver(at)
            if not name or self.lines[at] in self.inner:
                return
            if texts[at - 1] == "." and at - 1 in receivers:
                path = receivers[at - 1]
            elif holder == "self":
                path = "."
            elif not holder.isidentifier() or self._receiver(at - 2) != "self":
                return
            elif holder in fixed:
                path = fixed[holder]
            elif bindings(holder) == (holder in script.variables):
                path = f"={holder}"  # Exported, or set in a base class.
            else:
                return
            script.animations.append(Use(name, self.lines[at], path))

        for at, spans in self._calls(*ANIMATION_CALLS):
            if self._receiver(at) != "self" or texts[at] not in script.methods:
                add_animation(at, self._literal(spans))
        for at in (at for name in ANIMATION_PROPERTIES for at in self.tokens.names.get(name, ())):
            whole = at + 3 in self.ends or texts[at + 3] == ";"
            if texts[at + 1] == "=" and texts[at - 1] == "." and whole:
                add_animation(at, self._literal([(at + 2, at + 3)]))

    def _bindings(self, name: str) -> int:
        """How often the name is declared or assigned to. A parameter is counted generously."""
        texts = self.texts
        return sum(
            texts[at - 1] in ("var", "for")
            or texts[at + 1] in ("=", ":=")
            or (texts[at - 1] in ("(", ",") and texts[at + 1] == ":")
            or (texts[at - 1] in ("(", ",") and self.lines[at] in self._function_lines)
            for at in self.tokens.names.get(name, ())
        )

    @cached_property
    def _function_lines(self) -> set[int]:
        return {self.lines[at] for at in self.tokens.names.get("func", ())}

    def _actions(self) -> None:
        for at, spans in self._calls(*ACTION_CALLS):
            call, receiver = self.texts[at], self._receiver(at)
            is_engines = receiver in ("Input", "InputMap")
            if is_engines or (receiver != "self" and call.startswith("is_action")):
                for number in range(ACTION_CALLS[call]):
                    if (name := self._literal(spans, number)) is not None:
                        line = self.lines[spans[number][0]]
                        self.script.actions.append(Use(name, line, "" if is_engines else call))
        for at, spans in self._calls("add_action"):
            if (name := self._literal(spans)) is not None:
                self.aliases.append(f"action:{name}")
            elif self._receiver(at) == "InputMap":
                self.script.habits.add("adds actions")
                self.script.strings = {*self.strings.values(), *self.tokens.names}

    def _signals(self) -> None:
        texts, names, script = self.texts, self.tokens.names, self.script
        emits = {self.lines[at]: self._receiver(at) for at in names.get("emit", ())}
        script.emits += (self._receiver(at) for at in names.get("emit", ()))
        for at, spans in self._calls("emit_signal"):
            if name := self._literal(spans):
                emits[self.lines[at]] = name
                script.emits.append(name)
        for at, spans in self._calls("connect"):
            self.aliases.append(f"heard:{self._literal(spans) or self._receiver(at)}")
            self.aliases += (f"connected:{texts[end - 1]}" for _, end in spans)
        for symbol in (symbol for symbol in self.symbols if symbol.kind == "func"):
            if symbol.end in emits and self._statements_in(symbol) <= 2:
                script.relays[symbol.name] = emits[symbol.end]
            on, *words = symbol.name.lstrip("_").split("_")
            if on == "on":
                self.aliases += (f"handler:{word}" for word in words)
        if any(map(_HANDLER_PATTERN.fullmatch, self.strings.values())):
            script.habits.add("computes handlers")

    def _statements_in(self, symbol: Symbol) -> int:
        return sum(symbol.line <= self.lines[at] <= symbol.end for at in self.starts)

    def _is_inner_base(self, at: int) -> bool:
        return self.texts[at - 2] == "class" or self.lines[at] in self.inner

    def _habits(self) -> None:
        script, names, texts = self.script, self.tokens.names, self.texts
        script.habits |= {habit for habit, signs in HABITS.items() if names.keys() & signs}
        if any(texts[at + 1] == "=" for at in names.get("sprite_frames", ())):
            script.habits.add("adds animations")
        if any(texts[at + 1] == "=" for at in names.get("script", ())):
            script.habits.add("sets scripts")
        if any(texts[at + 1] == "=" for at in names.get("unique_name_in_owner", ())):
            script.habits.add("makes unique names")
        if any(len(spans) > 1 for _, spans in self._calls("add_child", "add_sibling")):
            script.habits.add("numbers names")
        for at, spans in self._calls(*GUARDS):
            name = self._literal(spans)
            script.guarded.add(f"*{texts[at]}" if name is None else name)
        inner_bases = (at + 1 for at in names.get("extends", ()) if self._is_inner_base(at))
        self.aliases += (f"inner:{texts[at]}" for at in inner_bases)
        for at, _ in self._calls("new"):
            self.aliases.append(f"new:{self._receiver(at)}")
        for at, spans in self._calls("Callable"):
            own = texts[at + 2 : at + 4] == ["self", ","] and self.lines[at] not in self.inner
            if (
                own
                and "connect" in texts[max(at - 4, 0) : at]
                and (name := self._literal(spans, 1))
            ):
                script.callables.append(Use(name, self.lines[at]))
        given = [at + 2 for at in names.get("name", ()) if texts[at + 1] == "="]
        given = [at for at in given if texts[at - 3] != "var"]
        for at in (*given, *(at + 2 for at, _ in self._calls("set_name"))):
            text = self.strings.get(self.constants.get(texts[at], at))
            if text is not None and (at + 1 in self.ends or texts[at + 1] in (")", ";")):
                self.aliases.append(f"node:{text}")
            else:
                script.computed_names.add(re.split("[%{]", text or "")[0])
