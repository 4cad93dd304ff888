"""A recorded model: a loopback server that streams given answers as Chat Completions."""

import json
import re
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

Json = dict[str, Any]
MODEL = "recorded"


@dataclass(frozen=True)
class Answer:
    text: str = ""
    calls: Sequence[tuple[str, Json | str]] = ()
    """Each tool's name and arguments."""
    reasoning: str = ""


@dataclass(frozen=True)
class Response:
    body: Iterable[bytes]
    status: int = 200
    headers: Mapping[str, str] = field(
        default_factory=lambda: {"Content-Type": "text/event-stream"}
    )


def event(data: Json) -> bytes:
    return f"data: {json.dumps(data)}\n\n".encode()


def chunk(delta: Json, finish_reason: str | None = None, **more: Any) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": MODEL}
    return event(head | {"choices": [choice]} | more)


def stream(answer: Answer, **ending: Any) -> Iterator[bytes]:
    """Text goes out a line at a time, so that it is seen arriving."""
    for name, text in (("reasoning_content", answer.reasoning), ("content", answer.text)):
        yield from (chunk({name: line}) for line in re.split(r"(?<=\n)", text) if line)
    for index, (name, arguments) in enumerate(answer.calls):
        written = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call = {"index": index, "id": f"call_{uuid.uuid4().hex[:12]}", "type": "function"}
        yield chunk({"tool_calls": [call | {"function": {"name": name, "arguments": written}}]})
    ending = {"finish_reason": "tool_calls" if answer.calls else "stop"} | ending
    yield chunk({}, **ending) + b"data: [DONE]\n\n"


def json_response(body: Any, status: int = 200, headers: Mapping[str, str] = {}) -> Response:
    headers = {"Content-Type": "application/json", **headers}
    return Response([json.dumps(body).encode()], status, headers)


class RecordedModel:
    """Serves, inside a `with` block, whatever `answer` makes of each request's body."""

    def __init__(self, answer: Callable[[Json], Answer]) -> None:
        self._answer = answer
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    @property
    def environment(self) -> dict[str, str]:
        return {
            "PLAYPROOF_MODEL": f"openai-compatible:{MODEL}",
            "PLAYPROOF_MODEL_URL": self.url,
            "PLAYPROOF_MODEL_KEY": "recorded-model-key",
        }

    def respond(self, path: str, headers: Mapping[str, str], body: bytes) -> Response:
        if not body:
            return json_response({"object": "list", "data": [{"id": MODEL, "object": "model"}]})
        return Response(stream(self._answer(json.loads(body))))

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, model: RecordedModel) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.model.respond(self.path, headers, body)
        self.send_response(response.status)
        for name, value in {**response.headers, "Transfer-Encoding": "chunked"}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in filter(None, response.body):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    do_GET = do_POST
