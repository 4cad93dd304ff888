"""Recording an asset, and finding recorded assets in a game."""

import hashlib
import itertools
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from core.media.facts import MEDIA_TYPES, Facts, judge, thumbnail
from services.assets.models import Asset, Kind
from services.projects.models import Project
from workspace import paths
from workspace.git.tree import Tree


@dataclass
class Made:
    """A file that is ready to be recorded."""

    name: str
    content: bytes = field(repr=False)
    notes: list[str] = field(default_factory=list)
    review: dict[str, Any] | None = None
    preview: bytes = field(default=b"", repr=False)
    """A PNG to show in place of the usual thumbnail."""


def prepare(project: Project, tree: Tree, made: Made, kind: str = "", **record: Any) -> Asset:
    """Judges the file and puts it in a form that the engine plays. Slow, so it takes no lock."""
    engine, content = project.game_engine, made.content
    facts, notes = judge(content), list(made.notes)
    if facts.format not in engine.assets.formats[facts.medium]:
        content = _converted(content, facts, engine.assets.formats[facts.medium][0], kind)
        notes.append(f"Converted from {facts.format.upper()}, which {engine.title} cannot load.")
        facts = judge(content)
    return Asset(
        project=project,
        path=f"{engine.assets.folder(tree, facts.medium)}/{made.name}.{facts.format}",
        sha256=hashlib.sha256(content).hexdigest(),
        blob=project.store(content),
        thumbnail=project.store(made.preview or thumbnail(content, facts)),
        kind=kind or facts.medium,
        facts_data=facts.model_dump(exclude_defaults=True),
        notes=notes,
        review=made.review,
        **record,
    )


def _converted(content: bytes, facts: Facts, suffix: str, kind: str) -> bytes:
    from core.media import images, sounds

    if facts.medium == "image":
        return images.encoded(images.opened(content), suffix)
    # Only a mono sound has a place in the world.
    return sounds.converted(content, suffix, mono=kind in (Kind.EFFECT, Kind.SPEECH))


def copy_of(asset: Asset, path: str, content: bytes) -> Asset:
    """The record of an asset that the host has scaled or converted, to take a file's place."""
    copy = Asset.objects.get(id=asset.id)
    copy.pk, copy.copy_of, copy.job, copy.listed, copy.path = None, asset, None, False, path
    copy.sha256 = hashlib.sha256(content).hexdigest()
    copy.blob = asset.project.store(content)
    # A format that is only written, such as SVG or M4A, keeps the facts of what it was made from.
    if path.lower().rpartition(".")[2] in (*MEDIA_TYPES, "jpeg"):
        copy.facts_data = judge(content).model_dump(exclude_defaults=True)
    return copy


def companions(asset: Asset, path: str) -> dict[str, bytes]:
    """The files, by path, through which the engine plays an animation whose sheet is at `path`."""
    if not asset.actions:
        return {}
    side = (asset.facts.height or 0) // len(asset.actions)
    return asset.project.game_engine.assets.animation_files(path, side, asset.actions)


def free_path(tree: Tree, path: str, blob: str, taken: Collection[str] = ()) -> str:
    """`path`, or the next of name_2, name_3... where no other file would be overwritten."""
    stem, _, suffix = path.rpartition(".")
    numbered = (f"{stem}_{number}.{suffix}" for number in itertools.count(2))

    def is_free(place: str) -> bool:
        if file := tree.file(place):
            return file.blob == blob
        return not (place in taken or paths.case_clash(tree, place) or tree.subtree(place).files)

    if clash := paths.case_clash(tree, path.rpartition("/")[0]):
        # The project spells a folder on the way otherwise, such as Assets.
        return free_path(tree, clash + path[len(clash) :], blob, taken)
    return next(filter(is_free, itertools.chain([path], numbered)))


def recorded_in(project: Project, tree: Tree) -> dict[str, Asset]:
    """The files of `tree` whose SHA-256 is in the record, by their path there.

    A file that was swapped or edited is not among them. The first record of some content counts,
    so importing a file again does not change where it came from.
    """
    by_blob = {asset.blob: asset for asset in project.assets.order_by("-id")}
    return {
        path: asset
        for path, file in tree.files.items()
        if (asset := by_blob.get(file.blob))
        and hashlib.sha256(tree.blob(file.blob)).hexdigest() == asset.sha256
    }
