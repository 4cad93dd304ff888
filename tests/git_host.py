"""A git host on loopback: the real `git http-backend`, an LFS server, and GitHub's pull requests.

The last two follow the Git LFS batch API and GitHub's REST reference. Every repository is private.
"""

import base64
import hashlib
import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

from tests.trees import write_folder

TOKEN = "swordfish-0123456789"
LFS_TYPE = "application/vnd.git-lfs+json"
GIT_SETTINGS = {
    "user.name": "developer",
    "user.email": "developer@example.invalid",
    "init.defaultBranch": "main",
    "credential.helper": f"!printf 'username=developer\\npassword={TOKEN}\\n' #",
    "lfs.locksverify": "false",
    "filter.lfs.process": "git-lfs filter-process",
    "filter.lfs.required": "true",
}


def git(folder, *arguments):
    """The real client, with the token."""
    settings = [part for pair in GIT_SETTINGS.items() for part in ("-c", "=".join(pair))]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "HOME": str(folder)}
    done = subprocess.run(
        ["git", "-C", folder, *settings, *arguments], env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


class Server(ThreadingHTTPServer):
    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url, self.seen = f"http://127.0.0.1:{self.server_port}", []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class GitHost(Server):
    def __init__(self, folder):
        super().__init__(HostHandler)
        self.folder, self.objects, self.verified, self.pulls = folder, {}, [], []
        self.comments, self.statuses = [], []
        self.storage_url = self.url
        self.before = {}
        """The end of a path, to a function that runs once before it is answered."""

    def create(self, files, name="game"):
        git(self.folder, "init", "--bare", f"team/{name}.git")
        git(self.folder, "init", name)
        git(self.folder / name, "remote", "add", "origin", self.address(name))
        self.commit(files, "Begin", name)
        return self.address(name)

    def address(self, name="game"):
        return f"{self.url}/team/{name}.git"

    def commit(self, files, message="Change", name="game", links=None):
        """A teammate pushes. `links` are the commits of submodules."""
        clone = self.folder / name
        if self.ask("branch", name=name):
            git(clone, "pull", "-q", self.folder / f"team/{name}.git", "main")
        if files:
            git(write_folder(clone, files), "add", "--", *files)
        for path, commit in (links or {}).items():
            git(clone, "update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")
        git(clone, "commit", "-qm", message)
        if (clone / ".gitattributes").exists():
            git(clone, "lfs", "push", "origin", "main")
        git(clone, "push", "-q", "--no-verify", self.folder / f"team/{name}.git", "main")
        return git(clone, "rev-parse", "HEAD")

    def propose(self, files, number=None, fork=False, links=None):
        """Someone opens a pull request against main, or replaces the commit of that one."""
        clone, number = self.folder / "game", number or len(self.pulls) + 1
        git(clone, "switch", "-q", "--detach")
        git(write_folder(clone, files), "add", ".")
        for path, commit in (links or {}).items():
            git(clone, "update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")
        git(clone, "commit", "-qm", "Propose")
        git(clone, "push", "-qf", self.folder / "team/game.git", f"HEAD:refs/pull/{number}/head")
        commit = git(clone, "rev-parse", "HEAD")
        git(clone, "switch", "-q", "main")
        pull = {"number": number, "html_url": f"{self.url}/team/game/pull/{number}", "fork": fork}
        pull |= {"title": "<b>Faster</b>", "state": "open", "base": "main", "head": "patch"}
        self.pulls[number - 1 : number] = [pull]
        return commit

    def listed(self, pull):
        commit = self.ask("rev-parse", f"refs/pull/{pull['number']}/head")
        head = {"ref": pull["head"], "sha": commit, "repo": {"id": 2 if pull["fork"] else 1}}
        return pull | {"head": head, "base": {"ref": pull["base"], "repo": {"id": 1}}, "user": None}

    def ask(self, *arguments, name="game"):
        return git(self.folder / f"team/{name}.git", *arguments)

    def subjects(self, branch="main"):
        return self.ask("log", "--format=%s", "--first-parent", branch).splitlines()

    def merge(self, number, *, squash):
        pull, clone = self.pulls[number - 1], self.folder / "game"
        git(clone, "fetch", "-q", "origin")
        git(
            clone,
            "merge",
            "--squash" if squash else "--no-ff",
            "--no-commit",
            f"origin/{pull['head']}",
        )
        git(clone, "commit", "-qm", f"{pull['title']} (#{number})")
        git(clone, "push", "-q", "origin", "main")
        merged = git(clone, "rev-parse", "HEAD")
        pull.update(state="closed", merged_at="2026-01-01T00:00:00Z", merge_commit_sha=merged)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.command, self.path, self.headers["Authorization"]))
        self.route(self.rfile.read(int(self.headers["Content-Length"] or 0)))

    do_POST = do_PUT = do_PATCH = do_GET

    def answer(self, status, body=b"", kind="application/json", **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class StorageHandler(Handler):
    """LFS objects on another origin, as on S3. Set the server's `objects`."""

    def route(self, body):
        oid = self.path.rpartition("/")[2]
        if self.command == "GET":
            return self.answer(200, self.server.objects[oid], "application/octet-stream")
        if hashlib.sha256(body).hexdigest() != oid:
            return self.answer(422)
        self.server.objects[oid] = body
        return self.answer(200)


class HostHandler(StorageHandler):
    def route(self, body):
        path, _, query = self.path.partition("?")
        scheme, _, secret = (self.headers["Authorization"] or "").partition(" ")
        if scheme == "Basic":
            secret = base64.b64decode(secret).decode().partition(":")[2]
        if secret != TOKEN:
            return self.answer(401, {"message": "Bad credentials"}, **{"WWW-Authenticate": "Basic"})
        for ending in [ending for ending in self.server.before if path.endswith(ending)]:
            self.server.before.pop(ending)()
        if path.startswith("/objects/"):
            return super().route(body)
        if path == "/verify":
            self.server.verified.append(json.loads(body)["oid"])
            return self.answer(200, {})
        if path.endswith(".git/info/lfs/objects/batch"):
            return self.batch(json.loads(body))
        if found := re.fullmatch(r"/api/v3/repos/team/game/pulls(?:/(\d+))?", path):
            return self.pull_requests(found[1], parse_qs(query), json.loads(body or "{}"))
        if found := re.fullmatch(r"/api/v3/repos/team/game/(issues|statuses)/(.+)", path):
            return getattr(self, found[1])(found[2], parse_qs(query), json.loads(body or "{}"))
        return self.backend(path, query, body)

    def page(self, items, query):
        size, number = int(query.get("per_page", [30])[0]), int(query.get("page", [1])[0])
        return self.answer(200, items[size * (number - 1) : size * number])

    def issues(self, path, query, fields):
        comments, number = self.server.comments, int(re.search(r"\d+", path)[0])
        if self.command == "GET":
            return self.page([one for one in comments if one["issue"] == number], query)
        if (self.command, path) == ("POST", f"{number}/comments"):
            comments.append({"id": len(comments) + 1, "issue": number, **fields})
            return self.answer(201, comments[-1])
        assert (self.command, path) == ("PATCH", f"comments/{number}")
        comments[number - 1].update(fields)
        return self.answer(200, comments[number - 1])

    def statuses(self, commit, query, fields):
        if fields["state"] not in ("error", "failure", "pending", "success"):
            return self.answer(422, {"message": "Validation Failed"})
        self.server.statuses.append({"sha": commit, **fields})
        return self.answer(201, self.server.statuses[-1])

    def batch(self, asked):
        if self.headers["Accept"] != LFS_TYPE:
            return self.answer(406)
        for item in asked["objects"]:
            link = {"href": f"{self.server.storage_url}/objects/{item['oid']}"}
            held = item["oid"] in self.server.objects
            if asked["operation"] == "upload" and not held:
                item["actions"] = {"upload": link, "verify": {"href": f"{self.server.url}/verify"}}
            elif asked["operation"] == "download" and held:
                item["actions"] = {"download": link}
            elif not held:
                item["error"] = {"code": 404, "message": "Object does not exist"}
        return self.answer(200, {"transfer": "basic", "objects": asked["objects"]}, LFS_TYPE)

    def pull_requests(self, number, query, fields):
        pulls = self.server.pulls

        def matching(head, state):
            return [
                p for p in pulls if f"team:{p['head']}" == head and state in ("all", p["state"])
            ]

        if number:
            pulls[int(number) - 1].update(fields)
            return self.answer(200, pulls[int(number) - 1])
        if "base" in query:
            wanted = query["base"][0], query["state"][0]
            found = [one for one in pulls if (one["base"], one["state"]) == wanted]
            return self.page(list(map(self.server.listed, found)), query)
        if self.command == "GET":
            return self.answer(200, matching(query["head"][0], query.get("state", ["open"])[0]))
        pushed = self.server.ask("branch", "--list", fields["head"])
        if matching(f"team:{fields['head']}", "open") or not pushed:
            return self.answer(422, {"message": "Validation Failed", "errors": []})
        number = len(pulls) + 1
        page = f"{self.server.url}/team/game/pull/{number}"
        # Until it is merged, `merge_commit_sha` names a trial merge.
        unmerged = {"state": "open", "merged_at": None, "merge_commit_sha": "f" * 40}
        pulls.append({**fields, "number": number, "html_url": page, **unmerged})
        return self.answer(201, pulls[-1])

    def backend(self, path, query, body):
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "developer",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers["Content-Type"] or "",
            "CONTENT_LENGTH": str(len(body)),
            "HTTP_CONTENT_ENCODING": self.headers["Content-Encoding"] or "",
        }
        command = ["git", "http-backend"]
        output = subprocess.run(command, input=body, env=environment, capture_output=True).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        status = int(headers.get("Status", "200")[:3])
        return self.answer(status, content, headers.get("Content-Type", "text/plain"))
