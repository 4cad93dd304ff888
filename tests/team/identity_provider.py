"""A small OpenID Connect provider that insists on PKCE. It signs in whoever `claims` describes."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT, SECRET = "playproof", "client-secret"


class IdentityProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://localhost:{self.server_port}"
        self.key = rsa.generate_private_key(65537, 2048)
        self.claims, self.grants, self.audience = {}, {}, CLIENT
        self.down, self.issuer = False, self.url
        self.environment = {
            "PLAYPROOF_OIDC_URL": self.url,
            "PLAYPROOF_OIDC_NAME": "Studio ID",
            "PLAYPROOF_OIDC_CLIENT_ID": CLIENT,
            "PLAYPROOF_OIDC_CLIENT_SECRET": SECRET,
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, (path, _, query) = self.server, self.path.partition("?")
        if provider.down:
            self.reply({}, 503)
        elif path == "/.well-known/openid-configuration":
            names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
            self.reply({"issuer": provider.issuer} | {n: f"{provider.url}/{n}" for n in names})
        elif path == "/authorization_endpoint":
            asked, code = dict(parse_qsl(query)), secrets.token_hex()
            provider.grants[code] = asked
            sound = provider.claims and asked.get("code_challenge_method") == "S256"
            result = {"code": code} if sound else {"error": "access_denied"}
            back = f"{asked['redirect_uri']}?{urlencode(result | {'state': asked['state']})}"
            self.reply({}, 302, Location=back)
        elif path == "/userinfo_endpoint" and self.headers["Authorization"] == "Bearer access":
            self.reply(provider.claims)
        else:
            self.reply({}, 404)

    def do_POST(self):
        provider = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        grant = provider.grants.pop(form["code"], {})
        proof = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        challenge = base64.urlsafe_b64encode(proof).decode().rstrip("=")
        given = challenge, form["redirect_uri"], form.get("client_secret")
        if given != (grant.get("code_challenge"), grant.get("redirect_uri"), SECRET):
            return self.reply({"error": "invalid_grant"}, 400)
        now = int(time.time())
        about = {"iss": provider.issuer, "aud": provider.audience, "iat": now, "exp": now + 300}
        id_token = jwt.encode(provider.claims | about, provider.key, "RS256")
        return self.reply({"access_token": "access", "token_type": "Bearer", "id_token": id_token})

    def reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
