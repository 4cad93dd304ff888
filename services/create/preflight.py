"""What a create task needs, looked at before anything is spent."""

from django.utils.translation import gettext as _

from services.accounts.models import User
from services.assets import connection
from services.assets.catalog import ROUTED
from services.assets.models import Kind as AssetKind
from services.assets.models import Origin
from services.assets.routes import fallback_for, route_for, routes_set
from services.errors import OutOfDate
from services.providers.routes import model_problem
from services.tasks import model_choice
from services.tasks.access import require_steering
from services.tasks.events import record
from services.tasks.lifecycle import block, locked_for, move, schedule
from services.tasks.models import Kind, Task
from services.tasks.review.approvals import require_state
from services.tasks.setup import Line, Setup, checked_setup, is_played
from services.tasks.states import PAUSED
from workspace.errors import BadInput
from workspace.messages import joined, say


def is_due(task: Task) -> bool:
    return task.kind == Kind.CREATE and not Setup.of(task).cleared


def routes(task: Task | None = None) -> list[Line]:
    """The model and the media routes. Only a worker can tell whether there is a sandbox."""
    if problem := model_problem():
        model = Line(key="model", topic=_("Model"), status="missing", text=problem)
    else:
        route = model_choice.route_of(task or Task(), "implementer")
        model = Line(
            key="model", topic=_("Model"), status="ok", text=f"{route.provider}:{route.model}"
        )
    media = routes_set()
    return [
        model,
        *(
            Line(
                key=f"{kind} route",
                topic=str(AssetKind(kind).label),
                status="ok" if kind in media else "absent",
                text=media.get(kind, _("No route is set.")),
            )
            for kind in ROUTED
        ),
    ]


def try_media(task: Task) -> list[Line]:
    """A line for each media route that would fail. It asks the providers, so hold no lock."""
    kinds = set(routes_set()) if is_played(task.project.game_engine) else set()
    if Setup.of(task).art not in (None, "generated"):
        kinds -= {"image"}
    lines = []
    for kind in (kind for kind in ROUTED if kind in kinds):
        if not (problem := _problem_with(kind)):
            continue
        line = Line(
            key=f"{kind} route", topic=str(AssetKind(kind).label), status="missing", text=problem
        )
        if fallback_for(kind):
            line.status, line.text = "ok", problem + " " + _("Codex will paint instead.")
        lines.append(line)
    return lines


def _problem_with(kind: str) -> str:
    if (route := route_for(kind)) == fallback_for(kind):
        return ""
    try:
        connection.test_connection(route)
    except connection.KeyRefused as error:
        return str(error)
    except connection.NoAnswer as error:
        # The gate demands these two. A game may well be made without the others.
        return str(error) if kind in ("image", "music") else ""
    except BadInput:
        pass  # A compatible server may have no list of models, and still paint.
    return ""


def conclude(task: Task, sandbox: Line, failing: list[Line]) -> None:
    setup, media = Setup.of(task), routes_set()
    setup.preflight = list({line.key: line for line in [*routes(task), *failing]}.values())
    setup.preflight.insert(1, sandbox)
    if is_played(task.project.game_engine):
        setup.art = setup.art or ("generated" if "image" in media else None)
        setup.music = "music" in media
        setup.preflight.append(_art(task, setup, "image" in media))
    task.setup = setup.model_dump(mode="json")
    said = "; ".join(f"{line.topic}: {line.text.rstrip('.')}" for line in setup.preflight)
    record(task, "notice", text=f"Preflight. {said}.", preflight=task.setup["preflight"])
    if setup.cleared:
        schedule(task)
    else:
        missing = joined(line.text for line in setup.preflight if line.status == "missing")
        block(task, missing + " " + say("nothing-spent", "Nothing has been spent."))


def choose_art(user: User, task_id: int, art: str) -> Task:
    """For a task that preflight stopped. It goes through preflight again."""
    with locked_for(user, task_id, require_steering) as task:
        require_state(task, *PAUSED)
        if not is_due(task):
            raise OutOfDate(_("Art is chosen before a create task starts."))
        task.setup = task.setup | checked_setup(task.project.game_engine, task.kind, art, None)
        move(task, task.resume_state)
    return task


def _art(task: Task, setup: Setup, has_route: bool) -> Line:
    imports = task.project.assets.filter(origin=Origin.IMPORTED, listed=True)
    if setup.art in (None, "generated") and not has_route:
        text = say(
            "no-image-route",
            "No image route is set. Choose imported or code-drawn art, or have one set.",
        )
    elif setup.art == "imported" and not imports.filter(kind__in=["image", "model"]).exists():
        text = say(
            "no-imported-art",
            "No art has been imported yet. Add it to the project's assets, then continue.",
        )
    else:
        names = {"generated": _("Generated"), "imported": _("Imported"), "code": _("Drawn in code")}
        return Line(key="art", topic=_("Art"), status="ok", text=names[setup.art or "code"])
    return Line(key="art", topic=_("Art"), status="missing", text=text)
