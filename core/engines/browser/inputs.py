"""The keys that a game's sources seem to ask about."""

import re

from core.engines.browser import ENGINE, project
from core.engines.browser.driver.keys import BY_NAME, BY_NUMBER
from core.index.store import View, index_of
from workspace.git.tree import Tree

# A library or a table may listen for these without the sources naming them.
USUAL_KEYS = ("Enter", "Space", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown")
MAX_KEYS = 30
KEY_NAME = re.compile(
    r"""["'`](?:key(?:down|up)[-_])?(\w+| )["'`]|(?i:key_?codes?|keyboard|keys?|cursors)\.(\w+)"""
)
PROMPT = re.compile(r"""(?i)\bpress (?:the )?[\[<"']?(\w+)""")
KEY_NUMBER = re.compile(r"(?<![\w.])(\d{1,3})(?![\w.])")
KEY_LINE = re.compile(r"(?i)key|which|cursors|\.code\b|\bcase\b|^\s*\S+\s*:\s*\S+,?\s*(//.*)?$")


def keys_to_try(tree: Tree) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*keys_named(tree)[:MAX_KEYS], *USUAL_KEYS]))


def keys_named(tree: Tree) -> list[str]:
    def keys_of(path: str) -> list[str]:
        return _keys_in(tree.text(path)) if project.may_be_own(path) else []

    index = index_of(ENGINE, tree)
    named = index.derive(keys_of, View(index))
    found = (key for path in project.own_sources(tree) for key in named.get(path, ()))
    return list(dict.fromkeys(found))


def _keys_in(source: str) -> list[str]:
    found = [BY_NAME.get(word.lower()) for word in PROMPT.findall(source)]
    numbered = re.search(r"keyCode|\.which", source)
    listens = numbered or re.search(r"(?i)key(down|up|press|board|is|s\b)", source)
    for line in source.splitlines() if listens else ():
        if len(line) > 1000:
            continue
        words = [name for pair in KEY_NAME.findall(line) for name in pair if name]
        found += [BY_NAME.get(word.lower()) for word in words if word.startswith(("Key", "Digit"))]
        if KEY_LINE.search(line):
            words += [
                word
                for listed in re.findall(r"""addKeys\(["']([^"']+)""", line)
                for word in listed.split(",")
            ]
            found += [BY_NAME.get(word.strip().lower() or " ") for word in words]
            if numbered:
                found += [BY_NUMBER.get(int(number)) for number in KEY_NUMBER.findall(line)]
    return list(dict.fromkeys(key.code for key in found if key))
