"""Stands in for OpenAI before the real Codex: the Responses API, sign-in by code, and images."""

import base64
import json
import ssl
import subprocess
import threading
import time
from urllib.parse import urlsplit

from tests.media_providers import figure, png
from tests.scripted_model import Scripted, ScriptedModel
from workers.llm.replay import Response, event, json_response

USAGE = {
    "input_tokens": 100,
    "input_tokens_details": {"cached_tokens": 40},
    "output_tokens": 10,
    "total_tokens": 110,
}
SELF_SIGNED = """openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"""
CODE, EMAIL = "WXYZ-1234", "team@example.com"


def token():
    account = {"chatgpt_plan_type": "plus", "chatgpt_account_id": "one", "chatgpt_user_id": "one"}
    claims = {"email": EMAIL, "exp": int(time.time()) + 86400}
    parts = [{"alg": "none"}, claims | {"https://api.openai.com/auth": account}, "signature"]
    encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()) for part in parts)
    return b".".join(encoded).replace(b"=", b"").decode()


def responded(*items, deltas=()):
    added = [{"type": "response.output_item.added", "item": items[0] | {"content": []}}]
    events = [
        {"type": "response.created", "response": {"id": "one"}},
        *(added if deltas else []),
        *({"type": "response.output_text.delta", "delta": delta} for delta in deltas),
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": "one", "usage": USAGE}},
    ]
    return Response([b"".join(map(event, events))])


def message(text):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "id": "msg_1", "role": "assistant", "content": content}


def function_call(name, arguments, call_id="call", **more):
    arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {
        "type": "function_call",
        "call_id": call_id,
        "name": name,
        "arguments": arguments,
    } | more


class OpenAIService(ScriptedModel):
    def __init__(self, folder):
        """Codex signs in only over HTTPS, so it is given a certificate to trust."""
        super().__init__()
        key, certificate = folder / "key.pem", folder / "certificate.pem"
        command = [*SELF_SIGNED.split(), "-keyout", key, "-out", certificate]
        subprocess.run(command, check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = self.url.replace("http:", "https:")
        self.settings = {
            "PLAYPROOF_CODEX_SERVICE": self.url.removesuffix("/v1"),
            "CODEX_CA_CERTIFICATE": str(certificate),
        }
        self.code_entered = threading.Event()
        self.visited, self.painted = [], []

    def respond(self, path, headers, body):
        self.visited.append(path := urlsplit(path).path)
        if path.endswith("/responses"):
            return super().respond(path, headers, body)
        if path.endswith("/deviceauth/usercode"):
            return json_response({"device_auth_id": "one", "user_code": CODE, "interval": "1"})
        if path.endswith("/deviceauth/token"):
            grant = dict.fromkeys(["authorization_code", "code_challenge", "code_verifier"], "x")
            return json_response(grant, 200 if self.code_entered.is_set() else 403)
        if path == "/oauth/token":
            return json_response(
                {"id_token": token(), "access_token": token(), "refresh_token": "r"}
            )
        if path.endswith("/accounts/check"):
            routing = ["workspace_backend_origin", "account_routing_override"]
            account = {"id": "one", "plan_type": "plus", **dict.fromkeys(routing, "NO_CONSTRAINT")}
            return json_response({"accounts": [account], "default_account_id": "one"})
        if "/images/" in path:
            self.painted.append((path, json.loads(body)))
            image = base64.b64encode(png(figure())).decode()
            return json_response({"created": 1, "data": [{"b64_json": image}]})
        return json_response({}, 200 if path == "/oauth/revoke" else 404)

    def _response(self, reply):
        if not isinstance(reply, Scripted):
            return super()._response(reply)
        calls = [
            function_call(name, arguments, f"call_{len(self.requests)}_{number}")
            for number, (name, arguments) in enumerate(reply.calls)
        ]
        return responded(*[message(reply.text)] * bool(reply.text), *calls)
