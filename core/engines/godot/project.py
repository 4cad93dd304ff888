"""What can be read from a Godot project's files, with no engine."""

import posixpath
import re
from collections.abc import Collection, Container

from core.engines.godot.settings import GodotSettings
from core.engines.godot.text.document import parse, strings, unquote
from workspace.git.tree import Tree
from workspace.messages import say

SETTINGS = "project.godot"
OVERRIDES = "override.cfg"
SCRIPTS = (".gd",)
SHADERS = (".gdshader", ".gdshaderinc")
TEXT_RESOURCES = (".tscn", ".tres")
TEXTS = (*SCRIPTS, *SHADERS, *TEXT_RESOURCES)
BINARY_RESOURCES = (".scn", ".res", ".material", ".theme", ".mesh")
LOADED = (*TEXTS, *BINARY_RESOURCES)
IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".svg", ".bmp", ".tga", ".exr", ".hdr")
SOUNDS = (".wav", ".ogg", ".mp3")
FONTS = (".ttf", ".otf", ".woff", ".woff2")
MODELS = (".glb", ".gltf", ".fbx", ".blend", ".dae")
COMPANIONS = (".uid", ".import")
NEVER_IMPORTED = (".md", ".txt", ".yaml", ".yml", ".json", ".gitignore", ".gitattributes")
UID = re.compile(r"uid://[0-9a-z]+")


def resource(path: str) -> str:
    return f"res://{path}"


def local(path: str) -> str:
    return path.removeprefix("res://")


def refusal(tree: Tree) -> str:
    """Why Godot should not even be started."""
    if SETTINGS not in tree:
        return say("no-settings", "There is no {name}.", name=SETTINGS)
    if parse(tree.text(SETTINGS)).sections[0].value("config_version") in ("1", "2", "3", "4"):
        return say("old-godot", "This is a Godot 3 project. Convert it by opening it in Godot 4.")
    return ""


def setting(tree: Tree, section: str, key: str) -> str:
    """As it is written in project.godot. Empty if it is not."""
    sections = parse(tree.text(SETTINGS)).all(section) if SETTINGS in tree else []
    return next(filter(None, (one.value(key) for one in reversed(sections))), "")


def main_scene(tree: Tree) -> str:
    """Its path or UID. Empty if there is none."""
    return unquote(setting(tree, "application", "run/main_scene"))


def version(tree: Tree) -> str:
    """The Godot that the project asks for, such as "4.6" or "4.6.1". Empty if it does not say."""
    features = strings(setting(tree, "application", "config/features"))
    named = next((name for name in features if re.fullmatch(r"\d+\.\d+", name)), "")
    return GodotSettings.of(tree).version or named


def skipped(tree: Tree) -> tuple[str, ...]:
    """Folders that are not verified: the editor's script templates, and addons that are named."""
    templates = unquote(setting(tree, "editor", "script/templates_search_path"))
    addons = (f"addons/{name}/" for name in GodotSettings.of(tree).skip_addons)
    return f"{local(templates).rstrip('/') or 'script_templates'}/", *addons


def is_scanned(tree: Tree | Container[str], path: str) -> bool:
    """Godot passes over hidden names, other projects and folders that hold a .gdignore."""
    return not posixpath.basename(path).startswith(".") and _enters(tree, posixpath.dirname(path))


def scanned(files: Collection[str]) -> list[str]:
    places = [(path, *path.rpartition("/")[::2]) for path in sorted(files)]
    entered = {folder for folder in {place[1] for place in places} if _enters(files, folder)}
    return [path for path, folder, name in places if folder in entered and not name.startswith(".")]


def _enters(tree: Tree | Container[str], folder: str) -> bool:
    if not folder:
        return True
    closed = f"{folder}/.gdignore" in tree or f"{folder}/{SETTINGS}" in tree
    return not closed and is_scanned(tree, folder)


def line_of(tree: Tree, path: str, *texts: str) -> int | None:
    """Where the last of the texts is, each one being looked for after the one before."""
    content, position = tree.text(path) if path in tree else "", 0
    for text in texts:
        if (position := content.find(text, position)) < 0:
            return None
    return content.count("\n", 0, position) + 1


def header(tree: Tree, path: str) -> str:
    """The opening tag of a text scene or resource, which holds its type and UID."""
    tag = re.search(rb"\[gd_(?:scene|resource)[^\]]*", tree.read(path)[:4096])
    return tag[0].decode(errors="replace") if tag else ""


def has_content(tree: Tree, path: str) -> bool:
    """False for a file that is left with nothing but comments and an empty shell."""
    lines = (line.strip() for line in tree.text(path).splitlines())
    return any(not _SHELL.fullmatch(line) for line in lines) and not _is_bare_scene(tree, path)


_SHELL = re.compile(
    r"(@tool|pass|shader_type \w+;|(extends|class_name) [^#]*|func \w+\(.*:(\s*pass)?)?"
    r"\s*((#|//|;).*)?"
)


def _is_bare_scene(tree: Tree, path: str) -> bool:
    return path.endswith(TEXT_RESOURCES) and len(re.findall(r"(?m)^\S", tree.text(path))) <= 2
