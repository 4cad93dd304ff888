"""The free camera's picture, with the words that go with it."""

from core.play import pictures
from core.play.game import CannotPlay
from core.play.view import Framing
from core.tools.base import Answer, Context
from workspace import paths
from workspace.errors import BadInput


def view(context: Context, path: str, node: str, angle: tuple[float, float]) -> Answer:
    base = context.base and paths.runnable(context.base)
    framing = Framing(paths.clean_path(path), node, base, angle)
    try:
        seen = context.verifier.play(
            context.tree, lambda session, tree: session.view(tree, framing)
        )
    except CannotPlay as reason:
        raise BadInput(f"It cannot be drawn. {reason}") from reason
    what = ", ".join(seen.boxes) or "all of it"
    said = f"{framing.path}, with no script running and collision shapes tinted. Framed: {what}"
    if seen.region:
        said += ". The grid is in the scene's coordinates."
    else:
        said += (
            f", {seen.extent}. Seen from {angle[0]:g}° around +z to +x, and {angle[1]:g}° above."
        )
    return Answer(said, [pictures.marked_view(seen)])
