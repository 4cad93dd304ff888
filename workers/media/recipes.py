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
from workers.media.run import Run
from workspace.errors import BadInput

FAINTEST = 0.001


def make_all(run: Run) -> list[Asset]:
    job, order = run.job, run.order
    route = None if order.make in IN_CODE else routes.route_for(order.kind)
    record = {
        "author_id": job.author_id,
        "task_id": job.task_id,
        "job": job,
        "origin": Origin.GENERATED if route else Origin.PROCEDURAL,
        "provider": route.name if route else "",
        "source": order.source,
    }
    files = _generated(run, route) if route else [Made(order.name, _in_code(order))]
    try:
        assets = [prepare(job.project, run.tree, made, order.kind, **record) for made in files]
    except BadInput as error:
        raise BadInput(f"The result was refused. {error}") from None
    for facts in (asset.facts for asset in assets):
        if facts.medium != order.medium:
            raise BadInput(f"The result was refused: it is a .{facts.format} file.")
        if facts.peak is not None and facts.peak < FAINTEST:
            raise BadInput("The result was refused: it is silent.")
    return assets


def _in_code(order: Order) -> bytes:
    if order.make == "pixels":
        return images.encoded(sprites.drawn(order.pixels, order.palette, order.scale))
    if order.make == "synth":
        return synth.synthesised(str(order.preset), order.seed, order.seconds)
    return shapes.built(order.parts, order.tracks)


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
    with sculptor.reading():
        return [Made(order.name, sculptor.sculpt(order.prompt, picture))]
