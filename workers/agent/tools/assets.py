"""The asset studio, as one tool. Its job runs apart, while the turn waits without a worker."""

import copy
from typing import get_args

from core.media.orders import IN_CODE, KINDS, MEDIA, Order, Preset
from services.assets.models import Asset, AssetJob
from services.assets.records import companions, free_path
from services.assets.routes import routes_set
from services.jobs.queue import NotYet
from services.providers.transcript import Image, ToolSpec
from services.studio import jobs
from services.tasks.lifecycle import locked
from services.tasks.models import Task
from services.tasks.review import scope
from workers.agent.tools.base import Outcome, Tool
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import File

LOOK_AGAIN_SECONDS = 5
SUFFIXES = {"image": "png", "effect": "mp3", "music": "mp3", "speech": "mp3", "model": "glb"}
FREE = """\
Free, in code: pixels (pixels, palette, scale), synth (preset, seed, seconds), shapes \
(parts, and tracks to animate them)."""
PAID = {
    "ui_kit": "ui_kit (pieces, each written as NAME_PIECE)",
    "reskin": "reskin (source)",
    "atlas": "atlas (a repaint of the sheet at source, with columns and rows)",
    "animation": "animation (actions for the sprite at source; a sheet, with Godot SpriteFrames)",
}
ROUTE_ARGUMENTS = {
    "image": "prompt source width height transparent pixel_art review columns rows pieces actions",
    "music": "prompt lyrics",
    "speech": "prompt voice",
    "effect": "prompt loop",
    "model": "prompt source triangles clips",
}
"""Those that nothing made in code takes."""


class MakeAsset(Order, Tool):
    """Makes an image, a sound or a 3D model."""

    @classmethod
    def fitted(cls, spec: ToolSpec, task: Task) -> ToolSpec:
        """Offers only what this server can make, and says where it will go."""
        routes = routes_set()
        paid = [make for make, kind in KINDS.items() if kind in routes and make not in IN_CODE]
        makes = [*IN_CODE, *paid]
        unused = {name for names in ROUTE_ARGUMENTS.values() for name in names.split()}
        unused -= {name for kind in routes for name in ROUTE_ARGUMENTS[kind].split()}
        schema = copy.deepcopy(spec.parameters)
        schema["properties"]["make"]["enum"] = makes
        for name in unused:
            del schema["properties"][name]
        if "pieces" in unused:
            del schema["$defs"]["Piece"], schema["$defs"]["SpriteAction"]
        places: dict[str, list[str]] = {}
        for make in makes:
            places.setdefault(_path(task, make, "NAME"), []).append(make)
        written = "; ".join(f"{path} for {', '.join(names)}" for path, names in places.items())
        parts = [spec.description, FREE]
        if paid:
            parts.append(f"Paid, through a provider: {', '.join(PAID.get(m, m) for m in paid)}.")
        parts.append(f"It writes {written}. If the project had that file, NAME becomes NAME_2.")
        return ToolSpec(name=spec.name, description=" ".join(parts), parameters=schema)

    @classmethod
    def is_offered(cls, task: Task) -> bool:
        plan = task.approved_plan
        files = plan.files if plan else []
        return any(
            paths.matches(f"{folder}/a.{suffix}", files)
            or any(file.startswith(f"{folder}/") for file in files)
            for medium, folder in _folders(task).items()
            for suffix in task.project.game_engine.assets.formats[medium]
        )

    def run(self, task: Task) -> Outcome:
        job = task.asset_jobs.filter(awaited=True, call=self.digest).first() or self._start(task)
        if job.state == AssetJob.State.WORKING:
            raise NotYet(LOOK_AGAIN_SECONDS)
        placed: dict[str, Asset] = {}
        beside: dict[str, bytes] = {}
        try:
            if job.state != AssetJob.State.DONE:
                raise BadInput(job.message or "A person stopped this job.")
            for asset in job.assets.order_by("id"):
                placed[self._place(task, asset.path, asset.blob)] = asset
            for path, asset in placed.items():
                for place, content in companions(asset, path).items():
                    beside[self._place_beside(task, place)] = content
            lines = [_described(path, asset) for path, asset in placed.items()]
            text = "\n".join([*lines, *(f"Wrote {path}, which plays it." for path in beside)])
        except BadInput as error:
            placed, beside, text = {}, {}, str(error)
        tree = task.working_tree.with_files({path: File(one.blob) for path, one in placed.items()})
        tree = tree.with_files(beside)

        def effect(task: Task) -> None:
            task.tree = tree.id
            AssetJob.objects.filter(id=job.id).update(awaited=False)
            for path, asset in placed.items():
                Asset.objects.filter(id=asset.id).update(path=path)

        shown = [_picture(one) for one in placed.values() if one.facts.medium != "sound"]
        return Outcome(text, images=shown, failed=not placed, effect=effect)

    def _start(self, task: Task) -> AssetJob:
        order = jobs.checked(self, task.working_tree)
        pieces = [piece.name for piece in self.pieces] or ["panel"]
        for ending in [f"_{piece}" for piece in pieces] if self.make == "ui_kit" else [""]:
            path = self._place(task, _path(task, self.make, self.name + ending), "")
        if self.make == "animation":
            for place in task.project.game_engine.assets.animation_files(path, 1, self.actions):
                self._place_beside(task, place)
        with locked(task.id):
            started = task.asset_jobs.filter(awaited=True, call=self.digest).first()
            return started or jobs.create(
                task.project, task.author, task.working_tree, order, task, self.digest
            )

    def _place(self, task: Task, path: str, blob: str) -> str:
        """Only what this task made by the same name is replaced, and never the order's source."""
        tree = task.working_tree
        old = tree.file(path)
        own = old and path not in task.base_tree and task.assets.filter(blob=old.blob).exists()
        if not own or (self.source and paths.clean_path(self.source) == path):
            path = free_path(tree, path, blob)
        return _writable(task, path)

    def _place_beside(self, task: Task, path: str) -> str:
        """A file that the project had before the task is not replaced."""
        return _writable(task, free_path(task.base_tree, path, ""))


