"""A model that mends `part_N.gd` in six requests. It has no state, so any may be repeated.

It also keeps a ledger (GET /ledger), and can be told to POST /cut a stream, or to /hold the
implementer until /release. As a script, it serves the containers beside it on port 8000.
"""

import hashlib
import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from workers.llm.replay import Answer, stream

REQUESTS = 6
PLAYING = ":5 after playing it"
"""Ends a request whose planner first plays the game live, in two more requests."""
WALK = {"steps": "[{hold: move_right, frames: 20}, wait: 2]", "look": 'node("Player").position.x'}
PLAY = [[("game", WALK | {"start": "steps: [click: Start, wait: 10]"})], [("game", WALK)]]
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
BROKEN = "extends Node\n\n\nfunc size() -> int:\n\treturn missing\n"
# The second edit could be made twice, and it would show.
MENDED = "extends Node\n# Mended.\n\n\nfunc size() -> int:\n\treturn get_child_count()\n"


def answer(part, tools, step, *, plays):
    if "propose_plan" in tools:
        steps = [[("read", {"path": part})], [("propose_plan", {"summary": part, "files": [part]})]]
        steps = PLAY * plays + steps
    elif "finish" in tools:
        edits = [("missing", "get_child_count()"), ("extends Node\n", "extends Node\n# Mended.\n")]
        steps = [[("edit", {"path": part, "old": old, "new": new}) for old, new in edits]]
        steps += [[("verify", {})], [("finish", {"summary": f"Mended {part}."})]]
    else:
        steps = [[("submit_review", {"approve": True, "findings": []})]]
    return Answer("Working on it.\n" * 4, steps[min(step, len(steps) - 1)])


class Model(ThreadingHTTPServer):
    def __init__(self, address=("127.0.0.1", 0), pause=0.1):
        super().__init__(address, Handler)
        self.pause, self.ledger = pause, []
        self.cuts, self.released = threading.Semaphore(0), threading.Event()
        self.released.set()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._begin("application/json")
        self.wfile.write(json.dumps(self.server.ledger).encode())

    def do_POST(self):
        model = self.server
        orders = {
            "/cut": model.cuts.release,
            "/hold": model.released.clear,
            "/release": model.released.set,
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ConnectionError):
            self._begin("text/event-stream")
            orders.get(self.path, lambda: self._reply(json.loads(body)))()

    def _reply(self, request):
        messages, model = request["messages"], self.server
        part = re.search(r"Mend (part_\d+\.gd)", json.dumps(messages))[1]
        tools = {tool["function"]["name"] for tool in request["tools"]}
        entry = {
            "part": part,
            "question": hashlib.sha256(json.dumps(messages).encode()).hexdigest(),
            "key": self.headers["Authorization"],
            "time": time.time(),
            "held": "finish" in tools and not model.released.is_set(),
            "cut": False,
        }
        model.ledger.append(entry)
        if entry["held"]:
            model.released.wait()
        step = sum(message["role"] == "assistant" for message in messages)
        plays = f"{part}{PLAYING}" in json.dumps(messages)
        for piece in stream(answer(part, tools, step, plays=plays), usage=USAGE):
            time.sleep(model.pause)
            if model.cuts.acquire(blocking=False):
                entry["cut"] = True
                self.wfile.write(piece[: len(piece) // 2])
                return
            self.wfile.write(piece)

    def _begin(self, content_type):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()


if __name__ == "__main__":
    Model(("0.0.0.0", 8000)).serve_forever()
