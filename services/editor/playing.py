"""What an editor needs to play a game exactly as the sandbox does, and the sandbox's own result."""

from typing import Any

from django.utils.translation import gettext as _

from core.config import ProjectConfig
from core.engines.godot.play.scripts import Scripts
from core.play.explore.confirmation import AFTERMATH
from core.play.playtest import Playtest, described, load, parse
from core.play.steps import HOST_STEPS, RuleOut, Step
from services.accounts.models import User
from services.editor.addon import with_own_hooks
from services.errors import first_of
from services.previews.recordings import Trial, trial_on
from services.projects.access import project_for
from services.projects.models import Project, Role
from services.projects.snapshots import snapshot_for
from workspace import paths
from workspace.git.tree import Tree


def prepared(user: User, project_id: int, **wanted: Any) -> dict[str, Any] | None:
    """None while the sandbox is finding out which inputs an `until` or a `reach` comes to."""
    project, tree, playtest = _find(user, project_id, **wanted)
    shown, ending = _without_experiments(playtest)
    if any(isinstance(step, HOST_STEPS) for step in shown.steps):
        if (trial := trial_on(project, tree, shown)) is None:
            return None
        ending = _why(shown, trial) or ending
        shown = shown.with_steps(Playtest(name=shown.name, steps=trial.route).steps)
    scripts, config = Scripts(paths.runnable(tree)), ProjectConfig.of(tree)
    playtest.stored_files(tree)  # Refuses one that is not there.
    return {
        "scene": playtest.scene,
        "seed": playtest.seed,
        "seeds_itself": scripts.seeds_itself,
        "locale": playtest.locale or "",
        "fps": config.fps,
        "always": [*config.always, *playtest.always],
        "files": {place: paths.clean_path(file) for place, file in playtest.files.items()},
        "scripts": {path: with_own_hooks(text) for path, text in scripts.steadied().items()},
        "steps": shown.plain_steps(),
        "lines": list(map(described, shown.steps)),
        "numbers": [shown.place_of(at).number for at in range(len(shown.steps))],
        "ending": ending,
    }


def outcome(user: User, project_id: int, **wanted: Any) -> dict[str, Any] | None:
    """None until a worker has played it."""
    project, tree, playtest = _find(user, project_id, **wanted)
    trial = trial_on(project, tree, playtest)
    return {"problem": _why(playtest, trial)} if trial else None


def _find(
    user: User, project_id: int, snapshot: str, task: int | None, path: str, text: str
) -> tuple[Project, Tree, Playtest]:
    project = project_for(user, project_id, Role.DEVELOPER)
    if task is None:
        tree = snapshot_for(user, project_id, snapshot)
    else:
        found = first_of(project.tasks.filter(id=task), _("There is no such task."))
        tree = paths.visible(found.working_tree)
    if path:
        return project, tree, load(tree, paths.clean_path(path))
    playtest = parse(text, _("The replay"), tree) if text else Playtest(name="Start", steps=())
    return project, tree, playtest


def _without_experiments(playtest: Playtest) -> tuple[Playtest, str]:
    """A rule goes back and forth in time, so of a last one only the inputs are shown."""
    steps: list[Step] = [step for step in playtest.steps if not isinstance(step, RuleOut)]
    if len(steps) == len(playtest.steps):
        return playtest, ""
    if isinstance(last := playtest.steps[-1], RuleOut):
        steps += [*last.steps, AFTERMATH]
    return playtest.with_steps(steps), _("Those were its inputs. Only Verify can judge its rule.")


def _why(playtest: Playtest, trial: Trial) -> str:
    if trial.step is None:
        return trial.problem
    place = {"number": playtest.place_of(trial.step), "step": described(playtest.steps[trial.step])}
    return _("Step %(number)s (%(step)s): %(why)s") % (place | {"why": trial.problem})
