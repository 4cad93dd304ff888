"""What a mod project's files say about it, without running Gradle."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import pygit2

from workspace.git.tree import Tree

MANIFEST = "META-INF/neoforge.mods.toml"
WRAPPER = "gradle/wrapper/gradle-wrapper.properties"
NEWEST = (26, 1, 2)
# Gradle, and beside it a server or the decompiler.
MEMORY = 8 << 30
# The first Minecraft versions with each rule.
STRING_INGREDIENTS = PROPERTIES_NEED_ID = (1, 21, 2)
VALIDATED_BLOCK_ENTITIES = (1, 21, 1)
CLIENT_ITEMS = (1, 21, 4)
TEST_INSTANCES = OPTIONAL_LOADER = (1, 21, 5)

RESOURCE = re.compile(r"(?:.*?/)??src/(?P<set>[^/]+)/(?:resources|templates)/(?P<name>.+)")
GENERATED = re.compile(r"(?:.*?/)??src/(?P<set>generated)[^/]*/(?P<name>(?:assets|data)/.+)")
JAVA = re.compile(r"(?:.*?/)??src/(?P<set>[^/]+)/java/.+\.java")
PROJECT_FILES = ("build.gradle", "build.gradle.kts", "gradle.properties")
PROPERTY = re.compile(r"^[ \t]*([^#!\s=:][^\s=:]*)[ \t]*[=: ][ \t]*(.*?)\s*$", re.MULTILINE)
PLACEHOLDER = re.compile(r"\$\{([^}\n]*)\}")
MAX_NESTING = 4
MAX_VALUE = 10_000
COMMENT = re.compile(
    r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL
)


Document = tuple[Any, json.JSONDecodeError | None]


class Id(NamedTuple):
    namespace: str
    path: str

    @classmethod
    def parse(cls, text: str) -> "Id":
        namespace, _, path = text.rpartition(":")
        return cls(namespace or "minecraft", path)

    @property
    def is_valid(self) -> bool:
        return bool(re.fullmatch(r"[a-z0-9_.-]+:[a-z0-9_./-]*", str(self)))

    def resource(self, side: str, folder: str, suffix: str = ".json") -> str:
        return f"{side}/{self.namespace}/{folder}/{self.path}{suffix}"

    def __str__(self) -> str:
        return f"{self.namespace}:{self.path}"


class Mod:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def properties(self) -> dict[str, str]:
        exists = "gradle.properties" in self.tree
        return _filled_in(read_properties(self.tree.text("gradle.properties"))) if exists else {}

    @cached_property
    def scripts(self) -> str:
        """All the build logic as one text, to see whether it mentions something."""
        paths = filter(is_build_logic, self.tree.files)
        kinds = (".gradle", ".kts", ".toml", ".groovy", ".kt", ".java")
        texts = (self.tree.text(path) for path in paths if path.endswith(kinds))
        return "\n".join(map(without_comments, texts))

    @cached_property
    def projects(self) -> list[str]:
        """Globs for the folders of Gradle's projects, each ready to have a name appended."""
        places = (path.rpartition("/") for path in self.tree.files)
        deep = {
            f"{folder}/" for folder, _, name in places if "/" in folder and name in PROJECT_FILES
        }
        return ["", "*/", *sorted(deep)]

    def in_projects(self, *names: str) -> tuple[str, ...]:
        return tuple(folder + name for folder in self.projects for name in names)

    @cached_property
    def declared_version(self) -> tuple[int, ...] | None:
        """Minecraft's. NeoForge's own comes first, as that decides what is built against."""
        settings = "\n".join(f"{name}={value}" for name, value in self.properties.items())
        for pattern in (
            r"(?im)^neo_?(?:forge)?[._]?version=(\d+)\.(\d+)\.(\d+)",
            r"(?i)neo_?forge\b[^\d\n]{0,30}(?:\n\s*version\W+)?\b([2-9]\d)\.(\d+)\.(\d+)",
        ):
            if found := re.search(pattern, f"{settings}\n{self.scripts}"):
                major, minor, patch = map(int, found.groups())
                return (1, major, minor) if major < 26 else (major, minor, patch)
        found = re.search(r"(?im)^(?:minecraft|mc)[._]?version=(\d+(?:\.\d+)+)", settings)
        return tuple(map(int, found[1].split("."))) if found else None

    @property
    def version(self) -> tuple[int, ...]:
        return self.declared_version or NEWEST

    @cached_property
    def resources(self) -> dict[str, str]:
        """From a path in the jar to the file it comes from."""
        found: dict[str, str] = {}
        for path in self.tree.files:
            match = RESOURCE.fullmatch(path) or GENERATED.fullmatch(path)
            if match and match["set"] != "test":
                found.setdefault(match["name"], path)
        return found

    @cached_property
    def java_paths(self) -> list[str]:
        matches = filter(None, map(JAVA.fullmatch, self.tree.files))
        return [match[0] for match in matches if match["set"] != "test"]

    @cached_property
    def has_other_languages(self) -> bool:
        return any(re.search(r"src/main/.*\.(kt|scala|groovy)$", path) for path in self.tree.files)

    @cached_property
    def manifest(self) -> str | None:
        """Where neoforge.mods.toml is. A build script may copy it into the jar from anywhere."""
        named = (path for path in self.tree.files if path.endswith("neoforge.mods.toml"))
        return self.resources.get(MANIFEST) or next((p for p in named if p in self.scripts), None)

    @cached_property
    def _json_folders(self) -> dict[tuple[str, str], list[tuple[Id, str]]]:
        found = defaultdict(list)
        for name, path in self.resources.items():
            if name.endswith(".json") and len(parts := name[:-5].split("/", 3)) == 4:
                side, namespace, folder, rest = parts
                found[side, folder].append((Id(namespace, rest), path))
        return found

    def each(self, side: str, folder: str) -> Iterator[tuple[Id, str, dict[str, Any]]]:
        """The id, file and content of every readable JSON object in a folder of any namespace."""
        for found, path in self._json_folders.get((side, folder), []):
            if isinstance(data := self.json(path), dict):
                yield found, path, data

    def json(self, path: str) -> Any:
        """None for a file that cannot be read, which lint reports once."""
        return self.document(path)[0]

    def document(self, path: str) -> Document:
        return _document(self.tree.git, self.tree.files[path].blob)


