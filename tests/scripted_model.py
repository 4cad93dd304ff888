"""A model that says what a test tells it to, over real HTTP.

    with ScriptedModel() as model:
        model.script(
            call("read", path="a.gd"),
            say("Two at once.") + call("read", path="b.gd") + call("verify"),
            http_error(429, retry_after=1),
            cut(say("Half an ans")),
            gate := held(say("Done.")),          # gate.wait_until_asked(), gate.release()
            lambda request: say(request["messages"][-1]["content"]),
        )

A request that nothing answers gets a 400, and fails the test when the block ends.
"""

import json
import threading
import traceback
from collections import deque
from dataclasses import dataclass

from workers.llm.replay import Answer, RecordedModel, Response, json_response, stream

USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


@dataclass(frozen=True)
class Scripted(Answer):
    def __add__(self, other):
        calls = (*self.calls, *other.calls)
        return Scripted(self.text + other.text, calls, self.reasoning + other.reasoning)


def say(text, *, reasoning=""):
    return Scripted(text, reasoning=reasoning)


def call(tool, raw_arguments=None, /, **arguments):
    """`call("read", '{"pa')` sends the arguments as written."""
    return Scripted(calls=[(tool, arguments if raw_arguments is None else raw_arguments)])


def http_error(status, message="Scripted failure.", *, retry_after=None, **fields):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return json_response({"error": {"message": message, **fields}}, status, headers)


def cut(answer):
    """The stream ends before the model has said that it is finished."""
    return Response(list(stream(answer))[:-1])


class held:
    """Sends only keep-alive comments until it is released."""

    def __init__(self, answer):
        self.answer = answer
        self.asked = threading.Event()
        self.abandoned = threading.Event()
        self._released = threading.Event()

    def wait_until_asked(self, seconds=120):
        assert self.asked.wait(seconds), "The model was never asked."

    def release(self):
        self._released.set()

    def body(self):
        self.asked.set()
        try:
            while not self._released.wait(0.05):
                yield b": waiting\n\n"
        except GeneratorExit:
            self.abandoned.set()
            raise
        yield from stream(self.answer, usage=USAGE)


def _check_schema(part):
    """OpenAI answers 400 to an array without `items`, which is what a Python tuple gives."""
    assert part.get("type") != "array" or "items" in part, f"array schema missing items: {part}"
    return part


class ScriptedModel(RecordedModel):
    def __init__(self):
        super().__init__(self._unscripted)
        self.requests = []
        self.headers = []
        self.paths = []
        self.failures = []
        self._queue = deque()
        self._held = []
        self._lock = threading.Lock()

    def script(self, *replies):
        self._queue.extend(replies)
        return self

    def answer_with(self, function):
        """`function(request)` replies whenever the script is empty."""
        self._answer = function
        return self

    @property
    def unused(self):
        return list(self._queue)

    def respond(self, path, headers, body):
        if not body:
            return super().respond(path, headers, body)
        request = json.loads(body)
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            self.paths.append(path)
            reply = self._queue.popleft() if self._queue else self._answer
        try:
            json.loads(json.dumps(request.get("tools", [])), object_hook=_check_schema)
            while callable(reply):
                reply = reply(request)
            return self._response(reply)
        except Exception as error:
            self.failures.append(traceback.format_exc())
            return http_error(400, f"The scripted model failed: {error!r}")

    def _response(self, reply):
        if isinstance(reply, held):
            self._held.append(reply)
            return Response(reply.body())
        if isinstance(reply, Response):
            return reply
        return Response([b"".join(stream(reply, usage=USAGE))])

    def _unscripted(self, request):
        last = (request.get("messages") or request["input"])[-1]
        raise AssertionError(f"Unscripted request {len(self.requests)}, ending {last!s:.1000}")

    def __exit__(self, kind, error, _):
        for reply in self._held:
            reply.release()
        super().__exit__()
        if error is None:
            assert not self.failures, self.failures[0]
        elif self.failures:
            error.add_note(self.failures[0])
