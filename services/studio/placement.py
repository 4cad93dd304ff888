"""Putting assets into the game, beside its files or in their place, as one candidate."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from core.media.facts import MEDIA_TYPES, converted, judge
from services.accounts.models import User
from services.assets.models import Asset
from services.assets.records import companions, copy_of, free_path
from services.projects.access import project_for
from services.projects.models import Project, Role
from services.tasks.changes import propose_change
from services.tasks.models import Task
from services.tasks.review.scope import MAX_FILES
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import Tree

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_PADDED_SIDE = 8192
BROWSER_SOUNDS = ("m4a", "aac", "opus", "webm", "flac")
SOUNDS = ("wav", "mp3", "ogg", *BROWSER_SOUNDS)


def replaceable(tree: Tree) -> list[str]:
    suffixes = tuple(f".{suffix}" for suffix in (*MEDIA_TYPES, "jpeg", "svg", *BROWSER_SOUNDS))
    return [path for path in paths.visible(tree).files if path.lower().endswith(suffixes)]


def likely_targets(assets: Iterable[Asset], files: Sequence[str]) -> list[tuple[Asset, list[str]]]:
    """For each, the file that it was made from, or those with the name it was imported under."""
    named = defaultdict(list)
    for path in files:
        named[_stem(path)].append(path)
    return [(asset, _among(named[_stem(asset.source)], asset)) for asset in assets]


def _stem(path: str) -> str:
    return paths.folded(PurePosixPath(path).stem)


def _among(namesakes: list[str], asset: Asset) -> list[str]:
    if asset.job_id:
        is_repaint = asset.kind == "image" and not asset.actions
        return [asset.source] if is_repaint and asset.source in namesakes else []
    if asset.facts.medium == "sound":
        sounds = [path for path in namesakes if _suffix(path) in SOUNDS]
        if asset.project.game_engine.previewable:
            return list({_without_format(path): path for path in sounds}.values())
        return sounds
    family = asset.facts.media_type.partition("/")[0]
    others = [path for path in namesakes if _suffix(path) not in SOUNDS]
    return [path for path in others if MEDIA_TYPES.get(_suffix(path), "image").startswith(family)]


def _suffix(path: str) -> str:
    return path.rpartition(".")[2].lower()


def _without_format(path: str) -> tuple[str, ...]:
    """The same for sfx/hit.ogg, sfx/hit.mp3 and sfx/m4a/hit.m4a."""
    return tuple(part for part in path.rpartition(".")[0].split("/") if part.lower() not in SOUNDS)


def _in_every_format(project: Project, tree: Tree, target: str) -> list[str]:
    """A browser game ships a sound in several formats, and plays the first that it can."""
    if not (project.game_engine.previewable and _suffix(target) in SOUNDS):
        return [target]
    sounds = (path for path in tree.files if _suffix(path) in SOUNDS and path != target)
    return [target, *(path for path in sounds if _without_format(path) == _without_format(target))]


def place(
    user: User,
    project_id: int,
    placements: Sequence[tuple[int, str]],
    *,
    keep_size: bool = True,
    fits: Mapping[int, str] | None = None,
    snapshot: Tree | None = None,
) -> Task:
    """Each is an asset's id and the file that it replaces, or "" to add it as a new file.

    A replaced file keeps its path and format, and with them its UID and import settings.
    `fits` says by asset whether a picture of another shape is to be given `crop` or `pad`.
    With a `snapshot` the change is for that folder.
    """
    project = project_for(user, project_id, Role.DEVELOPER)
    if not 0 < len(placements) <= MAX_FILES:
        raise BadInput(_("Choose 1 to %d assets.") % MAX_FILES)
    tree = paths.visible(snapshot or project.tree_at(project.head))
    assets = project.assets.in_bulk([number for number, _target in placements])
    files: dict[str, bytes] = {}
    copies, problems = [], []
    for number, target in placements:
        if (asset := assets.get(number)) is None:
            raise BadInput(_("The project has no asset %d.") % number)
        if not target.strip():
            sheet = free_path(tree, asset.path, asset.blob, files)
            files[sheet] = asset.read()
            for path, content in companions(asset, sheet).items():
                files[free_path(tree, path, project.store(content), files)] = content
            continue
        try:
            target = paths.clean_path(target.strip())
            fit = (fits or {}).get(number, "")
            for path in _in_every_format(project, tree, target):
                if path in files:
                    raise BadInput(_("Another asset already replaces it."))
                files[path] = _fitted(asset, tree.read(path), path, keep_size, fit)
                if files[path] != asset.read():
                    copies.append(copy_of(asset, path, files[path]))
        except BadInput as error:
            problems.append(f"{asset.name} → {target}: {error}")
    if problems:
        raise BadInput("\n".join(problems))
    title = ngettext("Put %d asset in the game", "Put %d assets in the game", len(placements))
    with transaction.atomic():
        Asset.objects.bulk_create(copies)
        return propose_change(user, project.id, title % len(placements), files, snapshot=snapshot)


def _fitted(asset: Asset, old: bytes, target: str, keep_size: bool, fit: str) -> bytes:
    content, facts = asset.read(), asset.facts
    suffix = PurePosixPath(target).suffix[1:]
    if facts.medium == "image" and suffix.lower() == "svg":
        return _in_place_of_svg(old, content, keep_size, fit)
    if keep_size and facts.medium == "image" and suffix.lower() in ("png", "jpg", "jpeg", "webp"):
        content = _at_size_of(old, content, fit, clear=suffix.lower() in ("png", "webp"))
        facts = judge(content)
    return converted(content, facts, suffix)


def _at_size_of(old: bytes, new: bytes, fit: str, clear: bool) -> bytes:
    """Scenes hold regions and offsets in pixels, which another size would break."""
    from core.media import images, sprites

    before, after = images.opened(old), images.opened(new)
    if before.size == after.size:
        return new
    after = _in_shape_of(before.size, after, fit, clear)
    crisp = sprites.is_pixel_art(after)
    return images.encoded(sprites.resized(after, before.size, pixel_art=crisp))


def _in_place_of_svg(old: bytes, new: bytes, keep_size: bool, fit: str) -> bytes:
    from core.media import images, svg

    picture = images.opened(new)
    size = svg.size_of(old) if keep_size else picture.size
    return svg.around(images.encoded(_in_shape_of(size, picture, fit, True)), size)


def _in_shape_of(size: tuple[float, float], picture: "Image", fit: str, clear: bool) -> "Image":
    """Padding is transparent if `clear`, and otherwise black."""
    from PIL import ImageOps

    wider_by = size[0] * picture.height / (size[1] * picture.width)
    if abs(wider_by - 1) <= 0.02:
        return picture
    if fit not in ("crop", "pad"):
        sizes = {"new": "{}×{}".format(*picture.size), "old": "{:g}×{:g}".format(*size)}
        raise BadInput(_("It is %(new)s, and cannot be scaled to %(old)s undistorted.") % sizes)
    if (wider_by > 1) == (fit == "pad"):
        shape = max(round(picture.width * wider_by), 1), picture.height
    else:
        shape = picture.width, max(round(picture.height / wider_by), 1)
    if fit == "crop":
        return ImageOps.fit(picture, shape)
    if max(shape) > LONGEST_PADDED_SIDE:
        raise BadInput(_("Its shape is too far from the old one's to be padded. Crop it."))
    return ImageOps.pad(picture, shape, color=(0, 0, 0, 0 if clear else 255))
