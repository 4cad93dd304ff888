"""What a plan may name, and what the implementer may write under it."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from core.config import CONFIG_FILE
from core.play.playtest import FOLDER
from services.tasks.lifecycle import move
from services.tasks.models import Attachment, Kind, Plan, Task
from services.tasks.review.demands import host_files
from services.tasks.states import State
from workspace import paths
from workspace.errors import BadInput
from workspace.git.tree import File, Tree
from workspace.messages import say
from workspace.patterns import Patterns

MAX_FILES = 500
ATTACHMENT = "attachment:"
_ACTS_OUTSIDE = Patterns(
    [
        *(".*/", ".*.yml", ".*.yaml", ".*.json", "*-pipelines*.yml", "appveyor.yml"),
        *("Jenkinsfile*", "Dockerfile*", "Makefile", "justfile", "lefthook.yml", "gradlew"),
        *("*.sh", "*.bat", "*.cmd", "*.ps1", "vite.config.*", "webpack.config.*"),
        *("rollup.config.*", "AGENTS.md", "CLAUDE.md"),
    ],
    any_case=True,
)
"""What CI, a git hook, an editor, a developer's build or a later agent obeys, with no sandbox."""


class OutOfScope(BadInput):
    """A write that ends the task."""


def is_tooling(task: Task, path: str) -> bool:
    """No verdict speaks for what such a file does, so only a person lets it change."""
    files = task.project.game_engine.files
    steers_fetch = files.is_dependency_file(path) or files.is_dependency_file(paths.folded(path))
    return steers_fetch or _ACTS_OUTSIDE.covers(path)


def changes_editor_code(task: Task) -> bool:
    """Such code is tooling too. It is known by its content, so a plan cannot rule it out."""
    before, after = task.base_tree, task.working_tree
    runs = task.project.game_engine.files.runs_in_editor
    return any(runs(before, after, change.path) for change in after.changes_from(before))


def clean_scope(
    task: Task, files: Sequence[str], playtests: Mapping[str, str]
) -> tuple[list[str], dict[str, str]]:
    """Refuses a plan that could not be carried out, so that nobody is asked to approve it."""
    if not 0 < len(files) + len(playtests) <= MAX_FILES:
        raise BadInput(f"A plan names 1 to {MAX_FILES} files or globs.")
    clean_files = list(dict.fromkeys(map(_clean_glob, files)))
    clean_playtests = {paths.clean_path(path): text for path, text in playtests.items()}
    base = task.base_tree
    for path in [*clean_files, *clean_playtests]:
        if paths.is_protected(base, path):
            raise BadInput(f"{path} is protected: no plan may change it.")
    for path in clean_playtests:
        if not task.project.game_engine.files.is_test(path):
            raise BadInput(f"{path} is not where this engine's playtests are kept.")
        if is_tooling(task, path):  # A plan's playtests are run before anyone has seen them.
            raise BadInput(f"{path} is no playtest. List it among the plan's files.")
        paths.check_room_for(base, path)
    return clean_files, clean_playtests


def writable_path(task: Task, path: str) -> str:
    """Raises OutOfScope, or plain BadInput where the plan itself seemed to allow the write."""
    plan = task.approved_plan
    if task.state != State.EDITING or not (plan or task.kind == Kind.EDIT):
        raise OutOfScope("No plan has been approved.")
    try:
        path = paths.clean_path(path)
    except BadInput as error:
        raise OutOfScope(str(error)) from None
    if plan is None:
        return _writable_without_plan(task, path)
    if refusal := _refusal(task, plan, path):
        protected_since = path in plan.files and paths.is_protected(task.base_tree, path)
        raise (BadInput if protected_since else OutOfScope)(refusal)
    if is_tooling(task, path) and path not in plan.files:
        raise BadInput(
            f"A glob does not cover a dependency, build or CI file. Name {path} in amend_plan."
        )
    return path


