"""The first message of each role's conversation: all that it is told about the task."""

from collections.abc import Iterator

from core.config import ProjectConfig
from core.index.context import context_pack, named_files, whole_file
from core.index.queries import listed
from core.index.store import Index, index_of
from core.judge.reports import as_text
from core.knowledge import notes_for
from services.providers.transcript import Image
from services.tasks.chat import images
from services.tasks.models import Kind, Plan, Task
from services.tasks.review.demands import DESIGN_FILE, host_files
from services.tasks.review.footage import footage_of, picture_of
from services.tasks.review.scope import ATTACHMENT
from workers.agent.tools.base import both_ends
from workers.agent.tools.plan_proposal import deleted_by
from workspace import paths
from workspace.git import diff
from workspace.git.tree import Tree
from workspace.key_files import is_key_file

LOG_ENDS = 2000
LONGEST_DIFF = 60_000
PACK, PLANNED_PACK = 3000, 1200
"""Bytes of context. A plan already says where to look."""
SMALL, WHOLE_FILES = 5000, 12_000
"""Bytes of one file, and of all, that a role would have had to read first anyway."""
FEW_FILES = 4
SMALL_PROJECT = 60
"""Files. In a larger one, a plan's globs may cover much that it will not touch."""
MAX_STILLS = 8
MAX_EARLIER = 3
EARLIER_ENDS = 4000


def for_exploring(task: Task) -> str:
    return _sections(_request(task))


def for_implementer(task: Task) -> str:
    return _sections({**_request(task), **_plan(task)})


def context(task: Task) -> str:
    """The parts of the project that the task is most likely about."""
    plan, brief = task.approved_plan, task.brief
    topics = [*plan.files, plan.summary] if plan else []
    topics += [task.request, brief.text if brief else "", _earlier(task)]
    index = index_of(task.project.game_engine, task.working_tree)
    planned = list(plan.files) if plan else []
    if plan and len(index.files) <= SMALL_PROJECT:
        planned += [path for path in index.files if paths.matches(path, plan.files)]
    doomed = deleted_by(plan) if plan else []
    planned = [path for path in planned if not paths.matches(path, doomed)]
    verdicts = task.project.verifications.filter(data__isnull=False).order_by("-id")[:5]
    runtimes = (verification.data.get("runtime") for verification in verdicts)
    if plan:
        whole = _planned_files(index, planned, plan.files)
    else:
        # "This label" is in the scene that the editor's attachment names.
        about = task.attachments.values_list("text", flat=True) if task.kind == Kind.EDIT else ()
        named = named_files(index, "\n".join([task.request, *(text[:LOG_ENDS] for text in about)]))
        whole = _whole_files(index, named, WHOLE_FILES)
    start = list(whole.values())
    if unread := [path for path in planned if plan and path in index.files and path not in whole]:
        start.append(
            f"Not shown, so read before you edit: {listed(list(dict.fromkeys(unread)), 12)}"
        )
    if not (plan and whole):
        room = PLANNED_PACK if plan or whole else PACK
        start.append(context_pack(index, "\n".join(topics), room, shown=whole))
    return _sections(
        {"It runs in": next(filter(None, runtimes), ""), "Where to start": "\n\n".join(start)}
    )


def _planned_files(index: Index, planned: list[str], named: list[str]) -> dict[str, str]:
    """A plan of a few files will edit each, and reading one would cost a whole request."""
    if len(named) <= FEW_FILES and set(planned) <= set(named):
        return _whole_files(index, planned, WHOLE_FILES, 2 * WHOLE_FILES)
    return _whole_files(index, planned, SMALL)


def _whole_files(
    index: Index, files: list[str], largest: int, room: int = WHOLE_FILES
) -> dict[str, str]:
    shown = {}
    for path in dict.fromkeys(files):
        if index.engine.files.owner_of(path) or is_key_file(path):
            continue
        most = min(room, largest)
        if text := whole_file(index, path, most) or _whole_scene(index, path, most):
            shown[path] = text
            room -= len(text)
    return shown


def _whole_scene(index: Index, path: str, most_bytes: int) -> str:
    described = path in index.tree and index.engine.reader.describe(index.tree, path)
    fits = described and len(described) <= most_bytes
    return f"{path}, as read shows it\n{described}" if fits else ""


def for_reviewer(task: Task) -> str:
    candidate, plan = task.candidates.latest("number"), task.approved_plan
    assert candidate.verification and plan, "a review follows an approval and a verdict"
    before, after = map(paths.visible, candidate.trees)
    patch = _patch_to_review(task, plan, before, after)
    if len(patch) > LONGEST_DIFF:
        patch = patch[:LONGEST_DIFF] + "\n[cut: read the files for the rest]"
    hosts = [path for path in host_files(task, plan) if before.file(path) != after.file(path)]
    return _sections(
        {
            **_request(task),
            **_plan(task),
            "The implementer's summary": candidate.summary,
            "Verdict": as_text(candidate.verification.verdict, candidate.comparison),
            "Written or deleted by the host, not by the implementer": "\n".join(hosts),
            "Diff (small files are whole)": patch,
        }
    )


