"""Codex App Server as a child process: one JSON-RPC message on each line."""

import json
import os
import re
import subprocess
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from services.providers.addresses import may_use_proxy
from services.providers.catalog import CODEX_URL, Route
from services.providers.errors import ModelRefused, ModelUnavailable
from workspace.cancellation import Cancellation
from workspace.messages import say

Json = dict[str, Any]
PATIENCE_SECONDS = 600
CONFIG: Json = {
    "analytics.enabled": False,
    "feedback.enabled": False,
    "check_for_update_on_startup": False,
    "cli_auth_credentials_store": "file",
    "history.persistence": "none",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "skills.bundled.enabled": False,
    "skills.include_instructions": False,
    "agents.enabled": False,
    "tools.experimental_request_user_input.enabled": False,
    "tools.update_plan.enabled": False,
    "include_permissions_instructions": False,
    "include_environment_context": False,
    "include_apps_instructions": False,
    "include_collaboration_mode_instructions": False,
}
# Codex's list of models gives them tools whatever the features say, such as apply_patch and exec.
PLAIN_MODEL: Json = {
    "shell_type": "disabled",
    "apply_patch_tool_type": None,
    "tool_mode": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
    # Shortening a conversation is the caller's job.
    "truncation_policy": {"mode": "tokens", "limit": 10**6},
    "context_window": 10**9,
    "max_context_window": 10**9,
}
PROXY_VARIABLES = ("HTTPS_PROXY", "NO_PROXY")
SYSTEM_VARIABLES = ("SYSTEMROOT", "SSL_CERT_FILE", "SSL_CERT_DIR", "CODEX_CA_CERTIFICATE")


def program() -> str:
    try:
        from codex_cli_bin import bundled_codex_path
    except ImportError:
        raise ModelRefused(
            _("Codex is not installed. Install Playproof with its extra: playproof[codex].")
        ) from None
    return str(bundled_codex_path())


def home() -> Path:
    return settings.HOME / "codex"


def signed_in() -> bool:
    return (home() / "auth.json").exists()


def _account_service() -> str:
    """Stands in for both of OpenAI's hosts, the one that signs in and the one that answers."""
    return os.environ.get("PLAYPROOF_CODEX_SERVICE", "").rstrip("/")


class AppServer:
    def __init__(self, process: "subprocess.Popen[bytes]", cancellation: Cancellation) -> None:
        self._process, self._cancellation = process, cancellation
        self._inbox: SimpleQueue[bytes] = SimpleQueue()
        self._early: deque[Json] = deque()
        self._ids = count()
        threading.Thread(target=self._read, name="codex", daemon=True).start()

    def ask(self, method: str, **parameters: Any) -> Json:
        self.send({"id": (number := next(self._ids)), "method": method, "params": parameters})
        # Its own requests are numbered too, from the same start.
        while "method" in (message := self._next()) or message["id"] != number:
            self._early.append(message)
        if "error" in message:
            raise ModelRefused(
                say(
                    "codex-refused",
                    "Codex refused: {message}",
                    message=message["error"]["message"][:500],
                )
            )
        return message["result"]

    def wait_for(self, method: str, wanted: Callable[[], bool]) -> Json | None:
        """For as long as it is `wanted`."""
        while wanted():
            if self._inbox.empty() and not self._early:
                self._cancellation.sleep(0.25)
            elif (news := next(self.news()))[0] == method:
                return news[1]
        return None

    def news(self) -> Iterator[tuple[str, Json]]:
        """Notifications and requests. No request is ever answered, so none is ever granted."""
        while True:
            message = self._early.popleft() if self._early else self._next()
            yield message.get("method", ""), message.get("params") or {}

    def send(self, message: Json) -> None:
        assert self._process.stdin
        with suppress(OSError):  # Reading tells that it has gone.
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                self._inbox.put(line)
        self._inbox.put(b"")

    def _next(self) -> Json:
        try:
            line = self._inbox.get(timeout=PATIENCE_SECONDS)
        except Empty:
            raise ModelUnavailable(say("codex-slow", "Codex did not answer in time.")) from None
        self._cancellation.check()
        if not line.endswith(b"\n"):
            raise ModelUnavailable(say("codex-ended", "Codex ended unexpectedly."))
        return json.loads(line)


