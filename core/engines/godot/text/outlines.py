"""The outline of each kind of file in a Godot project.

Aliases are class names, autoloads and UIDs. Those with a prefix (`action:`, `root:`, `node:`,
`extends:`, `inner:`, `new:`, `func:`, `made:`, `habit:`, `heard:`, `handler:`, `connected:`) lead
lint to the few files that bear on a name.
"""

import codecs
import posixpath
import re
from collections import defaultdict

from core.engines.godot import project
from core.engines.godot.text import gdscript, resources
from core.engines.godot.text.document import Document, parse, strings, unquote
from core.engines.godot.text.facts import Resource, Use, link
from core.index.outline import Dependency, Outline, Symbol

_SHADER_COMMENT = re.compile(r'"[^"\n]*"|(//[^\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_SHADER_DECLARATION = re.compile(
    r"\s*+(?:(?:global|instance) )?(?P<kind>uniform|varying|struct|#define)\s"
    r"(?:\s*(?:flat|smooth|lowp|mediump|highp)\s)*(?:(?<!#define )(?<!struct )\s*\w+\s)?\s*(\w+)"
    r"|(?:\w+ )+(?P<function>\w+)\s*\("
)


def outline(path: str, content: bytes) -> Outline:
    text = content.decode("utf-8-sig", errors="replace")
    if path.endswith(project.SCRIPTS):
        return gdscript.outline(path, text)
    if path.endswith(project.SHADERS):
        return _shader(path, text)
    if path.endswith(project.TEXT_RESOURCES):
        return resources.outline(path, parse(text), content.startswith(codecs.BOM_UTF8))
    if path.endswith(project.COMPANIONS):
        return _companion(path, text)
    if path in (project.SETTINGS, project.OVERRIDES):
        return _settings(path, parse(text))
    if path.endswith((".cs", ".gdextension")):
        return Outline(aliases={"habit:unread code": path})
    return Outline()


def _companion(path: str, text: str) -> Outline:
    source = posixpath.splitext(path)[0]
    if path.endswith(".uid"):
        uid, made = text.strip(), []
    else:
        document = parse(text)
        uid = "".join(unquote(section.value("uid")) for section in document.all("remap"))
        # What the import writes beside the asset need not be in the repository.
        values = [section.value("files") for section in document.all("deps")]
        values += [section.value("_subresources") for section in document.all("params")]
        made = [name for value in values for name in strings(value) if name.startswith("res://")]
    aliases = {f"made:{project.local(name)}": source for name in made}
    if not project.UID.fullmatch(uid):
        return Outline(aliases=aliases)
    return Outline(aliases=aliases | {uid: source}, facts=Resource(uid=Use(uid, 0)))


def _settings(path: str, document: Document) -> Outline:
    facts, symbols, aliases = Resource(broken=bool(document.broken_at)), [], {}
    for section in document.sections:
        for item in section.properties:
            name, line = f"{section.tag}/{item.key}", item.line
            if section.tag == "input":
                facts.actions.append(item.key)
                symbols.append(Symbol(item.key, "action", line, line))
            elif section.tag == "autoload" or name == "application/run/main_scene":
                if not (target := link(unquote(item.value).removeprefix("*"), "", line)):
                    continue
                facts.links.append(target)
                kind = "autoload" if section.tag == "autoload" else "setting"
                symbols.append(Symbol(item.key, kind, line, line + 1, f"{name} = {item.value}"))
                if section.tag == "autoload":
                    facts.autoloads[item.key] = target
                    aliases[item.key] = target.path or target.uid
            elif not section.tag.startswith(("editor", "file_custom", "importer", "debug")):
                named = (text for text in strings(item.value) if text.startswith("res://"))
                facts.links += filter(None, (link(text, "", line, "mention") for text in named))
    needs = [Dependency((to.uid or to.path,), to.line) for to in facts.links]
    return Outline(symbols, {}, needs, aliases, entry=True, facts=facts)


def _shader(path: str, text: str) -> Outline:
    text = _SHADER_COMMENT.sub(
        lambda match: "\n" * match[0].count("\n") if match[1] else match[0], text
    )
    facts, symbols, references = Resource(), [], defaultdict(list)
    conditions = 0
    for line, source in enumerate(text.split("\n"), 1):
        directive = source.strip()
        conditions += directive.startswith("#if") - directive.startswith("#endif")
        if included := re.match(r'#include\s*"([^"]+)"', directive):
            found = link(included[1], path, line, "mention" if conditions else "load")
            facts.links += filter(None, [found])
        elif match := _SHADER_DECLARATION.match(source[:200]):
            kind, name = match["kind"] or "func", match["function"] or match[2]
            symbols.append(Symbol(name, kind, line, line, directive.rstrip("{; ")[:160]))
        for name in set(re.findall(r"\b[A-Za-z_]\w+", source)):
            references[name].append(line)
    needs = [Dependency((to.uid or to.path,), to.line) for to in facts.links]
    return Outline(symbols, dict(references), needs, facts=facts)
