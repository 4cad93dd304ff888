"""What people add to a role's prompt: AGENTS.md, skills and private instructions.

Files come from the task's base, so a change cannot instruct its own reviewer. All of it is only
text: tools and permissions are decided elsewhere.
"""

import re
from collections.abc import Iterator

from services.skills import instructions, library
from services.tasks.models import Task
from workspace import paths
from workspace.errors import BadInput

SKILL = "skill:"
AGENTS = "AGENTS.md"
LONGEST_AGENTS = 32_000
MAX_NESTED = 20
MENTION = re.compile(r"(?<![\w$])\$([a-z0-9]+(?:-[a-z0-9]+)*)(?!\w)", re.ASCII)
LISTING = 'Skills: when one fits, or a person writes $NAME, read("skill:NAME") and follow it.'


def sections(role: str, task: Task) -> Iterator[tuple[str, str]]:
    """Each text, with what the timeline calls it. The list of skills goes unmentioned."""
    tree = paths.visible(task.base_tree)
    if AGENTS in tree and (text := tree.text(AGENTS).replace("\r\n", "\n").strip()):
        rest = f'\n[read("{AGENTS}") shows the rest]' * (len(text) > LONGEST_AGENTS)
        yield AGENTS, f"# The team's instructions, from {AGENTS}\n{text[:LONGEST_AGENTS]}{rest}"
    if nested := [path for path in tree.files if path.endswith(f"/{AGENTS}")][:MAX_NESTED]:
        yield "", f"Before you work in its folder, read and follow: {', '.join(nested)}"
    skills = _switched_on(task)
    for name in dict.fromkeys(MENTION.findall(task.request)):
        if entry := skills.pop(name, None):
            yield f"the skill {name}", f"# The skill {name}, which is asked for\n{_loaded(entry)}"
    if skills:
        lines = (f"- {name}: {entry.skill.description}" for name, entry in skills.items())
        yield "", "\n".join([LISTING, *lines])
    if private := instructions.for_role(task.author_id, role):
        yield "the author's private instructions", f"# From the person who asks\n{private}"


def read_skill(task: Task, address: str) -> str:
    """`address` is `skill:NAME`, or `skill:NAME/PATH` for one of its files."""
    name, _, path = address.removeprefix(SKILL).strip().partition("/")
    skills = _switched_on(task)
    if name not in skills:
        raise BadInput(f"There is no skill {name}. There are: {', '.join(skills) or 'none'}.")
    if path in ("", "SKILL.md"):
        return _loaded(skills[name])
    files = skills[name].files()
    if (path := path.removeprefix("./")) not in files:
        raise BadInput(f"The skill has no file {path}. It has: {', '.join(files) or 'none'}.")
    return files[path]


def _switched_on(task: Task) -> dict[str, library.Entry]:
    entries = library.available(task.author, task.project, task.base_tree)
    return {entry.skill.name: entry for entry in entries if entry.enabled}


def _loaded(entry: library.Entry) -> str:
    files = ", ".join(f"{SKILL}{entry.skill.name}/{path}" for path in entry.files())
    return entry.skill.body + f"\n\nIts files, which can be read but not run: {files}" * bool(files)
