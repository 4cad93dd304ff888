"""Which paths are valid, which are kept from models and sandboxes, and which may not be written."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import cast

import pygit2

from workspace.accents import with_composed_names
from workspace.errors import BadInput
from workspace.git.tree import FILE_MODES, Tree
from workspace.key_files import is_key_file
from workspace.messages import say
from workspace.patterns import Patterns
from workspace.project_file import CONFIG_FILE, MISSPELT_CONFIG_FILES, PathRules

MAX_PATH_LENGTH = 1024
MAX_PATH_DEPTH = 64
MASK = b"hidden-by-playproof"
EDITOR_ADDON = "addons/playproof"
"""Playproof's own editor plugin. It is no part of the game that it lies in."""

_SECRET = re.compile(
    r"""(?:^|/)(?:
        \.env[^/]* | \.ssh | \.aws | \.gnupg | \.kube | \.secrets?
    )(?:/|$) | (?:^|/)(?:
        [^/]*\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|gdkey|mobileprovision|tfstate|tfvars)
        | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^/.]*)?
        | export_credentials\.cfg | butler_creds | \.dev\.vars | \.docker/config\.json
        | \.npmrc | \.yarnrc\.yml | [._]netrc | \.pypirc | \.pgpass | \.htpasswd | \.git-credentials
        | (?:keystore|key|signing|secrets?|credentials)\.properties
        | (?:credentials|client_secret[^/]*|service[-_]?account[^/]*)\.json
        | secrets\.(?:ya?ml|toml)
    )(?:\.bak|\.old|\.orig|\.backup|~)?$""",
    re.VERBOSE | re.IGNORECASE,
)
# The engine or the build needs these files, so only the passwords in them are withheld.
_PASSWORDS = {
    "export_presets.cfg": re.compile(
        rb'(?im)^([\w/]*(?:password|encryption_key|api_key|secret|token)[ \t]*=[ \t]*")'
        rb'(?:[^"\\]|\\.)+'
    ),
    "gradle.properties": re.compile(
        rb"(?im)^((?:\xef\xbb\xbf)?[ \t#]*[\w.-]*"
        rb"(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?)(?:[ \t]*[=:][ \t]*))"
        rb"(?=\S)(?:\\\r?\n|[^\r\n])+"
    ),
}
_UNFIT_FOR_WINDOWS = re.compile(
    r'[<>:"|?*\x00-\x1f]|[. ]$|^(?:con|prn|aux|nul|com[1-9]|lpt[1-9])(?:\.|$)', re.IGNORECASE
)
# macOS skips these characters when it compares names.
_INVISIBLE = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")


class CaseClash(BadInput):
    def __init__(self, path: str, twin: str) -> None:
        super().__init__(
            f"{path} differs only in letter case from {twin}, "
            "and Windows and macOS cannot hold both."
        )


def clean_path(text: str) -> str:
    """The one spelling of a path inside the project, fit for every system's disk."""
    path = text.replace("\\", "/").removeprefix("res://")
    if len(path) > MAX_PATH_LENGTH or path.count("/") >= MAX_PATH_DEPTH:
        raise BadInput(
            say(
                "path-too-long", "The path {text}... is too long or too deep.", text=repr(text[:80])
            )
        )
    if path.startswith("/") or re.match(r"[A-Za-z]:|\w+://", path):
        raise BadInput(
            say(
                "path-outside",
                "{text} is not inside the project. Give a path such as scenes/main.tscn.",
                text=repr(text),
            )
        )
    names = [name for name in path.split("/") if name not in ("", ".")]
    if not names:
        raise BadInput(say("path-empty", "The path is empty."))
    for name in names:
        if name == "..":
            raise BadInput(
                say(
                    "path-climbs",
                    "{text} could lead out of the project: a path may not contain '..'.",
                    text=repr(text),
                )
            )
        if is_git_name(name):
            raise BadInput(say("path-in-git", "{text} is part of git's own data.", text=repr(text)))
        if _UNFIT_FOR_WINDOWS.search(name):
            raise BadInput(
                say(
                    "path-not-on-windows",
                    "{text} is not a name that Windows can hold.",
                    text=repr(text),
                )
            )
        if re.search("[\ud800-\udfff]", name) or len(name.encode()) > 255:
            raise BadInput(
                say(
                    "path-not-portable",
                    "{text} is not a name that every system can hold.",
                    text=repr(text),
                )
            )
    return "/".join(names)


def folded(path: str) -> str:
    """Equal for two paths that name one file on Windows or macOS."""
    if path.isascii():
        return path.lower()
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", path)).lower()


def is_git_name(name: str) -> bool:
    return folded(name).rstrip(". ") in (".git", "git~1")


def is_secret(path: str) -> bool:
    return _SECRET.search(path) is not None


def may_hold_passwords(path: str) -> bool:
    return path.rpartition("/")[2].lower() in _PASSWORDS


