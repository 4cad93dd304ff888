"""Every media provider's protocol on one local server, and small files for it to hand out.

    with MediaProviders() as providers:
        environment = providers.environment(image="openai", music="minimax")
        providers.paint = lambda request: png(...)      # by default, a figure on nothing
        providers.script(failure(429))                  # comes before the usual answers

A request that breaks a provider's contract gets a 400, and fails the test when the block ends.
"""

import base64
import io
import json
import threading
import traceback
from collections import deque
from dataclasses import dataclass
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image, ImageDraw

from core.media import shapes, sounds, synth
from core.media.orders import Part, Track

KEY = "media-key-0123456789"
BASES = {"openai": "/v1", "openai-compatible": "/v1", "gemini": "/v1beta", "rodin": "/api/v2"}
FREE_PATHS = (
    *("/v1/models", "/v1beta/models", "/v1/user"),
    *("/openapi/v2/balance", "/v3/account/balance", "/api/v2/check_balance"),
)


def png(image, kind="PNG"):
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()


def figure(background=(0, 0, 0, 0), size=(384, 384), colour="#c8402c"):
    """A ring with smooth edges and a white spot. The background shows through its hole."""
    large = Image.new("RGBA", (1200, 1200), background)
    pen = ImageDraw.Draw(large)
    pen.ellipse((200, 200, 1000, 1000), colour)
    pen.ellipse((450, 450, 750, 750), background)
    pen.ellipse((540, 260, 660, 380), "white")
    return large.resize(size, Image.Resampling.LANCZOS)


def mp3(preset="win"):
    return sounds.converted(synth.synthesised(preset, 1), "mp3")


def glb(*tracks):
    """By default, a figure that waves its arm."""
    body = Part(name="body", shape="box", size=[1, 2, 0.6], colour="#4070d0")
    arm = Part(name="arm", shape="cylinder", parent="body", size=[0.3, 1, 0.3], at=[0.7, 0.5, 0])
    wave = {"clip": "wave", "part": "arm", "change": "turn", "keys": [[0, 0, 0], [0, 0, 80]]}
    return shapes.built([body, arm], [Track(**track) for track in tracks or [wave]])


def failure(status, message="Scripted failure.", **fields):
    return status, {"error": {"message": message, **fields}}


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    fields: dict
    files: list

    @property
    def source(self):
        return Image.open(io.BytesIO(self.files[0])).convert("RGBA")


