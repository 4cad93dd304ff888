"""From an order to files that have been judged."""

from core.media import images, shapes, sprites, synth
from core.media.orders import IN_CODE, Order
from services.assets import routes
from services.assets.catalog import MediaRoute
from services.assets.models import Asset, Origin
from services.assets.records import Made, prepare
from workers.media import image_recipes
from workers.media.providers.images import PAINTERS
from workers.media.providers.models import SCULPTORS
from workers.media.providers.sounds import SOUND_MAKERS
from workers.media.run import Busy, Obstacle, Refused, Run, Unanswered
from workspace.errors import BadInput

FAINTEST = 0.001
RETRIES_BEFORE_FALLBACK = 3


def make_all(run: Run) -> list[Asset]:
    job, order = run.job, run.order
    if order.make in IN_CODE:
        route, files = None, [Made(order.name, _in_code(order))]
    else:
        route, files = _generated_by_any(run)
    record = {
        "author_id": job.author_id,
        "task_id": job.task_id,
        "job": job,
        "origin": Origin.GENERATED if route else Origin.PROCEDURAL,
        "provider": route.name if route else "",
        "source": order.source,
    }
    try:
        assets = [prepare(job.project, run.tree, made, order.kind, **record) for made in files]
    except BadInput as error:
        raise BadInput(f"The result was refused. {error}") from None
    for facts in (asset.facts for asset in assets):
        if facts.medium != order.medium:
            raise BadInput(f"The result was refused: it is a .{facts.format} file.")
        if facts.peak is not None and facts.peak < FAINTEST:
            raise BadInput("The result was refused: it is silent.")
    for asset in assets:
        # The providers take it as a target, and come near it from either side.
        if order.triangles and (asset.facts.triangles or 0) > 1.1 * order.triangles:
            asset.notes.append(f"It is over its budget of {order.triangles:,} triangles.")
        moving = sum(clip.articulated for clip in asset.facts.distinct_clips)
        if moving < len(order.clips):
            asset.notes.append(f"Only {moving} of its {len(order.clips)} clips move its limbs.")
    return assets


def _in_code(order: Order) -> bytes:
    if order.make == "pixels":
        return images.encoded(sprites.drawn(order.pixels, order.palette, order.scale))
    if order.make == "synth":
        return synth.synthesised(str(order.preset), order.seed, order.seconds)
    return shapes.built(order.parts, order.tracks)


def _generated_by_any(run: Run) -> tuple[MediaRoute, list[Made]]:
    """Not if only the result is poor. The whole order is made anew, so that it has one style."""
    route, fallback = routes.route_for(run.order.kind), routes.fallback_for(run.order.kind)
    try:
        return route, _generated(run, route)
    except (Refused, Unanswered, Busy) as error:
        is_early = isinstance(error, Busy) and run.claim.job.failures < RETRIES_BEFORE_FALLBACK
        if fallback is None or fallback == route or is_early:
            raise
        cause = str(error)
    try:
        files = _generated(run, fallback)
    except BadInput as error:
        raise Obstacle(f"{cause} Codex was asked instead: {error}") from None
    for made in files:
        made.notes = [*made.notes, f"Codex painted it, as the provider failed. {cause}"]
    return fallback, files


def _generated(run: Run, route: MediaRoute) -> list[Made]:
    order = run.order
    if order.medium == "image":
        return image_recipes.paint(run, PAINTERS[route.provider](run, route))
    if not run.job.percent:
        run.report(1, f"Waiting for {route.name}.")
    if order.medium == "sound":
        return [Made(order.name, SOUND_MAKERS[route.provider](run, route).sound(order))]
    picture = images.encoded(images.opened(run.tree.read(order.source))) if order.source else None
    sculptor = SCULPTORS[route.provider](run, route)
    if order.clips and not sculptor.RIGS:
        raise Obstacle(f"{route.name} cannot rig a model. Meshy and Tripo can.")
    with sculptor.reading():
        return [Made(order.name, sculptor.sculpt(order.prompt, picture))]