def fit_to_plan(task: Task, plan: Plan) -> Tree:
    """The working tree with the plan's own files, less any edit that it no longer covers."""
    tree, owner_of = task.working_tree, task.project.game_engine.files.owner_of
    undone: dict[str, File | None] = {
        change.path: change.old
        for change in tree.changes_from(task.base_tree)
        if _refusal(task, plan, change.path)
        and _refusal(task, plan, owner_of(change.path) or change.path)
    }
    return tree.with_files(undone).with_files(
        {**host_files(task, plan), **playtest_files(task, plan.playtests)}
    )


def restore_protected(task: Task) -> list[str]:
    """Undoes what no check of a single write sees: a file that was protected after it was
    edited, or one that went with its folder. Returns the paths."""
    base, tree, owner_of = (
        task.base_tree,
        task.working_tree,
        task.project.game_engine.files.owner_of,
    )
    originals = {
        change.path: change.old
        for change in tree.changes_from(base)
        if change.path != CONFIG_FILE  # The host writes the gate's terms there.
        and paths.is_protected(base, owner_of(change.path) or change.path)
    }
    folders = {str(folder) for path in originals for folder in PurePosixPath(path).parents}
    in_the_way = dict.fromkeys(folder for folder in folders if folder in tree)
    task.tree = tree.with_files(in_the_way).with_files(originals).id
    return list(originals)


def playtest_files(task: Task, playtests: Mapping[str, str]) -> dict[str, bytes]:
    return {path: attached_file(task, text) or text.encode() for path, text in playtests.items()}


def attached_playtests(task: Task) -> dict[str, str]:
    """Those attached under their path in the project, as a bug's replay is. Plans include them."""
    attached = task.attachments.values_list("name", "text")
    return {name: text for name, text in attached if name.lower().startswith(FOLDER)}


def attached_file(task: Task, reference: str) -> bytes | None:
    """The bytes that `attachment:NAME` stands for. None for any other text."""
    if not reference.startswith(ATTACHMENT):
        return None
    return task.base_tree.blob(attachment_for(task, reference).blob)


def attachment_for(task: Task, reference: str) -> Attachment:
    name = reference.removeprefix(ATTACHMENT).strip()
    if attachment := task.attachments.filter(name=name).first():
        return attachment
    raise BadInput(f"The request has no attachment named {name}.")


def reject(task: Task, reason: str) -> None:
    task.tree = task.base_tree.id
    task.candidates.all().delete()
    message = say("write-refused", "The agent tried a write that is not allowed.") + " "
    move(task, State.REJECTED, message + reason)


def _writable_without_plan(task: Task, path: str) -> str:
    """Nobody has approved anything, so an edit keeps to the game itself."""
    if paths.is_protected(task.base_tree, path):
        raise OutOfScope(say("path-protected", "{path} is protected.", path=path))
    if task.project.game_engine.files.is_test(path) or is_tooling(task, path):
        raise BadInput(
            f"An edit cannot change {path}, which is a test, or a dependency, build or CI file. "
            "If it has to change, say so with change_nothing."
        )
    return path


def _refusal(task: Task, plan: Plan, path: str) -> str | None:
    base = task.base_tree
    if paths.is_protected(base, path):
        return say("path-protected", "{path} is protected.", path=path)
    if path in plan.playtests:
        return say(
            "playtest-frozen", "{path} is one of the plan's playtests, which are frozen.", path=path
        )
    if path in base and task.project.game_engine.files.is_test(path) and path not in plan.files:
        return say(
            "test-frozen",
            "{path} is an existing test. It is frozen unless the plan names that very file.",
            path=path,
        )
    if not paths.matches(path, plan.files):
        return say("path-not-planned", "{path} is not among the plan's files.", path=path)
    return None


def _clean_glob(glob: str) -> str:
    glob = glob.strip()
    glob += "**" if glob.endswith("/") else ""
    # No file name may hold a wildcard, so they stand aside while the rest is checked.
    hidden = paths.clean_path(glob.replace("*", "\ue000").replace("?", "\ue001"))
    return hidden.replace("\ue000", "*").replace("\ue001", "?")
