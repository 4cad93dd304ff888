"""The two ways to run Playproof, behind one interface, each with the model of `model.py`."""

import hashlib
import io
import json
import os
import re
import signal
import subprocess
import threading
import uuid
import zipfile
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import docker
import httpx
from docker.errors import APIError

from playproof.demo.sample import GAME
from sandbox.isolation.docker import OWNER_LABEL
from tests.compose.images import CHECKOUT, compose_program, stand_ins
from tests.compose.model import BROKEN, Model
from tests.conftest import free_port
from tests.server import Server

OWN_MODEL = {"PLAYPROOF_MODEL": "openai-compatible:mender", "PLAYPROOF_MODEL_KEY": "mender-key"}
# The engine of `scripts/test` has no default bridge, so it knows no `host-gateway`.
OVERRIDE = """
services:
  setup: {{build: {{context: {checkout}}}}}
  web: {{extra_hosts: !reset []}}
  agent: {{extra_hosts: !reset []}}
  verify: {{extra_hosts: !reset []}}
  model:
    image: ${{PLAYPROOF_IMAGE}}
    pull_policy: never
    init: true
    entrypoint: [/opt/playproof/bin/python, /model.py]
    volumes: [{script}]
    ports: ["127.0.0.1:{port}:8000"]
"""


def client_for(url, token=""):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False)


def import_game(client, parts):
    """Coin Dash, with a script that does not parse for each of these file names."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for path in set(GAME.iterdir()) - {GAME / "playproof.yaml"}:
            zipped.write(path, path.name)
        zipped.writestr("playproof.yaml", "autoplay: {seconds: 1}")
        for part in parts:
            zipped.writestr(part, BROKEN)
    files = {"archive": ("game.zip", archive.getvalue())}
    made = client.post("/api/v1/projects/", data={"name": "Coin Dash"}, files=files)
    return made.raise_for_status().json()["id"]


def start_task(client, project, part, approval="auto", ending=""):
    request = f"Mend {part}{ending}"
    task = {"project": project, "kind": "fix", "request": request, "approval": approval}
    return client.post("/api/v1/tasks/", json=task).raise_for_status().json()["id"]


def head_of(client, project):
    archive = client.get(f"/api/v1/projects/{project}/archive/").raise_for_status()
    with zipfile.ZipFile(io.BytesIO(archive.content)) as zipped:
        return {name: zipped.read(name).decode() for name in zipped.namelist()}


class Sandboxes:
    """The containers that one install has started, and no other's."""

    def __init__(self, signing_key):
        self.api = docker.from_env().api
        owner = hashlib.sha256(f"sandboxes {signing_key.strip()}".encode()).hexdigest()[:16]
        self._filters = {"label": f"{OWNER_LABEL}={owner}"}

    def ids(self, *, stopped_too=False):
        return [one["Id"] for one in self.api.containers(all=stopped_too, filters=self._filters)]

    def kill(self, container):
        with suppress(APIError):  # It has just ended.
            self.api.kill(container)
            return True
        return False


class Bubbles:
    """The same for bubblewrap, whose sandboxes are child processes of the server."""

    def __init__(self, server):
        self._server = server

    def ids(self, **_):
        listing = ["ps", "-o", "pid=,comm=,state=", "--ppid", str(self._server.process.popen.pid)]
        lines = subprocess.run(listing, capture_output=True, text=True).stdout
        return [int(pid) for pid in re.findall(r"(\d+) bwrap +[^Z\s]", lines)]

    def kill(self, pid):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
            return True
        return False


class Embedded(Server):
    def __init__(self, folder, settings=OWN_MODEL, home=None):
        self._model = Model()
        threading.Thread(target=self._model.serve_forever, daemon=True).start()
        self.model = client_for(f"http://127.0.0.1:{self._model.server_port}")
        self.model_url = f"{self.model.base_url}/v1"
        settings = settings and settings | {"PLAYPROOF_MODEL_URL": self.model_url}
        super().__init__(folder, {"PLAYPROOF_PICTURES": "off"})
        self.home = home or self.home
        self.environment |= settings | {"PLAYPROOF_HOME": str(self.home)}

    def __exit__(self, *_):
        super().__exit__()
        self._model.released.set()
        self._model.shutdown()
        self._model.server_close()

    @cached_property
    def sandboxes(self):
        if self.environment.get("PLAYPROOF_SANDBOX") == "bubblewrap":
            return Bubbles(self)
        return Sandboxes((self.home / "keys" / "signing").read_text())

    @property
    def log(self):
        return "".join(process.log for process in self._spawned)

    @contextmanager
    def killed(self, _service, _random):
        self.kill()
        yield
        self.start()


