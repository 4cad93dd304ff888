"""The recipes for images."""

import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from typing import Any

from django.utils import timezone
from PIL import Image

from core.media import animation, atlas, chroma_key, images, sprites
from core.media.orders import Order, Piece
from core.media.sprites import Size
from services.assets.models import AssetJob
from services.assets.records import Made
from workers.media import advice
from workers.media.providers.images import Painter
from workers.media.run import Refused, Run
from workspace.errors import BadInput, PlayproofError

ROLES = {
    "panel": (
        (512, 384),
        "An empty panel with an even border and a plain centre, for nine-slicing",
    ),
    "button": ((384, 128), "A wide, blank button"),
    "icon": ((128, 128), "One icon"),
    "decoration": ((256, 256), "One ornament"),
}
DEFAULT_PIECES = [Piece(name=role, role=role) for role in ("panel", "button", "icon")]
PIXEL_ART = "Pixel art: hard square pixels, few colours, no anti-aliasing and no gradients."
LEAST_RESKIN_OVERLAP = 0.4
# Not for ever: one opaque picture may have been chance, and keying is second best.
LESSON_HOLDS = timedelta(days=1)
References = Callable[[tuple[int, ...]], Sequence[Image.Image]]
"""The pictures to send, on a given background."""


def paint(run: Run, painter: Painter) -> list[Made]:
    recipe = {
        "image": _single,
        "ui_kit": _kit,
        "reskin": _repaint,
        "atlas": _repaint,
        "animation": _animation,
    }
    made = recipe[run.order.make](run, painter)
    if run.order.review:
        run.report(90, "Reviewing.")
        verdict, notes = _review(run, made)
        for one in made:
            one.review, one.notes = verdict, one.notes + notes
    return made


def _review(run: Run, made: list[Made]) -> tuple[dict[str, Any] | None, list[str]]:
    """A review that fails does not cost the images."""
    try:
        return advice.review(run, [one.content for one in made]), []
    except PlayproofError as error:
        run.cancellation.check()
        return None, [f"Not reviewed: {error}"]


def _single(run: Run, painter: Painter) -> list[Made]:
    order = run.order
    side = order.width or order.height or (64 if order.pixel_art else 512)
    size = order.width or side, order.height or side
    prompt, canvas = order.prompt, sprites.canvas_for(size)
    if order.pixel_art:
        prompt += f" {PIXEL_ART} About {size[0]} by {size[1]} pixels, enlarged."
    run.report(10, "Painting.")
    if order.transparent:
        picture, notes = _cutout(run, painter, "image", f"{prompt} One whole subject.", canvas)
    else:
        picture, notes = painter.draft("image", prompt, canvas, [], False), []
    picture = sprites.fitted(picture, size, cutout=order.transparent, pixel_art=order.pixel_art)
    return [Made(order.name, images.encoded(picture), notes)]


def _kit(run: Run, painter: Painter) -> list[Made]:
    """Every piece after the first is shown the first, which holds the style better than words."""
    order, style, pieces = run.order, run.order.prompt, run.order.pieces or DEFAULT_PIECES
    if order.source and not order.pieces:
        run.report(5, "Reading the scene's controls.")
        kit = advice.plan_kit(run)
        style, pieces = f"{order.prompt}. {kit.style}", kit.pieces
    made: list[Made] = []
    first: list[Image.Image] = []

    def references(background: tuple[int, ...]) -> list[Image.Image]:
        return [sprites.Mount(picture).on(background) for picture in first]

    for number, piece in enumerate(pieces):
        run.report(10 + 80 * number / len(pieces), f"Painting {piece.name}.")
        _usual, subject = ROLES[piece.role]
        prompt = f"Game UI. {subject}, seen flat, with no text. {piece.prompt} Style: {style}."
        size = _piece_size(order, piece.role)
        if order.pixel_art:
            prompt += f" {PIXEL_ART}"
        if first:
            prompt += " Draw a new piece in exactly the style of the attached one."
        canvas = sprites.canvas_for(size)
        picture, notes = _cutout(run, painter, piece.name, prompt, canvas, references)
        stretch = piece.role in ("panel", "button")
        fitted = sprites.fitted(
            picture, size, cutout=True, pixel_art=order.pixel_art, stretch=stretch
        )
        made.append(Made(f"{order.name}_{piece.name}", images.encoded(fitted), notes))
        first[:] = first or [picture]
    return made