def _patch_to_review(task: Task, plan: Plan, before: Tree, after: Tree) -> str:
    """Less what the plan has shown already, new companions, and the text of deleted files."""
    owner_of, changes = task.project.game_engine.files.owner_of, after.changes_from(before)
    deleted = [one.path for one in changes if not one.new and not owner_of(one.path)]
    shown = {*plan.playtests, *deleted, *[DESIGN_FILE] * bool(plan.design)}
    whole, rest, room = {}, {}, WHOLE_FILES
    for one in changes:
        if not (one.old and one.new):
            if one.path not in shown and not owner_of(one.path):
                rest[one.path] = one.new
        elif not owner_of(one.path) and (size := after.size(one.new)) <= min(room, SMALL):
            whole[one.path], room = one.new, room - size
        else:
            rest[one.path] = one.new
    # A file that is added may stand where a deleted file's folder was.
    kept = before.with_files({one.path: None for one in changes if not one.new})
    return "".join(
        [
            *(f"Deleted: {path}\n" for path in deleted),
            diff.patch(kept, kept.with_files(whole), context=SMALL),
            diff.patch(kept, kept.with_files(rest)),
        ]
    )


def pictures_for_reviewer(task: Task) -> list[tuple[str, Image]]:
    """With captions. It prefers the candidate's, then named ones, then the last of each run."""
    candidate = task.candidates.latest("number")
    stills = [
        (
            (take.side == "before", name == "end", len(take.screenshots) - position),
            f"{filmed.file or filmed.name}, {take.side} the change: {name}",
            file,
        )
        for filmed in footage_of(candidate)
        for take in filmed.takes
        for position, (name, file) in enumerate(take.screenshots.items())
    ]
    best = sorted(stills, key=lambda still: still[0])[:MAX_STILLS]
    return [
        (caption, images.screenshot(picture_of(candidate, file)[0]))
        for _, caption, file in filter(best.__contains__, stills)
    ]


def _request(task: Task) -> dict[str, str]:
    brief = task.brief
    sections = {
        "Earlier tasks that this one follows": _earlier(task),
        f"Request ({task.kind})": task.request,
        "Acceptance goals": "\n".join(f"{n}. {goal}" for n, goal in enumerate(task.goals, 1)),
        "Confirmed brief": brief.text if brief and brief.approval_id else "",
        "The brief so far": brief.text if brief and not brief.approval_id else "",
    }
    for attachment in task.attachments.all():
        name = ATTACHMENT + attachment.name
        sections[name] = both_ends(attachment.text, LOG_ENDS, f'[read("{name}") shows the rest]')
    return sections | _diagnosis(task)


def _diagnosis(task: Task) -> dict[str, str]:
    """What the host makes of a pasted or attached log, which may be too long to be shown."""
    engine, tree = task.project.game_engine, paths.visible(task.base_tree)
    texts = [task.request, *(attachment.text for attachment in task.attachments.all())]
    causes = "\n".join(filter(None, (engine.guide.explain_log(tree, text) for text in texts)))
    records = [*ProjectConfig.of(tree).knowledge, *engine.guide.knowledge(tree)]
    return {
        "What the logs say": causes,
        "Known about this": "\n".join(notes_for(records, [causes] if causes else texts)),
    }


def _plan(task: Task) -> dict[str, str]:
    plan = task.approved_plan
    assert plan, "editing follows an approval"
    return {
        "Approved plan": plan.summary,
        "Design (saved as GDD.md)": plan.design,
        "Files that the plan allows": "\n".join(plan.files),
        **{f"Frozen playtest {path}": text for path, text in plan.playtests.items()},
    }


def _earlier(task: Task) -> str:
    """The tasks that this one follows, oldest first."""
    accounts: list[str] = []
    while task.follows and len(accounts) < MAX_EARLIER:
        task = task.follows
        lines = [f"## {task.title} ({task.kind}, {task.state})", *_exchanges(task)]
        if task.answer and task.kind != Kind.ASK:
            lines.append(f"Answer: {task.answer}")
        if task.reason:
            lines.append(f"It ended because: {task.reason}")
        if candidate := task.candidate:
            before, after = candidate.trees
            changed = ", ".join(change.path for change in after.changes_from(before))
            lines += [f"Its change: {candidate.summary}", f"In: {changed[:LOG_ENDS]}"]
        accounts.insert(0, both_ends("\n".join(lines), EARLIER_ENDS))
    return "\n\n".join(accounts)


def _exchanges(task: Task) -> Iterator[str]:
    events = task.events.filter(kind__in=["request", "message", "reply"])
    for kind, data in events.values_list("kind", "data"):
        if kind != "reply":
            yield f"Person: {data['text']}"
        elif data["role"] == "answerer" and not data["calls"]:
            yield f"Answer: {data['text']}"


def _sections(sections: dict[str, str]) -> str:
    return "\n\n".join(f"# {title}\n{text.strip()}" for title, text in sections.items() if text)
