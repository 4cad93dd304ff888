"""What a task of the kind `edit` costs, from its request to a person's decision.

    python -m benchmarks.small_edits FOLDER SCENE LABEL

A model that answers at once makes the label red and bigger. Each edit starts from the one before,
as in the editor. The game has been imported, verified and drawn once, as it is after pairing.
"""

import argparse
import json
import shutil
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.measuring import processor_seconds
from playproof.client.api import Address, Api
from playproof.client.folder import Folder
from playproof.client.sync import Sync
from tests.scripted_model import ScriptedModel, call
from tests.server import Server, wait_for

COLOURS = ("1, 0, 0", "0, 1, 0", "0, 0, 1", "1, 1, 0")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("scene")
    parser.add_argument("label", help="The node's path in the scene.")
    wanted = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        ScriptedModel() as model,
        Server(scratch, model.environment) as server,
        closing(Api(server.url, lambda: Address(server.url, server.token), print)) as api,
    ):
        game = Folder(shutil.copytree(wanted.folder, Path(scratch, "game")), print)
        sync = Sync(api, game, print)
        api.get(f"projects/{sync.project}/editor/")
        wait_for(lambda: not any(column["count"] for column in api.get("queue/").values()))
        print("| Requests | Their bytes | To the verdict | To the decision | Processor time |")
        for number in range(len(COLOURS)):
            _edit(server, api, sync, model, wanted, number)


def _edit(
    server: Server,
    api: Api,
    sync: Sync,
    model: ScriptedModel,
    wanted: argparse.Namespace,
    number: int,
) -> None:
    properties = {
        "theme_override_colors/font_color": f"Color({COLOURS[number]}, 1)",
        "theme_override_font_sizes/font_size": 70 + number,
    }
    change = {"op": "set", "node": wanted.label, "properties": properties}
    model.script(
        call("edit_scene", path=wanted.scene, operations=[change])
        + call("finish", summary="Done."),
    )
    place = f"Open scene: res://{wanted.scene}\nSelected node: {wanted.label} (Label)"
    pid, asked = server.process.popen.pid, len(model.requests)
    used, started = processor_seconds(pid), time.monotonic()
    request = {
        "project": sync.project,
        "snapshot": sync.send(sync.folder.snapshot()),
        "kind": "edit",
        "request": "Make this label red and bigger",
        "attachments": [{"name": "editor.txt", "text": place}],
    }
    route = f"tasks/{api.post('tasks/', request)['id']}/"
    times: dict[str, float] = {}
    while (task := api.get(route))["state"] != "awaiting_acceptance":
        if task["state"] not in ("editing", "verifying"):
            raise RuntimeError(task["reason"])
        if task["candidate"] and task["candidate"]["verdict"]:
            times.setdefault("verdict", time.monotonic() - started)
        time.sleep(0.2)
    took, used = time.monotonic() - started, processor_seconds(pid) - used
    if (
        wanted.label.rpartition("/")[2] + " (Label)"
        not in json.dumps(model.requests[-1]).partition("as read shows it")[2]
    ):
        raise RuntimeError("The model was not shown the label, and would have had to read first.")
    sizes = [len(json.dumps(one)) for one in model.requests[asked:]]
    verdict = times.get("verdict", took)
    print(f"| {len(sizes)} | {sum(sizes):,} | {verdict:.1f} s | {took:.1f} s | {used:.1f} s |")
    api.post(f"{route}candidate/1/accept/")
    server.task_in(task["id"], "accepted")
    sync.folder.write(sync.updates(task["id"]))
    api.post(f"{route}collected/")


if __name__ == "__main__":
    main()
