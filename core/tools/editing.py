"""Editing for another agent, which writes the files itself."""

from core.engines.godot.scenes import tool
from core.tools.base import Answer, Context, GameTool
from workspace import paths
from workspace.errors import BadInput
from workspace.git import diff

LONGEST_TEXT = 40_000


class EditScene(GameTool, tool.EditScene):
    __doc__ = f"Godot only. Saves nothing: it gives the new text. {tool.EditScene.__doc__}"

    name = "edit_scene"

    def answer(self, context: Context) -> Answer:
        verifier, before = context.verifier, paths.visible(context.tree)
        if tool.EditScene not in verifier.engine.guide.editors():
            raise BadInput(f"{verifier.engine.title} projects have no scenes to edit.")
        for path in map(paths.clean_path, [self.path, *self.also]):
            if path in context.tree and path not in before:
                raise BadInput(f"{path} is secret or hidden.")
        edited = verifier.use(context.tree, lambda session, shown: self.apply(shown, session))
        parts = [edited.note]
        for path, content in edited.files.items():
            if len(content) <= LONGEST_TEXT or path not in before:
                parts.append(f"Write this to {path}:\n{content.decode(errors='replace')}")
            elif patch := diff.patch(before, before.with_files({path: content})):
                parts.append(f"{path} is long. Apply this patch:\n{patch}")
        return Answer("\n\n".join(parts))