@lru_cache(maxsize=16_384)
def _document(git: pygit2.Repository, blob: str) -> Document:
    return read_json(git[blob].read_raw().decode("utf-8-sig", errors="replace"))


@lru_cache(maxsize=4)
def mod_of(tree: Tree) -> Mod:
    return Mod(tree)


def is_build_logic(path: str) -> bool:
    folders = ("gradle/", "buildSrc/", "build-logic/")
    return path.startswith(folders) or path.endswith((".gradle", ".gradle.kts"))


def steers_gradle(path: str) -> bool:
    """Whether a file decides what is fetched, or how Minecraft's sources are transformed."""
    # An access transformer may have any name, and by custom ends in .cfg.
    names = ("gradle.properties", "gradle.lockfile", ".cfg", "interfaces.json")
    is_setting = "/" not in path and path.lower().endswith(
        (".properties", "version", "version.txt")
    )
    return is_setting or is_build_logic(path) or path.endswith((*names, ".jar"))


def read_properties(text: str) -> dict[str, str]:
    joined = re.sub(r"\\\n[ \t]*", "", re.sub(r"\r\n?", "\n", text))
    return {name: re.sub(r"\\([:=#!])", r"\1", value) for name, value in PROPERTY.findall(joined)}


def _filled_in(properties: dict[str, str]) -> dict[str, str]:
    """A value may name other properties, as in `neo_version=${neo}`. Unknown names stay."""
    filled = properties
    for _ in range(MAX_NESTING):
        filled = {
            name: PLACEHOLDER.sub(lambda found: properties.get(found[1].strip(), found[0]), value)[
                :MAX_VALUE
            ]
            for name, value in filled.items()
        }
    return filled


def without_comments(text: str) -> str:
    return COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


def read_json(text: str) -> Document:
    """The value, and what a strict reader objects to. Some of Minecraft's skip comments."""
    try:
        try:
            return json.loads(text, strict=False), None
        except json.JSONDecodeError as error:
            try:
                lenient = json.JSONDecoder(strict=False)
                return lenient.raw_decode(without_comments(text).lstrip())[0], error
            except json.JSONDecodeError:
                return None, error
    except (RecursionError, ValueError):
        return None, json.JSONDecodeError("Nested too deeply, or a number is too long", text, 0)