def _writable(task: Task, path: str) -> str:
    try:
        return scope.writable_path(task, path)
    except scope.OutOfScope as error:
        # The host chose this path, so the agent is told and the task goes on.
        raise BadInput(f"{error} Use another name, or amend the plan.") from None


def how_to_get_assets(task: Task, tool: str) -> str:
    """For a role that does not have `make_asset`."""
    globs = ", ".join(asset_globs(task))
    return f"For new art, sound or 3D models, list {globs} in {tool}. {what_can_be_made()}"


def what_can_be_made() -> str:
    routes = ", ".join(routes_set())
    return (
        "The implementer can draw pixel art, build simple models and synthesise retro sounds "
        f"(only: {', '.join(get_args(Preset))}). "
        + (f"Providers can also generate: {routes}." if routes else "It can make nothing else.")
    )


def asset_globs(task: Task) -> list[str]:
    return sorted({f"{folder}/**" for folder in _folders(task).values()})


def _path(task: Task, make: str, name: str) -> str:
    assets, medium = task.project.game_engine.assets, MEDIA[KINDS[make]]
    suffix = "wav" if make == "synth" else SUFFIXES[KINDS[make]]
    suffix = suffix if suffix in assets.formats[medium] else assets.formats[medium][0]
    return f"{assets.folder(task.working_tree, medium)}/{name}.{suffix}"


def _folders(task: Task) -> dict[str, str]:
    engine, tree = task.project.game_engine, task.working_tree
    return {medium: engine.assets.folder(tree, medium) for medium in set(MEDIA.values())}


def _described(path: str, asset: Asset) -> str:
    lines = [f"Wrote {path} ({asset.origin}; {asset.facts}).", *asset.notes]
    if review := asset.review:
        verdict = "passes" if review["passes"] else "does not pass"
        lines += [f"Review: {verdict}, {review['score']:g}/10.", *review["issues"]]
    return " ".join(lines)


def _picture(asset: Asset) -> Image:
    from core.media import images

    # Of an animation's thumbnail, a model would see only the first frame.
    shown = (
        images.preview(asset.read(), 768)
        if asset.actions
        else images.opened(asset.read(thumbnail=True))
    )
    board = images.on_checkerboard(shown)
    return Image(media_type="image/png", data=images.encoded(board))