class Compose:
    """The checkout's own docker-compose.yml and Dockerfile, under a project name of its own."""

    task_in = Server.task_in

    def __init__(self, folder, settings=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.api = docker.from_env().api
        self.name = f"playproof-test-{uuid.uuid4().hex[:8]}"
        port, model_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.model = client_for(f"http://127.0.0.1:{model_port}")
        socket = os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")
        self.settings = stand_ins() | {
            "PLAYPROOF_IMAGE": f"playproof-test:{hashlib.sha256(bytes(CHECKOUT)).hexdigest()[:8]}",
            "PLAYPROOF_PORT": port,
            "PLAYPROOF_DOCKER_SOCKET": socket,
            "PLAYPROOF_MODEL_URL": "http://model:8000/v1",
            "PLAYPROOF_HTTP_HOSTS": "model",
            "PLAYPROOF_PICTURES": "off",
            "PLAYPROOF_AGENT_WORKERS": 2,
            "PLAYPROOF_VERIFY_WORKERS": 2,
            **OWN_MODEL,
            **(settings or {}),
        }
        self.files = [CHECKOUT / "docker-compose.yml", self.folder / "override.yml"]
        lines = [f"{name}={value}\n" for name, value in self.settings.items()]
        (self.folder / ".env").write_text("".join(lines))
        script = json.dumps(f"{Path(__file__).with_name('model.py')}:/model.py:ro")
        (self.folder / "override.yml").write_text(
            OVERRIDE.format(checkout=json.dumps(str(CHECKOUT)), script=script, port=model_port)
        )

    def __enter__(self):
        with ExitStack() as undo:
            undo.push(self)
            self.compose("build")
            self.up()
            undo.pop_all()
        return self

    def __exit__(self, *_):
        self.compose("down", "--volumes", "--remove-orphans", "--timeout", "5")

    def compose(self, *arguments, stdin=b"", check=True):
        files = [part for file in self.files for part in ("-f", file)]
        place = ("--project-name", self.name, "--project-directory", self.folder)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PLAYPROOF_")}
        done = subprocess.run(
            [compose_program(), *files, *place, *arguments],
            env=inherited | {"DOCKER_BUILDKIT": "0", "COMPOSE_BAKE": "false"},
            input=stdin,
            capture_output=True,
        )
        said = (done.stdout + done.stderr)[-3000:].decode(errors="replace")
        assert not check or done.returncode == 0, said + (self.log if "up" in arguments else "")
        return done

    def up(self, *options):
        self.compose("up", "--wait", "--wait-timeout", "400", *options)

    def inside(self, service, *command):
        return self.compose("exec", "-T", service, *command).stdout

    def containers(self, service):
        labels = [f"com.docker.compose.project={self.name}"]
        labels += [f"com.docker.compose.service={service}"]
        found = self.api.containers(all=True, filters={"label": labels})
        return [one["Id"] for one in sorted(found, key=lambda one: one["Names"])]

    @cached_property
    def client(self):
        return client_for(self.url, self.inside("web", "playproof", "token").decode().strip())

    @cached_property
    def sandboxes(self):
        return Sandboxes(self.inside("web", "cat", "/data/keys/signing").decode())

    @property
    def log(self):
        return self.compose("logs", "--no-color").stdout.decode(errors="replace")

    @contextmanager
    def killed(self, service, random):
        """Docker restarts a container that crashes, but not one that it was told to kill."""
        container = random.choice(self.containers(service))
        if self.api.inspect_container(container)["State"]["Running"]:
            self.api.kill(container)
        yield
        self.api.start(container)
