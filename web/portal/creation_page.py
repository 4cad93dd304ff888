"""What the page of a task in a created game asks about it."""

from dataclasses import dataclass, field
from functools import cached_property

from django.urls import reverse
from django.utils.translation import gettext as _

from core.gate_terms import BEHAVIOURS, SPEED, Terms, animation_demand
from core.judge.gate.assets import wanted_by
from core.judge.gate.report import Report
from services.assets.models import Asset
from services.assets.records import recorded_in
from services.assets.routes import routes_set
from services.create import preflight
from services.tasks.models import Kind, Task
from services.tasks.review import demands
from services.tasks.review.footage import footage_of
from services.tasks.setup import Setup, is_played
from workspace import paths

MAX_FILES = 400
MAX_PICTURES = 4


@dataclass
class Folder:
    folders: dict[str, "Folder"] = field(default_factory=dict)
    files: list[tuple[str, str, str]] = field(default_factory=list)
    """Name, path, and `added`, `modified` or nothing."""

    @property
    def children(self) -> list[tuple[str, "Folder"]]:
        return list(self.folders.items())


@dataclass
class CreationPage:
    task: Task

    @property
    def is_new_game(self) -> bool:
        return self.task.kind == Kind.CREATE and is_played(self.task.project.game_engine)

    @cached_property
    def setup(self) -> Setup:
        return Setup.of(self.task)

    @property
    def held_by_preflight(self) -> bool:
        return bool(self.setup.preflight) and preflight.is_due(self.task)

    @property
    def can_paint(self) -> bool:
        return "image" in routes_set()

    @cached_property
    def pictures(self) -> list[tuple[str, str]]:
        """Captions and addresses: of the candidate, else of the agent's own latest play."""
        task, candidate = self.task, self.task.candidate
        found = [
            (caption, reverse("task_footage", args=[task.id, candidate.number, name]))
            for filmed in (footage_of(candidate) if candidate else [])
            for take in filmed.takes
            for caption, name in [(filmed.name, take.clip), *take.screenshots.items()]
            if candidate and name and take.side == "after"
        ]
        if not found:
            results = task.events.filter(
                kind="tool_result", data__name__in=("game", "play")
            ).order_by("-number")
            played = (data.get("pictures") for data in results.values_list("data", flat=True)[:20])
            latest: list[int] = next(filter(None, played), [])
            found = [("", reverse("task_picture", args=[task.id, number])) for number in latest]
        return found[:MAX_PICTURES]

    @cached_property
    def report(self) -> Report | None:
        return Report.model_validate(self.task.gate) if self.task.gate else None

    @cached_property
    def demanded(self) -> list[tuple[str, str]]:
        """What the brief, and the plan if it sets terms, ask of the gate. Each with a playtest."""
        if not demands.is_gated(self.task):
            return []
        asked, plan = demands.demands_of(self.task), self.task.plan
        terms = Terms.model_validate(plan.gate) if plan and plan.gate else asked.terms
        named = [name for name in BEHAVIOURS if name in asked.behaviours or name in terms.shows]
        lines = [(BEHAVIOURS[name], terms.shows.get(name, "")) for name in named]
        lines += [(wanted.demand, "") for wanted in wanted_by(terms)]
        if plan:
            is_still = terms.animation == "none"
            demand = _("No animation is needed") if is_still else animation_demand(terms.animation)
            lines.append((demand, ""))
        return [*lines, (SPEED, "")]

    @cached_property
    def assets(self) -> list[Asset]:
        held = recorded_in(self.task.project, self.task.working_tree)
        return list({asset.id: asset for asset in held.values()}.values())

    @cached_property
    def files(self) -> Folder:
        tree, base, top = paths.visible(self.task.working_tree), self.task.base_tree, Folder()
        owner_of = self.task.project.game_engine.files.owner_of
        for path in sorted(path for path in tree.files if not owner_of(path))[:MAX_FILES]:
            *names, name = path.split("/")
            folder = top
            for step in names:
                folder = folder.folders.setdefault(step, Folder())
            old = base.file(path)
            status = (
                "" if old == self.task.working_tree.file(path) else "modified" if old else "added"
            )
            folder.files.append((name, path, status))
        return top
