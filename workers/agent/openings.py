"""The first message of each role's conversation: all that it is told about the task."""

from sandbox import paths
from sandbox.git import diff
from sandbox.reports import as_text
from services.providers.transcript import Image
from services.tasks.footage import picture_of, reels_of
from services.tasks.models import Candidate, Task
from services.tasks.scope import ATTACHMENT
from workers.agent.tools.reading import listing

LOG_ENDS = 2000
LONGEST_DIFF = 60_000


def for_exploring(task: Task) -> str:
    return _sections({**_request(task), "Files": _files(task)})


def for_implementer(task: Task) -> str:
    return _sections({**_request(task), **_plan(task), "Files": _files(task)})


def for_reviewer(task: Task) -> str:
    candidate = task.candidates.latest("number")
    assert candidate.verification, "a review follows a verdict"
    patch = diff.patch(*map(paths.visible, candidate.trees))
    if len(patch) > LONGEST_DIFF:
        patch = patch[:LONGEST_DIFF] + "\n[cut: read the files for the rest]"
    verdict = as_text(candidate.verification.verdict, candidate.comparison)
    return _sections(
        {
            **_request(task),
            **_plan(task),
            "The implementer's summary": candidate.summary,
            "Verdict": verdict,
            "Diff": patch,
            "Screenshots, in order": "\n".join(_stills(candidate)),
        }
    )


def pictures_for_reviewer(task: Task) -> list[Image]:
    candidate = task.candidates.latest("number")
    pictures = (picture_of(candidate, name) for name in _stills(candidate).values())
    return [Image(data=data, media_type=media_type) for data, media_type in pictures]


def _stills(candidate: Candidate) -> dict[str, str]:
    """The last two screenshots of each run, by caption."""
    return {
        f"{reel.name}, {take.side} the change: {name}": file
        for reel in reels_of(candidate)
        for take in reel.takes
        for name, file in list(take.screenshots.items())[-2:]
    }


def _request(task: Task) -> dict[str, str]:
    brief = task.brief
    sections = {
        f"Request ({task.kind})": task.request,
        "Acceptance goals": "\n".join(f"{n}. {goal}" for n, goal in enumerate(task.goals, 1)),
        "Confirmed brief": brief.text if brief and brief.approval_id else "",
    }
    for attachment in task.attachments.all():
        name, text = ATTACHMENT + attachment.name, attachment.text
        if len(text) > 2 * LOG_ENDS:
            text = f'{text[:LOG_ENDS]}\n[read("{name}") shows the rest]\n{text[-LOG_ENDS:]}'
        sections[name] = text
    return sections


def _plan(task: Task) -> dict[str, str]:
    plan = task.approved_plan
    assert plan, "editing follows an approval"
    return {
        "Approved plan": plan.summary,
        "Files that the plan allows": "\n".join(plan.files),
        **{f"Frozen playtest {path}": text for path, text in plan.playtests.items()},
    }


def _files(task: Task) -> str:
    owner_of = task.project.game_engine.owner_of
    return listing(path for path in paths.visible(task.working_tree).files if not owner_of(path))


def _sections(sections: dict[str, str]) -> str:
    return "\n\n".join(f"# {title}\n{text.strip()}" for title, text in sections.items() if text)