def _piece_size(order: Order, role: str) -> Size:
    """The panel has the size that was ordered, and the others stay in proportion to it."""
    usual, (width, height) = ROLES["panel"][0], ROLES[role][0]
    shrink = 4 if order.pixel_art else 1
    panel = order.size_like(usual[0] // shrink, usual[1] // shrink)
    scale = min(panel[0] / usual[0], panel[1] / usual[1])
    return (
        panel if role == "panel" else (max(round(width * scale), 1), max(round(height * scale), 1))
    )


def _repaint(run: Run, painter: Painter) -> list[Made]:
    order, source = run.order, images.opened(run.tree.read(run.order.source))
    columns, rows = (order.columns or 1, order.rows or 1) if order.make == "atlas" else (1, 1)
    mount, cutout = sprites.Mount(source), images.transparent_share(source) > 0
    pixel_art = order.pixel_art or sprites.is_pixel_art(source)
    prompt = f"Repaint the attached game art: {order.prompt}. Keep every outline, pose and size."
    if order.make == "atlas":
        prompt += (
            f" It is a sheet of {columns} columns and {rows} rows: move nothing, add no lines."
        )
    if pixel_art:
        prompt += f" {PIXEL_ART} Keep its pixel grid."
    run.report(10, "Painting.")
    if cutout:
        picture, notes = _cutout(
            run, painter, "image", prompt, mount.canvas, partial(_mounted, mount), source
        )
    else:
        reference = images.encoded(mount.on((0, 0, 0, 255)))
        picture = painter.draft("image", prompt, mount.canvas, [reference], False)
        notes = []
    run.report(80, "Measuring against the source.")
    margin = atlas.margin_for(source, columns, rows) if cutout else (0, 0)
    picture = mount.taken_from(picture, margin, pixel_art=pixel_art)
    # A lone backdrop has no outline and no grid that a game could depend on.
    if cutout or order.make == "atlas":
        least = atlas.LEAST_OVERLAP if order.make == "atlas" else LEAST_RESKIN_OVERLAP
        picture, note = atlas.aligned(
            source, picture, columns, rows, cutout=cutout, least_overlap=least
        )
        notes.append(note)
    if (size := order.size_like(*source.size)) != source.size:
        picture = sprites.resized(picture, size, pixel_art=pixel_art)
    return [Made(order.name, images.encoded(picture), notes)]


def _animation(run: Run, painter: Painter) -> list[Made]:
    """Posing a grid of copies keeps a figure's size and look better than drawing it anew."""
    order, source = run.order, images.opened(run.tree.read(run.order.source))
    figure = animation.Figure(source, pixel_art=order.pixel_art or sprites.is_pixel_art(source))
    rows, notes = [], []
    for number, action in enumerate(order.actions):
        run.report(10 + 80 * number / len(order.actions), f"Painting {action.name}.")
        mount = sprites.Mount(figure.grid(action.frames))
        prompt = (
            f"The attached grid shows one game character {action.frames} times. Give each copy "
            "its own pose, so that, read by rows, they are the frames of this animation: "
            f"{action.name}. {action.prompt} {order.prompt} "
            + ("The last frame leads back into the first. " if action.loop else "")
            + "Keep its design, colours, size and facing. Each stays where it is, whole and clear "
            "of the others. Add no copy, line or text."
            + (f" {PIXEL_ART} Keep its pixel grid." if figure.pixel_art else "")
        )
        references = partial(_mounted, mount)
        picture, said = _cutout(run, painter, action.name, prompt, mount.canvas, references, source)
        posed = mount.taken_from(picture, (0, 0), pixel_art=figure.pixel_art)
        rows.append(figure.frames(posed, action))
        notes += said
    listed = ", ".join(f"{one.name} ({one.frames} at {one.fps} FPS)" for one in order.actions)
    layout = (
        f"Frames are {figure.side}×{figure.side}, with the feet at {figure.anchor}. "
        f"One row for each action: {listed}."
    )
    sheet, preview = images.encoded(figure.sheet(rows)), figure.preview(rows, order.actions)
    return [Made(order.name, sheet, [layout, *dict.fromkeys(notes)], preview=preview)]


def _mounted(mount: sprites.Mount, background: tuple[int, ...]) -> list[Image.Image]:
    return [mount.on(background)]


def _cutout(
    run: Run,
    painter: Painter,
    step: str,
    prompt: str,
    canvas: Size,
    references: References = lambda background: [],
    source: Image.Image | None = None,
) -> tuple[Image.Image, list[str]]:
    """Asks for transparency, measures what came, and asks once more on a key colour if need be."""
    route = painter.route
    lesson = f"opaque {route.name} {route.url}"

    def painted(step: str, ending: str, background: tuple[int, ...]) -> Image.Image:
        pictures = [images.encoded(one) for one in references(background)]
        return painter.draft(step, f"{prompt} {ending}", canvas, pictures, not background[3])

    def is_worth_asking() -> bool:
        lately = AssetJob.objects.filter(created_at__gt=timezone.now() - LESSON_HOLDS)
        return not lately.filter(decisions__lesson=lesson).exists()

    if painter.takes_transparency and run.remember(f"ask {step}", is_worth_asking):
        try:
            picture = painted(f"{step} clear", "Transparent background.", (0, 0, 0, 0))
            if chroma_key.has_cutout(picture):
                return picture, ["The model's own transparency was measured and kept."]
        except Refused as error:
            if not re.search("transparen|background|output_format", str(error), re.IGNORECASE):
                raise
        run.remember("lesson", lambda: lesson)

    name = chroma_key.key_for(run.order.prompt, source)
    code = "#{:02x}{:02x}{:02x}".format(*chroma_key.KEYS[name])
    ending = (
        f"The background is flat pure {name} ({code}) to the very edges and through every gap, "
        f"with no shadow. The artwork itself holds no pure {name}."
    )
    picture = painted(f"{step} keyed", ending, (*chroma_key.KEYS[name], 255))
    if chroma_key.has_cutout(picture):
        return picture, ["The model's own transparency was measured and kept."]
    picture = chroma_key.keyed(picture)
    if not chroma_key.has_cutout(picture):
        raise BadInput("The model filled the whole picture, so there is no background to remove.")
    return picture, [f"The model gave no transparency, so a {name} background was keyed out."]