class MediaProviders(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.faults, self._scripted = [], [], deque()
        self.paint = lambda request: png(figure())
        self.link = f"{self.url}/files/model.glb"
        self.polls_left = 1

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        assert not self.faults, self.faults[0]

    def environment(self, **providers):
        variables = {}
        for kind, provider in providers.items():
            name = f"PLAYPROOF_MEDIA_{kind.upper()}"
            url = self.url + BASES.get(provider.partition(":")[0], "")
            variables |= {name: provider, f"{name}_URL": url, f"{name}_KEY": KEY}
        return variables

    def script(self, *answers):
        """Each is (status, body), None for the usual answer, or a function of the request."""
        self._scripted.extend(answers)

    def sent(self, method="POST"):
        return [request for request in self.requests if request.method == method]

    def answer(self, request):
        self.requests.append(request)
        scripted = self._scripted.popleft() if self._scripted else None
        scripted = scripted(request) if callable(scripted) else scripted
        return scripted or (200, self._usual(request))

    def _finished(self):
        self.polls_left -= 1
        return self.polls_left < 0

    def _usual(self, request):
        path, fields = request.path, request.fields
        credentials = {name: value for name, value in request.headers.items() if KEY in value}
        if path.startswith("/files/"):
            assert not credentials
            if path.endswith("moving.glb"):
                keys = [[0, 0, 0], [0, 0, 80]]
                return glb({"clip": "idle", "part": "arm", "change": "turn", "keys": keys})
            return glb() if path.endswith(".glb") else png(figure())
        if path.endswith(":generateContent"):
            assert credentials == {"x-goog-api-key": KEY}
            assert fields["generationConfig"]["responseModalities"] == ["IMAGE"]
            text, *pictures = fields["contents"][0]["parts"]
            fields["prompt"] = text["text"]
            request.files = [base64.b64decode(part["inlineData"]["data"]) for part in pictures]
            image = {
                "mimeType": "image/png",
                "data": base64.b64encode(self.paint(request)).decode(),
            }
            return {"candidates": [{"content": {"parts": [{"inlineData": image}]}}]}
        if path == "/v1/sound-generation?output_format=mp3_44100_128":
            assert credentials == {"xi-api-key": KEY}
            assert fields["text"] and 0.5 <= fields.get("duration_seconds", 1) <= 30
            return mp3("hit")
        if path == "/v1/music":
            assert credentials == {"xi-api-key": KEY}
            assert fields["prompt"] and fields["model_id"] in ("music_v1", "music_v2")
            assert 3000 <= fields.get("music_length_ms", 3000) <= 600_000
            return mp3()
        if path in FREE_PATHS:
            assert request.method == "GET" and credentials
            return {}
        if (request.method, path) == ("GET", "/"):
            assert not credentials
            return {}
        assert credentials == {"authorization": f"Bearer {KEY}"}
        match request.method, path:
            case "POST", "/v1/images/generations" | "/v1/images/edits":
                assert "response_format" not in fields and fields["prompt"]
                assert fields["size"] in ("1024x1024", "1536x1024", "1024x1536")
                assert bool(request.files) == path.endswith("edits")
                assert fields.get("background") != "transparent" or fields["output_format"] == "png"
                return {"data": [{"b64_json": base64.b64encode(self.paint(request)).decode()}]}
            case "POST", "/v1/audio/speech":
                assert fields["input"] and fields["voice"] and fields["response_format"] == "mp3"
                return mp3()
            case "POST", "/v1/t2a_v2" | "/v1/music_generation":
                if "t2a" in path:
                    assert fields["text"] and fields["voice_setting"]["voice_id"]
                else:
                    assert fields["prompt"] and fields["is_instrumental"] != ("lyrics" in fields)
                return {"data": {"audio": mp3().hex()}, "base_resp": {"status_code": 0}}
            case "POST", "/openapi/v2/text-to-3d" | "/openapi/v2/image-to-3d":
                if "text" in path:
                    assert fields["prompt"] and "mode" not in fields
                else:
                    assert fields["image_url"].startswith("data:image/png;base64,")
                assert fields["texture_model"] and fields["should_remesh"]
                assert 100 <= fields["target_polycount"] <= 300_000
                return {"id": "meshy-1", "status": "PENDING"}
            case "GET", "/openapi/v2/tasks/meshy-1":
                if not self._finished():
                    return {"status": "IN_PROGRESS", "progress": 40}
                return {"status": "SUCCEEDED", "output": {"model_urls": {"glb": self.link}}}
            case "GET", "/openapi/v2/animations/library":
                names = {0: "Idle", 14: "Run 02", 92: "Double Combo Attack"}
                return [{"action_id": number, "name": name} for number, name in names.items()]
            case "POST", "/openapi/v2/rigging":
                assert fields == {"input_task_id": "meshy-1"}
                return {"id": "rig-1", "status": "PENDING"}
            case "POST", "/openapi/v2/animations":
                assert fields["rig_task_id"] == "rig-1" and 1 <= len(fields["action_ids"]) <= 10
                return {"id": "clips-1", "status": "PENDING"}
            case "GET", "/openapi/v2/tasks/rig-1":
                return {"status": "SUCCEEDED", "output": {"rigged_character_glb_url": self.link}}
            case "GET", "/openapi/v2/tasks/clips-1":
                moving = f"{self.url}/files/moving.glb"
                return {"status": "SUCCEEDED", "output": {"animation_glb_url": moving}}
            case "POST", "/v3/animations/rig":
                assert (fields["input"], fields["rig_type"]) == ("task-1", "biped")
                return {"code": 0, "data": {"task_id": "rig-1"}}
            case "POST", "/v3/animations/retarget":
                assert fields["input"] == "rig-1" and 1 <= len(fields["animations"]) <= 5
                return {"code": 0, "data": {"task_id": "moving"}}
            case "GET", "/v3/tasks/rig-1" | "/v3/tasks/moving":
                output = {"model_url": f"{self.url}/files/{path.rpartition('/')[2]}.glb"}
                return {"code": 0, "data": {"status": "success", "output": output}}
            case "POST", "/v3/files":
                assert request.source
                return {"code": 0, "data": {"file_token": "file-1"}}
            case "POST", "/v3/generation/text-to-model" | "/v3/generation/image-to-model":
                assert fields["prompt"] if "text" in path else fields["input"] == "file-1"
                return {"code": 0, "data": {"task_id": "task-1"}}
            case "GET", "/v3/tasks/task-1":
                done = {"status": "success", "output": {"model_url": self.link}}
                return {"code": 0, "data": done if self._finished() else {"status": "running"}}
            case "POST", "/api/v2/rodin":
                assert request.headers["content-type"].startswith("multipart/form-data")
                assert (fields["tier"], fields["geometry_file_format"]) == ("Gen-2", "glb")
                return {"uuid": "uuid-1", "jobs": {"subscription_key": "subscription-1"}}
            case "POST", "/api/v2/status":
                assert fields == {"subscription_key": "subscription-1"}
                last = "Done" if self._finished() else "Generating"
                return {"jobs": [{"status": "Done"}, {"status": last}]}
            case "POST", "/api/v2/download":
                assert fields == {"task_uuid": "uuid-1"}
                picture = {"name": "preview.webp", "url": f"{self.url}/files/preview.webp"}
                return {"list": [picture, {"name": "base.glb", "url": self.link}]}
            case "POST", "/":
                assert fields["format"] == "glb"
                return glb()
        raise AssertionError(f"No provider has {request.method} {path}.")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        kind, fields, files = self.headers.get("Content-Type", ""), {}, []
        if kind.startswith("multipart/"):
            form = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body)
            for part in form.get_payload():
                name = part.get_param("name", header="Content-Disposition")
                if part.get_filename():
                    files += [part.get_payload(decode=True)] * (
                        name in ("image[]", "images", "file")
                    )
                else:
                    fields[name] = part.get_payload(decode=True).decode()
        elif body:
            fields = json.loads(body)
        headers = {name.lower(): value for name, value in self.headers.items()}
        try:
            status, answer = self.server.answer(
                Request(self.command, self.path, headers, fields, files)
            )
        except Exception:
            self.server.faults.append(traceback.format_exc())
            status, answer = failure(400)
        if status is None:
            return
        self.send_response(status)
        if 300 <= status < 400:
            self.send_header("Location", answer)
        content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass
