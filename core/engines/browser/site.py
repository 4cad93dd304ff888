"""What every run of one built tree needs to know of it. It is worked out once."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from core.engines.browser import inputs, project
from core.engines.browser.builds import Built
from core.engines.browser.effects import Effects
from core.engines.browser.outline import facts_of, outlines_of, qualified
from core.engines.browser.settings import BrowserSettings
from core.index.outline import Symbol
from core.play.playtest import Playtest
from workspace.git.tree import Tree
from workspace.paths import clean_path

LANGUAGE = re.compile(
    r"(?:^|/)(?:locales?|i18n|l10n|langs?|languages|translations)/([a-z]{2}(?:[-_][A-Z]{2})?)[./]"
)


class Site:
    def __init__(self, tree: Tree, built: Built) -> None:
        self.tree, self.built, self.settings = tree, built, BrowserSettings.of(tree)
        self.prefix = posixpath.join(built.folder, "")
        """From the project's root to the site's."""
        self.warned: set[object] = set()
        """The place and fault of each of the load check's warnings, which play does not repeat."""
        outlines = outlines_of(tree, project.own_sources(tree))
        self._outlines = {path: outline for path, outline in outlines.items() if outline.facts}
        self.may_write = Effects(tree, self._outlines).may_write

    @cached_property
    def files(self) -> list[str]:
        paths = (*self.tree.files, *self.built.made)
        return [path.removeprefix(self.prefix) for path in paths if path.startswith(self.prefix)]

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return inputs.keys_to_try(self.tree)

    @cached_property
    def for_driver(self) -> dict[str, Any]:
        facts = {path: facts_of(outline) for path, outline in self._outlines.items()}
        declared = {
            path: [one.name for one in outline.symbols if _is_top_level(one)]
            for path, outline in self._outlines.items()
        }
        words = {word for outline in self._outlines.values() for word in outline.references}
        constants = {name for one in facts.values() for name in one.constants}
        return {
            "folder": self.built.folder,
            "base": self.built.base,
            "copies": {address: clean_path(path) for address, path in self.settings.copies.items()},
            "hooked": self.built.by_vite,
            "developed": self.built.by_vite and not project.Package.of(self.tree).build_script,
            "starts": {path: one.statements for path, one in facts.items()},
            "names": {"declared": declared, "words": sorted(words), "constants": sorted(constants)},
        }

    def other_starts(self) -> list[Playtest]:
        """In each language that has a file or folder, and on each page that the sources name."""
        languages = {found[1] for path in self.tree.files if (found := LANGUAGE.search(path))}
        sources = "\n".join(map(self.tree.text, self._outlines))
        pages = [
            page
            for page in self.files
            if page.endswith(project.PAGES) and page != self.built.page
            if re.search(rf"""["'`/]{re.escape(page)}["'`]""", sources)
        ]
        return [
            *(Playtest(name=one, locale=one, steps=()) for one in sorted(languages)),
            *(Playtest(name=one[:200], page=one, steps=()) for one in sorted(set(pages))),
        ]

    def functions_at(self, starts: Iterable[tuple[str, int, str]]) -> set[tuple[str, str]]:
        """From where functions begin, and what V8 calls them, to the outline's names."""
        names = set()
        for file, line, name in starts:
            here = self._functions.get((file, line), [])
            named = [one for one in here if name.endswith(one.name)]
            # A class's constructor goes by the name of the class, and a bundler may rename.
            names |= {(file, qualified(one)) for one in named or here[:1] if name or len(here) == 1}
        return names

    @cached_property
    def _functions(self) -> dict[tuple[str, int], list[Symbol]]:
        starts = defaultdict(list)
        for file, outline in self._outlines.items():
            for symbol in outline.symbols:
                if symbol.kind in ("function", "method"):
                    starts[file, symbol.line].append(symbol)
        return starts


def _is_top_level(symbol: Symbol) -> bool:
    return symbol.kind == "variable" or (symbol.kind in ("function", "class") and not symbol.parent)
