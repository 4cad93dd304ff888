"""A project's assets: importing them, and finding where they are used."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from django.db.models import QuerySet
from django.utils.text import slugify
from django.utils.translation import gettext as _

from core.media.facts import LARGEST_FILE, MEDIA_TYPES
from services import live
from services.accounts.models import User
from services.assets.models import Asset, Origin
from services.assets.records import Made, prepare
from services.errors import first_of
from services.projects.access import project_for, require_role, visible_projects
from services.projects.models import Project, Role
from workspace import paths
from workspace.errors import BadInput

MAX_FILES = 100
LARGEST_SEARCHED = 4 * 2**20
MAX_MENTIONS = 50


class Imported(NamedTuple):
    assets: list[Asset]
    refused: list[str]


class Use(NamedTuple):
    path: str
    mentions: list[str]
    """`file:line`."""


def assets_of(user: User, project_id: int) -> QuerySet[Asset]:
    return project_for(user, project_id).assets.filter(listed=True).order_by("-id")


def asset_for(user: User, asset_id: int, needed: Role = Role.VIEWER) -> Asset:
    assets = Asset.objects.filter(project__in=visible_projects(user))
    asset = first_of(assets.filter(id=asset_id), _("There is no such asset."))
    require_role(user, asset.project, needed)
    return asset


def import_files(user: User, project_id: int, files: Sequence[tuple[str, IO[bytes]]]) -> Imported:
    """Each file stands or falls alone. With none left standing, it raises."""
    project = project_for(user, project_id, Role.DEVELOPER)
    if not 0 < len(files) <= MAX_FILES:
        raise BadInput(_("Choose 1 to %d files.") % MAX_FILES)
    tree, result = project.tree_at(project.head), Imported([], [])
    for filename, file in files:
        made = Made(
            _plain_name(filename, project.game_engine.assets.ascii_names),
            file.read(LARGEST_FILE + 1),
        )
        try:
            asset = prepare(
                project, tree, made, author=user, origin=Origin.IMPORTED, source=filename[:255]
            )
        except BadInput as error:
            result.refused.append(f"{filename[:255]}: {error}")
            continue
        same = project.assets.filter(sha256=asset.sha256, path=asset.path, listed=True).first()
        if same is None:
            asset.save()
        result.assets.append(same or asset)
    if not result.assets:
        raise BadInput("\n".join(result.refused))
    live.announce(f"project.{project.id}")
    return result


def _plain_name(filename: str, ascii_only: bool) -> str:
    name = slugify(PurePosixPath(filename).stem.replace(" ", "_"), allow_unicode=True)
    if ascii_only:  # A letter with no ASCII form goes by its number, so that names stay apart.
        name = "".join(one if one.isascii() else slugify(one) or f"u{ord(one):x}" for one in name)
    name = name[:60] or "asset"
    try:
        return paths.clean_path(name)
    except BadInput:  # Such as aux, which Windows keeps for itself.
        return f"{name}_file"


def unlist(user: User, asset_id: int) -> Asset:
    asset = asset_for(user, asset_id, Role.DEVELOPER)
    asset.listed = False
    asset.save(update_fields=["listed"])
    return asset


def in_game(assets: Sequence[Asset]) -> set[int]:
    """The ids of those that the project's current revision holds."""
    if not assets:
        return set()
    project = assets[0].project
    held = {file.blob for file in project.tree_at(project.head).files.values()}
    copies = Asset.objects.filter(copy_of__in=assets).values_list("copy_of", "blob")
    pairs = [*((asset.id, asset.blob) for asset in assets), *copies]
    return {number for number, blob in pairs if number and blob in held}


def in_use(assets: Sequence[Asset]) -> set[int]:
    """The ids of those that the current revision holds, and that one of its files names."""
    if not assets:
        return set()
    copies = Asset.objects.filter(copy_of__in=assets).values_list("copy_of", "blob")
    pairs = [*((asset.id, asset.blob) for asset in assets), *copies]
    project = assets[0].project
    files = project.tree_at(project.head).files
    uses = _uses(project, {blob for _number, blob in pairs}, most_mentions=1)
    named = {files[use.path].blob for use in uses if use.mentions}
    return {number for number, blob in pairs if number and blob in named}


def uses_of(asset: Asset) -> list[Use]:
    """Where the current revision holds it, and the lines that name it. Nothing is run."""
    blobs = {asset.blob, *asset.copies.values_list("blob", flat=True)}
    return _uses(asset.project, blobs, MAX_MENTIONS)


def _uses(project: Project, blobs: set[str], most_mentions: int) -> list[Use]:
    engine, tree = project.game_engine, paths.visible(project.tree_at(project.head))
    uses = [Use(path, []) for path, file in tree.files.items() if file.blob in blobs]
    patterns = [_pattern(engine.assets.mentions(tree, use.path)) for use in uses]
    for path, file in tree.files.items() if uses else ():
        is_binary = path.rpartition(".")[2].lower() in MEDIA_TYPES
        if is_binary or engine.files.owner_of(path):
            continue
        if tree.git.odb.read_header(file.blob)[1] > LARGEST_SEARCHED:
            continue
        text = tree.blob(file.blob)
        for use, pattern in zip(uses, patterns, strict=True):
            if len(use.mentions) < most_mentions and (found := pattern.search(text)):
                line = text.count(b"\n", 0, found.start()) + 1
                use.mentions.append(f"{path}:{line}")
    return uses


def _pattern(mentions: list[str]) -> re.Pattern[bytes]:
    # The look behind comes after the literal, which lets the search skip ahead.
    each = (re.escape(text.encode()) for text in mentions)
    return re.compile(b"|".join(rb"%b(?<![\w-]%b)(?!\w)" % (one, one) for one in each))