@contextmanager
def app_server(
    route: Route | None = None,
    cancellation: Cancellation | None = None,
    config: Mapping[str, Any] = {},
) -> Iterator[AppServer]:
    """It starts in an empty folder, with a home of its own and every feature off."""
    cancellation = cancellation or Cancellation()
    home().mkdir(parents=True, exist_ok=True)
    home().chmod(0o700)  # It holds the sign-in, so it is kept as the folder of keys is.
    with tempfile.TemporaryDirectory(prefix="playproof-", ignore_cleanup_errors=True) as scratch:
        options, env = _provider(route)
        catalog = Path(scratch, "models.json")
        catalog.write_text(json.dumps({"models": models()}), encoding="utf-8")
        options["model_catalog_json"] = str(catalog)
        # Its databases would keep a log of the game's source, and be fought over by workers.
        options |= {"sqlite_home": scratch, **CONFIG, **_features_off(), **config}
        flags = [f"-c{name}={json.dumps(value)}" for name, value in options.items()]
        process = subprocess.Popen(
            [program(), "app-server", "--listen", "stdio://", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=scratch,
            umask=0o077,
            env=_environment(home()) | env,
        )
        try:
            with cancellation.interrupting(process.terminate):
                server = AppServer(process, cancellation)
                client = {"name": "playproof", "version": version("playproof")}
                server.ask("initialize", clientInfo=client, capabilities={"experimentalApi": True})
                server.send({"method": "initialized"})
                yield server
        finally:
            process.kill()
            process.wait()
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()


def _environment(folder: Path) -> dict[str, str]:
    system = {name: os.environ[name] for name in SYSTEM_VARIABLES if name in os.environ}
    return system | dict.fromkeys(("CODEX_HOME", "HOME", "USERPROFILE"), str(folder))


def _provider(route: Route | None) -> tuple[Json, dict[str, str]]:
    """Our own, since Codex's would retry by itself, unseen and uncounted."""
    url, service = route.url if route else CODEX_URL, _account_service()
    options: Json = {"model_provider": "playproof"}
    provider: Json = {"name": "OpenAI", "request_max_retries": 0, "stream_max_retries": 0}
    env: dict[str, str] = {}
    if url == CODEX_URL:
        provider["requires_openai_auth"] = True
        url = f"{service}/backend-api/codex" if service else url
    elif route and route.key:
        provider["env_key"], env["MODEL_KEY"] = "MODEL_KEY", route.key
    if service:
        options["chatgpt_base_url"] = f"{service}/backend-api/"
        env["CODEX_APP_SERVER_LOGIN_ISSUER"] = service
        env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = f"{service}/oauth/token"
        env["CODEX_REVOKE_TOKEN_URL_OVERRIDE"] = f"{service}/oauth/revoke"
    if may_use_proxy(url):
        env |= {key: os.environ[key] for key in os.environ if key.upper() in PROXY_VARIABLES}
    provider |= {"base_url": url, "wire_api": "responses"}
    return options | {f"model_providers.playproof.{key}": provider[key] for key in provider}, env


@cache
def models() -> list[Json]:
    listed = json.loads(_output("debug", "models", "--bundled"))["models"]
    return [model | PLAIN_MODEL for model in listed]


@cache
def _features_off() -> Json:
    """Asked of the program, so that a feature which a later release adds is off as well."""
    names = re.findall(r"^(\w+) +(?!removed)\w[\w ]*? true$", _output("features", "list"), re.M)
    if "shell_tool" not in names:
        raise ModelRefused(
            say(
                "codex-no-features",
                "Codex did not list its features, so they cannot be switched off.",
            )
        )
    return {f"features.{name}": False for name in names}


def _output(*arguments: str) -> str:
    with tempfile.TemporaryDirectory() as empty:
        command, env = [program(), *arguments], _environment(Path(empty))
        return subprocess.check_output(
            command, env=env, cwd=empty, stderr=subprocess.DEVNULL, encoding="utf-8"
        )
