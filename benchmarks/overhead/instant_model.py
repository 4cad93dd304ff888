"""A model that answers at once, so that the time between its requests is the agent's own."""

import json
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from typing import Any

Call = tuple[str, dict[str, Any]]
JOB = re.compile(rb"job-(\d+)")
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


@dataclass
class Job:
    """`calls` are answered in order, of which the first `untimed` only lead up to the steps."""

    name: str
    steps: int
    calls: list[Call] = field(default_factory=list)
    untimed: int = 0
    asked: list[float] = field(default_factory=list)
    answered: list[float] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    done: threading.Event = field(default_factory=threading.Event)
    """Set when the request that holds the last step's result has been read."""

    @property
    def gaps(self) -> list[float]:
        timed = range(self.untimed, self.untimed + self.steps + 1)
        return [self.asked[later] - self.answered[earlier] for earlier, later in pairwise(timed)]


class InstantModel(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.jobs: list[Job] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def new_job(self, steps: int, script: Callable[[Job], None]) -> Job:
        self.jobs.append(job := Job(f"job-{len(self.jobs)}", steps))
        script(job)
        return job

    def handle_error(self, *_: object) -> None:
        """An agent that is stopped drops its connections."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: InstantModel

    def do_POST(self) -> None:
        # The body is searched, not parsed, to leave the processor to the agent.
        body = self.rfile.read(int(self.headers["Content-Length"]))
        asked = time.perf_counter()
        job = self.server.jobs[int(JOB.findall(body)[0])]
        number = len(job.asked)
        job.asked.append(asked)
        job.sizes.append(len(body))
        streamed = bool(re.search(rb'"stream": ?true', body))
        answer = _answer(job.calls[number] if number < len(job.calls) else None, number, streamed)
        kind = "text/event-stream" if streamed else "application/json"
        head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(answer)}\r\n\r\n"
        job.answered.append(time.perf_counter())
        self.wfile.write((head + answer).encode())
        if number == job.untimed + job.steps:
            job.done.set()


def _answer(call: Call | None, number: int, streamed: bool) -> str:
    message: dict[str, Any] = {"role": "assistant", "content": f"Step {number}."}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        named = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        message["tool_calls"] = [named]
    choice = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    common = {"id": f"answer-{time.time_ns()}", "created": 1, "model": "gpt-4o"}
    if not streamed:
        whole = {"object": "chat.completion", "choices": [choice | {"message": message}]}
        return json.dumps(common | whole | {"usage": USAGE})
    chunks: list[dict[str, Any]] = [
        {"choices": [{"index": 0, "delta": message}]},
        {"choices": [choice | {"delta": {}}]},
        {"choices": [], "usage": USAGE},
    ]
    lines = [json.dumps(common | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
    return "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"])
