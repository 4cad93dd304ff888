"""Putting assets into the game, beside its files or in their place, as one candidate."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from core.media.facts import MEDIA_TYPES, converted, judge
from services.accounts.models import User
from services.assets.models import Asset
from services.assets.records import copy_of, free_path
from services.projects.access import project_for
from services.projects.models import Role
from services.tasks.changes import propose_change
from services.tasks.models import Task
from services.tasks.review.scope import MAX_FILES
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import Tree


def replaceable(tree: Tree) -> list[str]:
    suffixes = tuple(f".{suffix}" for suffix in (*MEDIA_TYPES, "jpeg", "svg"))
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
        return [asset.source] if asset.kind == "image" and asset.source in namesakes else []
    family = asset.facts.media_type.partition("/")[0]
    return [
        path
        for path in namesakes
        if MEDIA_TYPES.get(path.rpartition(".")[2].lower(), "image").startswith(family)
    ]


def place(
    user: User, project_id: int, placements: Sequence[tuple[int, str]], *, keep_size: bool = True
) -> Task:
    """Each is an asset's id and the file that it replaces, or "" to add it as a new file.

    A replaced file keeps its path and format, and with them its UID and import settings.
    """
    project = project_for(user, project_id, Role.DEVELOPER)
    if not 0 < len(placements) <= MAX_FILES:
        raise BadInput(_("Choose 1 to %d assets.") % MAX_FILES)
    tree = paths.visible(project.tree_at(project.head))
    assets = project.assets.in_bulk([number for number, _target in placements])
    files: dict[str, bytes] = {}
    copies, problems = [], []
    for number, target in placements:
        if (asset := assets.get(number)) is None:
            raise BadInput(_("The project has no asset %d.") % number)
        if not target.strip():
            files[free_path(tree, asset.path, asset.blob, files)] = asset.read()
            continue
        try:
            target = paths.clean_path(target.strip())
            if target in files:
                raise BadInput(_("Another asset already replaces it."))
            files[target] = content = _fitted(asset, tree.read(target), target, keep_size)
        except BadInput as error:
            problems.append(f"{asset.name} → {target}: {error}")
            continue
        if content != asset.read():
            copies.append(copy_of(asset, target, content))
    if problems:
        raise BadInput("\n".join(problems))
    title = ngettext("Put %d asset in the game", "Put %d assets in the game", len(files))
    with transaction.atomic():
        Asset.objects.bulk_create(copies)
        return propose_change(user, project.id, title % len(files), files)


def _fitted(asset: Asset, old: bytes, target: str, keep_size: bool) -> bytes:
    content, facts = asset.read(), asset.facts
    suffix = PurePosixPath(target).suffix[1:]
    if facts.medium == "image" and suffix.lower() == "svg":
        return _in_place_of_svg(old, content, keep_size)
    if keep_size and facts.medium == "image" and suffix.lower() in ("png", "jpg", "jpeg", "webp"):
        content = _at_size_of(old, content)
        facts = judge(content)
    return converted(content, facts, suffix)


def _at_size_of(old: bytes, new: bytes) -> bytes:
    """Scenes hold regions and offsets in pixels, which another size would break."""
    from core.media import images, sprites

    before, after = images.opened(old), images.opened(new)
    if before.size == after.size:
        return new
    _require_same_shape(before.size, after.size)
    crisp = sprites.is_pixel_art(after)
    return images.encoded(sprites.resized(after, before.size, pixel_art=crisp))


def _in_place_of_svg(old: bytes, new: bytes, keep_size: bool) -> bytes:
    from core.media import images, svg

    picture = images.opened(new)
    size = svg.size_of(old) if keep_size else picture.size
    _require_same_shape(size, picture.size)
    return svg.around(images.encoded(picture), size)


def _require_same_shape(old: tuple[float, float], new: tuple[int, int]) -> None:
    if abs(old[0] * new[1] / (old[1] * new[0]) - 1) > 0.02:
        sizes = {"new": "{}×{}".format(*new), "old": "{:g}×{:g}".format(*old)}
        raise BadInput(_("It is %(new)s, and cannot be scaled to %(old)s undistorted.") % sizes)