def password_pattern(path: str) -> str:
    """For a client to mask them with. Its first group stays."""
    return _PASSWORDS[path.rpartition("/")[2].lower()].pattern.decode()


def without_passwords(path: str, content: bytes) -> bytes:
    return _PASSWORDS[path.rpartition("/")[2].lower()].sub(rb"\1" + MASK, content)


def matches(path: str, globs: Iterable[str]) -> bool:
    """Whether a plan's files cover the path. Each is a file, a folder or a glob from the root."""
    return _plan_patterns(tuple(globs)).covers(path)


@lru_cache(maxsize=64)
def _plan_patterns(globs: tuple[str, ...]) -> Patterns:
    lines = []
    for glob in globs:
        glob = glob.replace("\\", "/").removeprefix("res://").removeprefix("./").lstrip("/")
        anywhere = glob.startswith("*.") and "/" not in glob
        lines.append(("" if anywhere else "/") + glob.replace("[", r"\["))
    return Patterns(lines)


def runnable(tree: Tree) -> Tree:
    """The tree as sandboxes get it: no secret or hidden file, and no known password."""
    withheld = _withheld(cast(pygit2.Tree, tree.git[tree.id]), "", PathRules.of(tree), False)
    return with_composed_names(tree.with_files(withheld) if withheld else tree)


def visible(tree: Tree) -> Tree:
    """The tree as models and viewers get it: the same, less the game's own key files."""
    withheld = _withheld(cast(pygit2.Tree, tree.git[tree.id]), "", PathRules.of(tree), True)
    return tree.with_files(withheld) if withheld else tree


_withheld_by_folder: dict[tuple[object, ...], dict[str, bytes | None]] = {}


def _withheld(
    folder: pygit2.Tree, prefix: str, rules: PathRules, key_files: bool
) -> dict[str, bytes | None]:
    """Remembered by the folder's id, so after an edit only the folders above it are read again."""
    key = (folder.id, prefix, rules.hidden, key_files)
    if (known := _withheld_by_folder.get(key)) is not None:
        return known
    found: dict[str, bytes | None] = {}
    for entry in folder:
        path = f"{prefix}{entry.name}"
        is_hidden = rules.hidden and rules.hidden_patterns.decide(
            path, isinstance(entry, pygit2.Tree)
        )
        if path == EDITOR_ADDON or (is_hidden and path != CONFIG_FILE):
            found[path] = None
        elif isinstance(entry, pygit2.Tree):
            found |= _withheld(entry, f"{path}/", rules, key_files)
        elif is_secret(path) or (key_files and is_key_file(path)):
            found[path] = None
        elif may_hold_passwords(path) and entry.filemode in FILE_MODES:
            content = cast(pygit2.Blob, entry).data
            if (masked := without_passwords(path, content)) != content:
                found[path] = masked
    if len(_withheld_by_folder) > 50_000:
        _withheld_by_folder.clear()
    _withheld_by_folder[key] = found
    return found


def is_protected(tree: Tree, path: str) -> bool:
    config = PathRules.of(tree)
    names = folded(path).split("/")
    return (
        is_secret(path)
        or is_key_file(path)
        or names[-1] in map(str.lower, (CONFIG_FILE, *MISSPELT_CONFIG_FILES))
        or names[:2] == EDITOR_ADDON.split("/")
        or any(name.startswith(".git") or is_git_name(name) for name in names)
        or tree.submodule_of(path) is not None
        or config.hidden_patterns.covers(path)
        or config.protected_patterns.covers(path)
        # An agent sees such a file masked, so what it wrote back would lose the passwords.
        or (
            may_hold_passwords(path)
            and path in tree
            and MASK in without_passwords(path, tree.read(path))
        )
    )


def case_clash(tree: Tree, path: str) -> str | None:
    """The existing file or folder that `path` would spell another way, if there is one."""
    folder = cast(pygit2.Tree, tree.git[tree.id])
    prefix = ""
    for name in path.split("/"):
        if name not in folder:
            twins = (entry.name for entry in folder if folded(str(entry.name)) == folded(name))
            return next((f"{prefix}{twin}" for twin in twins), None)
        if not isinstance(entry := folder[name], pygit2.Tree):
            break
        folder, prefix = entry, f"{prefix}{name}/"
    return None


def check_room_for(tree: Tree, path: str) -> None:
    """Raises BadInput unless a file can be written there, on every system."""
    if twin := case_clash(tree, path):
        raise CaseClash(path, twin)
    if tree.subtree(path).files:
        raise BadInput(say("path-is-folder", "{path} is a folder.", path=path))


def refuse_case_clashes(paths: Iterable[str]) -> None:
    spellings: dict[str, str] = {}
    for path in paths:
        while path and (known := spellings.get(key := folded(path))) != path:
            if known is not None:
                raise CaseClash(path, known)
            spellings[key] = path
            path = path.rpartition("/")[0]
