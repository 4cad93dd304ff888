"""What each operation does to a resource in a file of its own."""

from core.engines.godot.scenes import animations, tiles
from core.engines.godot.scenes.tool import Operation, check_arguments
from core.engines.godot.scenes.values import Values
from core.engines.godot.text.document import Section, quote
from core.index.queries import suggestion
from workspace.errors import BadInput

ARGUMENTS = {
    "add": (("type",), ("properties",)),
    "set": (("properties",), ("node",)),
    "tiles": (("cells",), ("node", "index", "properties")),
    "animate": ((), ("node", "name", "cells", "properties")),
}


class ResourceOperations:
    def __init__(self, values: Values) -> None:
        self.values, self.draft = values, values.draft
        self.header = self.draft.document.all("gd_resource")[0]

    def run(self, step: Operation) -> None:
        if step.op not in ARGUMENTS:
            raise BadInput(f"A .tres takes only {', '.join(ARGUMENTS)}.")
        check_arguments(step, *ARGUMENTS[step.op])
        section = self._add(step.type) if step.op == "add" else self._section(step.node)
        kind = (self.header if section.tag == "resource" else section).text("type")
        if step.op in ("add", "set"):
            self.values.assign(section, kind, self.values.code_of(section), step.properties)
        elif (step.op, kind) == ("tiles", "TileSet"):
            tiles.define_tiles(self.values, section, step)
        elif (step.op, kind) == ("animate", "SpriteFrames"):
            animations.set_frames(self.values, section, step)
        elif step.op == "animate" and kind in ("Animation", "AnimationLibrary"):
            if kind == "AnimationLibrary":
                section = animations.animation_in(self.values, section, step.name)
            animations.set_tracks(self.values, section, step.properties, lambda path: ("", ""))
        else:
            raise BadInput(f"That cannot be done to a {kind}.")

    def _add(self, name: str) -> Section:
        if self.draft.document.all("resource"):
            raise BadInput('The file has its resource. Set a property to {"type": ...} for a part.')
        kind, script = self.values.resource_type(name)
        self.header.set_attribute("type", quote(kind))
        section = self.draft.add("resource", {})
        if script:
            self.header.set_attribute("script_class", quote(name))
            self.draft.set(section, "script", self.values.external(script, "Script"))
        return section

    def _section(self, name: str) -> Section:
        """The file's own resource, or one that is built into it, by its id."""
        if not (own := self.draft.document.all("resource")):
            raise BadInput("The file has no resource yet. Make it with add(type).")
        parts = {one.text("id"): one for one in self.draft.document.all("sub_resource")}
        if name not in ("", ".", *parts):
            raise BadInput(f'No sub_resource has the id "{name}".{suggestion(name, parts)}')
        return parts.get(name, own[0])
