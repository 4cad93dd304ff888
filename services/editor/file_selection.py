"""Which of a folder's files to send, for a client that does not carry the rules itself."""

from collections.abc import Iterable, Mapping
from functools import cache

from django.utils.translation import gettext as _

from workspace import paths
from workspace.errors import BadInput
from workspace.git.selection import RULE_FILES, Selection


def chosen(names: Iterable[str], rule_files: Mapping[str, str], root: str = "") -> list[str]:
    """`names` start at the game, which lies at `root`. Rule files start at the checkout's top."""

    def with_own_rules(rules: Selection, prefix: str) -> Selection:
        for name in RULE_FILES:
            if (text := rule_files.get(prefix + name)) is not None:
                rules = rules.with_rule_file(prefix, name, text.encode(errors="replace"))
        return rules

    top, outer = "", with_own_rules(Selection(frozenset), "")
    for name in filter(None, root.split("/")):
        if outer.ignored(top + name, True):
            # A checkout that ignores the whole game, as one of dotfiles does, has no say in it.
            top = f"{root.strip('/')}/"
            outer = with_own_rules(Selection(frozenset), top)
            break
        top += f"{name}/"
        outer = with_own_rules(outer, top)

    def takes(path: str, is_folder: bool) -> bool:
        rules = rules_in(path.rpartition("/")[0])
        return bool(rules and rules.sends(top, path, is_folder))

    @cache
    def rules_in(folder: str) -> Selection | None:
        if not folder:
            return outer
        above = rules_in(folder.rpartition("/")[0])
        if above is None or not takes(folder, True):
            return None
        return with_own_rules(above.inside(top + folder), f"{top}{folder}/")

    def checked(path: str) -> str:
        if path.count("/") >= paths.MAX_PATH_DEPTH:
            raise BadInput(_("%s lies too deep.") % path[:200])
        return path

    return [path for path in names if takes(checked(path), False)]
