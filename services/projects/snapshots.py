"""A person's folder, sent as a list of files and then only the content that is new here."""

import re
from collections.abc import Mapping
from typing import IO, NamedTuple

import pygit2
from django.utils.translation import gettext as _
from pygit2.enums import ObjectType

from core.config import CONFIG_FILE, ProjectConfig
from services.accounts.models import User
from services.projects.access import project_for
from services.projects.models import Project, Role
from workspace import paths
from workspace.errors import BadInput
from workspace.git.objects import MAX_FILES, WrongSize, check_size, store_blob, touch
from workspace.git.tree import File, Tree

REFS = "refs/playproof/snapshots/"
OBJECT_ID = re.compile(r"[0-9a-f]{40}")
SIZE_LINE = re.compile(rb"[0-9]{1,19}\r?\n")


class Withheld(BadInput):
    """Names the files, so that a client which does not know the rules can list the rest."""

    def __init__(self, withheld: list[str]) -> None:
        message = _("Secret and hidden files stay on your machine. Leave these out: %s")
        super().__init__(message % (", ".join(withheld[:10]) + ", …" * (len(withheld) > 10)))
        self.paths = withheld


class Outcome(NamedTuple):
    missing: list[str]
    snapshot: str | None


def take_snapshot(user: User, project_id: int, files: Mapping[str, File]) -> Outcome:
    """Nothing is kept between calls but blobs, so an upload that was cut short just goes on."""
    project = project_for(user, project_id, Role.DEVELOPER)
    empty, files = Tree.empty(project.repository.git), _cleaned(files)
    sizes = {file.blob: _size(empty.git, file.blob) for file in files.values()}
    config = files.get(CONFIG_FILE)
    if config and sizes[config.blob] is None:
        # It says what is hidden, so nothing else is asked for until it has been read.
        return Outcome([config.blob], None)
    _refuse_withheld(files, ProjectConfig.of(empty.with_files({CONFIG_FILE: config})))
    if missing := [blob for blob, size in sizes.items() if size is None]:
        return Outcome(missing, None)
    check_size(((path, sizes[file.blob] or 0) for path, file in files.items()), _("The folder"))
    tree = empty.with_files(files)
    ProjectConfig.of(tree)  # Refuses settings under a name that would not be read.
    # What only an expired snapshot held may be about to go.
    changes = tree.changes_from(project.tree_at(project.head))
    news = {change.new.blob for change in changes if change.new}
    if gone := [blob for blob in news if not (touch(empty.git, blob) or blob in empty.git)]:
        return Outcome(gone, None)
    commit_snapshot(project, tree, user)
    return Outcome([], tree.id)


def store_blobs(user: User, project_id: int, stream: IO[bytes]) -> list[str]:
    """Each blob is its size in decimal, a line feed, and its bytes. Gives their ids, in order."""
    git = project_for(user, project_id, Role.DEVELOPER).repository.git
    stored: list[str] = []
    while line := stream.readline(32):
        number = len(stored) + 1
        if not SIZE_LINE.fullmatch(line):
            raise BadInput(_("Blob %d does not start with its size.") % number)
        if number > MAX_FILES:
            raise BadInput(_("One request can carry at most %d blobs.") % MAX_FILES)
        check_size([(_("Blob %d") % number, int(line))], _("The request"))
        try:
            stored.append(store_blob(git, stream, int(line)))
        except WrongSize:
            raise BadInput(_("Blob %d is shorter than its size.") % number) from None
    return stored


def snapshot_for(user: User, project_id: int, snapshot_id: str) -> Tree:
    """Only what was taken as a snapshot: the repository holds other trees, with secret files."""
    repository = project_for(user, project_id, Role.DEVELOPER).repository
    if not (OBJECT_ID.fullmatch(snapshot_id) and REFS + snapshot_id in repository.git.references):
        raise BadInput(_("This project has no such snapshot. Send the folder's files first."))
    return repository.tree(snapshot_id)


def commit_snapshot(project: Project, snapshot: Tree, user: User) -> str:
    """Keeps a folder's files on a private ref. That does not move the project's head."""
    commit = project.repository.commit(
        snapshot, parent=None, root=project.root, message="Snapshot", author=user.username
    )
    project.flush(commit, known=project.head)
    project.repository.set_ref(REFS + snapshot.id, commit)
    return commit


def expire(project: Project, before: float) -> None:
    """Those last sent before that time. A task keeps its own for as long as it exists."""
    project.repository.drop_refs(REFS, before)


def _cleaned(files: Mapping[str, File]) -> dict[str, File]:
    if not 0 < len(files) <= MAX_FILES:
        raise BadInput(_("A snapshot has 1 to %d files.") % MAX_FILES)
    cleaned: dict[str, File] = {}
    for given, file in files.items():
        path = paths.clean_path(given)
        if path in cleaned:
            raise BadInput(_("%s is listed twice.") % path)
        if not OBJECT_ID.fullmatch(file.blob) or not file.blob.strip("0"):
            raise BadInput(_("The blob of %s is not an id of 40 lower-case hex digits.") % path)
        cleaned[path] = file
    paths.refuse_case_clashes(cleaned)
    return cleaned


def _refuse_withheld(files: Mapping[str, File], config: ProjectConfig) -> None:
    hidden = config.hidden_patterns
    withheld = [path for path in files if paths.is_secret(path) or hidden.covers(path)]
    if withheld := [path for path in withheld if path != CONFIG_FILE]:
        raise Withheld(withheld)


def _size(git: pygit2.Repository, blob_id: str) -> int | None:
    try:
        kind, size = git.odb.read_header(pygit2.Oid(hex=blob_id))
    except KeyError:
        return None
    if kind != ObjectType.BLOB:
        raise BadInput(_("%s is not the id of a file's content.") % blob_id)
    return size
