"""Time from storing an event to its arrival at each viewer: `python -m benchmarks.live_viewers`."""

import asyncio
import json
import statistics
import tempfile
import time
from contextlib import AsyncExitStack
from datetime import datetime

from websockets.asyncio.client import ClientConnection, connect

from benchmarks.games import SMALL_GAME
from tests.server import Server, wait_for
from tests.trees import folder_tree
from workspace.git.archive import zip_chunks

ROUNDS = 40


def idle_task(server: Server) -> str:
    """With no model set, a task is blocked again whenever it is continued: two events a round."""
    archive = b"".join(zip_chunks(folder_tree(SMALL_GAME), ""))
    api = server.client
    project = api.post(
        "/api/v1/projects/", data={"name": "Game"}, files={"archive": archive}
    ).json()
    checking = f"/api/v1/verifications/{project['verification']['id']}/"
    wait_for(lambda: api.get(checking).json()["status"] != "queued")
    task = api.post(
        "/api/v1/tasks/", json={"project": project["id"], "kind": "ask", "request": "?"}
    )
    return str(server.task_in(task.json()["id"], "blocked")["id"])


async def delays(server: Server, task: str, viewers: int) -> list[float]:
    after = server.task_in(task, "blocked")["last_event"]
    url = f"ws{server.url[4:]}/ws/tasks/{task}/?after={after}"
    headers = {"Authorization": f"Bearer {server.token}"}
    arrivals: list[tuple[float, str | bytes]] = []

    async def watch(socket: ClientConnection) -> None:
        for _ in range(2 * ROUNDS):
            message = await socket.recv()
            arrivals.append((time.time(), message))

    def drive() -> None:
        for _ in range(ROUNDS):
            server.client.post(f"/api/v1/tasks/{task}/continue/").raise_for_status()
            time.sleep(0.2)
            server.task_in(task, "blocked")

    async with AsyncExitStack() as stack:
        sockets = [
            await stack.enter_async_context(connect(url, additional_headers=headers, proxy=None))
            for _ in range(viewers)
        ]
        await asyncio.gather(asyncio.to_thread(drive), *map(watch, sockets))
    return [at - datetime.fromisoformat(json.loads(m)["time"]).timestamp() for at, m in arrivals]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder, {"PLAYPROOF_MODEL": ""}) as server:
        task = idle_task(server)
        for viewers in (1, 500):
            cuts = statistics.quantiles(asyncio.run(delays(server, task, viewers)), n=20)
            print(f"{viewers} viewers: median {cuts[9] * 1e3:.0f} ms, p95 {cuts[18] * 1e3:.0f} ms")


if __name__ == "__main__":
    main()
