from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from playproof.shutdown import stop_on_signals
from workspace.errors import BadInput

LARGEST_ATTACHMENT = 20 * 2**20


def run(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="The game's folder.")],
    request: Annotated[
        str | None,
        typer.Argument(
            help="What you want. Leave it out to collect what was accepted in the portal, "
            "or to pick up the folder's latest task."
        ),
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option(metavar="K", help="fix (the default), edit, feature, create or ask."),
    ] = None,
    auto: Annotated[
        bool, typer.Option("--auto", help="Approve the plan, and a proven change, without asking.")
    ] = False,
    accept: Annotated[
        Literal["proven", "inspected", "checked"] | None,
        typer.Option(help="With --auto, the least standing to accept. The default is proven."),
    ] = None,
    goal: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="What has to hold in the end. May be repeated."),
    ] = None,
    attach: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A log, a saved game or a screenshot. May be repeated."),
    ] = None,
    fps: Annotated[
        int | None, typer.Option(metavar="N", help="A new target frame rate: 30, 60 or 120.")
    ] = None,
    art: Annotated[
        str, typer.Option(metavar="A", help="For a create task: generated, imported or code.")
    ] = "",
    task: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Pick up this task. A request is a note to it."),
    ] = None,
    follow: Annotated[
        bool,
        typer.Option("--follow", help="Make the folder's project follow this folder from now on."),
    ] = False,
) -> None:
    """Have an agent change the game in a folder, or answer a question about it."""
    if fps and request is None and task is None:
        request = f"Change the target frame rate to {fps} FPS."
    picking_up = request is None or task is not None
    if picking_up and (kind or auto or goal or attach or fps):
        raise BadInput(
            "--kind, --auto, --fps, --goal and --attach are for a new task, with a request."
        )
    if accept and not auto:
        raise BadInput("--accept goes with --auto.")
    if request is not None and not request.strip():
        raise BadInput("The request cannot be empty.")
    wanted = {
        "kind": kind or "fix",
        "request": request,
        "approval": "auto" if auto else "manual",
        "accept": accept or "proven",
        "goals": goal or [],
        "art": art,
        "fps": fps,
    }
    attachments = [_read(path) for path in attach or []]
    run_task(directory, wanted, attachments, picking_up=picking_up, task=task, follow=follow)


def run_task(
    directory: Path,
    wanted: dict[str, Any],
    attachments: Sequence[tuple[str, bytes]] = (),
    *,
    picking_up: bool = False,
    task: int | None = None,
    follow: bool = False,
) -> None:
    _require_utf8("The request", wanted["request"] or "")
    _require_utf8("A goal", *wanted.get("goals", ()))
    _require_utf8("An attachment's name", *(name for name, _content in attachments))
    _require_utf8("The folder's path", str(directory.resolve()))
    stop_on_signals()

    from playproof.client import portal_changes
    from playproof.client.folder import Folder
    from playproof.client.servers import connected
    from playproof.client.sync import Sync
    from playproof.client.task_driver import DONE, NOT_DONE, Driver, has_open_task, pick_up, start
    from playproof.client.view import View

    view = View()
    folder = Folder(directory, view.aside, to_write=True)
    with connected(view.aside) as api:
        sync = Sync(api, folder, view.aside)
        if follow:
            sync.be_followed()
            view.say(f"Project {sync.project} follows {folder.path}.")
        collected = None if task else portal_changes.collect(view, sync, asked_for=picking_up)
        if picking_up and (follow or collected is not None) and not (task or has_open_task(sync)):
            raise typer.Exit(NOT_DONE if collected is False else DONE)
        if picking_up:
            opened = pick_up(api, sync, task, note=wanted["request"] or "", art=wanted["art"])
        else:
            opened = start(api, sync, wanted, attachments)
        view.say(f"Task {opened['id']}: {opened['title']}", "bold")
        status = Driver(api, view, sync, opened["id"]).drive()
    raise typer.Exit(status)


def _require_utf8(what: str, *texts: str) -> None:
    try:
        "".join(texts).encode()
    except UnicodeEncodeError:
        raise BadInput(f"{what} is not valid UTF-8. Check the terminal's encoding.") from None


def _read(path: Path) -> tuple[str, bytes]:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_ATTACHMENT + 1)
    except OSError as error:
        raise BadInput(f"{path} cannot be attached: {error.strerror}.") from error
    if len(content) > LARGEST_ATTACHMENT:
        raise BadInput(f"{path} is over 20 MB. Attach the part that matters.")
    return path.name, content
