"""Git LFS: pointers, and the batch API with its basic transfers."""

import hashlib
import io
import json
import re
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from urllib.request import url2pathname

import httpx
from pydantic import BaseModel, ValidationError

from workspace.atomic_write import write_whole
from workspace.errors import BadInput
from workspace.git.access import MAX_REDIRECTS, Access, chunks_of, is_http, json_of, origin
from workspace.git.objects import store_blob, touch
from workspace.git.settings import sections
from workspace.git.tree import File, Tree
from workspace.messages import say

BATCH = 100
AT_ONCE = 8
LARGEST_POINTER = 1024
MEDIA_TYPE = "application/vnd.git-lfs+json"
JSON_HEADERS = {"Accept": MEDIA_TYPE, "Content-Type": MEDIA_TYPE}
_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n"
    rb"oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,18})\s*"
)


class Pointer(NamedTuple):
    oid: str
    size: int

    @classmethod
    def in_file(cls, tree: Tree, file: File) -> "Pointer | None":
        found = tree.size(file) < LARGEST_POINTER and _POINTER.fullmatch(tree.blob(file.blob))
        return cls(found[1].decode(), int(found[2])) if found else None

    @property
    def text(self) -> bytes:
        version = "version https://git-lfs.github.com/spec/v1"
        return f"{version}\noid sha256:{self.oid}\nsize {self.size}\n".encode()


class _Action(BaseModel):
    href: str
    header: dict[str, str] | None = None


class _Object(BaseModel):
    oid: str
    authenticated: bool | None = None
    actions: dict[str, _Action] | None = None
    error: dict | None = None


class _Batch(BaseModel):
    objects: list[_Object]


class Store:
    """The LFS objects of the repository whose whole tree is `tree`. Ours are plain git blobs."""

    def __init__(self, tree: Tree, access: Access) -> None:
        self._tree, self._access = tree, access
        self._index = Path(tree.git.path, "lfs-blobs")
        usual = access.url.rstrip("/").removesuffix(".git") + ".git/info/lfs"
        configured = sections(tree, ".lfsconfig")
        self._url = (
            configured["lfs", ""].get("url") or configured["remote", "origin"].get("lfsurl")
        ) or usual

    def blob_of(self, pointer: Pointer) -> str | None:
        entry = self._index / f"{pointer.oid}-{pointer.size}"
        blob, git = entry.exists() and entry.read_text(), self._tree.git
        return blob if blob and (touch(git, blob) or blob in git) else None

    def pointer_to(self, file: File) -> Pointer:
        content = self._tree.blob(file.blob)
        pointer = Pointer(hashlib.sha256(content).hexdigest(), len(content))
        self._remember(pointer, file.blob)
        return pointer

    def download(self, paths: Mapping[Pointer, str]) -> None:
        """Fetches those that are not here yet. `paths` are for messages."""
        missing = [pointer for pointer in paths if not self.blob_of(pointer)]
        if not is_http(self._url) and not is_http(self._access.url):
            for pointer in missing:
                self._copy_from_disk(pointer, paths[pointer])
            return
        with ThreadPoolExecutor(AT_ONCE) as pool:
            for answers in self._batches("download", missing, paths):
                list(
                    pool.map(self._get, answers, answers.values(), [paths[one] for one in answers])
                )

    def upload(self, paths: Mapping[Pointer, str], branch: str) -> None:
        for answers in self._batches("upload", paths, paths, {"name": f"refs/heads/{branch}"}):
            for pointer, answer in answers.items():
                # With no action, the server has it already.
                if upload := (answer.actions or {}).get("upload"):
                    content = io.BytesIO(self._tree.blob(str(self.blob_of(pointer))))
                    headers = {"Content-Type": "application/octet-stream"}
                    self._send("PUT", answer, upload, headers, content, paths[pointer])
                if upload and (verify := (answer.actions or {}).get("verify")):
                    body = io.BytesIO(json.dumps(pointer._asdict()).encode())
                    self._send("POST", answer, verify, JSON_HEADERS, body, paths[pointer])

    def _batches(
        self,
        operation: str,
        pointers: Collection[Pointer],
        paths: Mapping[Pointer, str],
        ref: dict | None = None,
    ) -> Iterator[dict[Pointer, _Object]]:
        """Each is asked for when the last is done, since the links in it expire."""
        listed, batch = list(pointers), _Action(href=f"{self._url.rstrip('/')}/objects/batch")
        for start in range(0, len(listed), BATCH):
            asked = listed[start : start + BATCH]
            objects = [pointer._asdict() for pointer in asked]
            body = {"operation": operation, "transfers": ["basic"], "objects": objects}
            content = io.BytesIO(json.dumps(body | ({"ref": ref} if ref else {})).encode())
            with self._open("POST", batch, JSON_HEADERS, content, paths[asked[0]]) as response:
                try:
                    answers = {o.oid: o for o in _Batch.model_validate(json_of(response)).objects}
                except ValidationError:
                    raise BadInput(
                        say("lfs-unreadable", "The Git LFS server's answer cannot be read.")
                    ) from None
            for pointer in asked:
                answer = answers.get(pointer.oid)
                if error := answer.error if answer else {"message": "No answer."}:
                    why = self._access.redacted(error.get("message"))
                    raise BadInput(
                        say(
                            "lfs-failed",
                            "Git LFS cannot {operation} {paths}: {why}",
                            operation=operation,
                            paths=paths[pointer],
                            why=why,
                        )
                    )
            yield {pointer: answers[pointer.oid] for pointer in asked}

    def _get(self, pointer: Pointer, answer: _Object, path: str) -> None:
        action = (answer.actions or {}).get("download")
        if action is None:
            raise BadInput(
                say("lfs-not-offered", "The Git LFS server does not offer {path}.", path=path)
            )
        with (
            self._open("GET", action, {}, None, path, signed=not answer.authenticated) as response,
            TemporaryFile(dir=self._tree.git.path) as file,
        ):
            for chunk in response.iter_bytes():
                file.write(chunk)
                if file.tell() > pointer.size:
                    break
            self._keep(pointer, file, path)

    def _copy_from_disk(self, pointer: Pointer, path: str) -> None:
        url, oid = self._access.url, pointer.oid
        folder = Path(url2pathname(url.removeprefix("file://")) if "://" in url else url)
        for git_folder in (folder / ".git", folder):
            if (stored := git_folder / "lfs" / "objects" / oid[:2] / oid[2:4] / oid).is_file():
                with stored.open("rb") as file:
                    return self._keep(pointer, file, path)
        raise BadInput(
            say(
                "lfs-not-pulled",
                "That folder lacks the content of {path}. Run `git lfs pull` in it.",
                path=path,
            )
        )

    def _keep(self, pointer: Pointer, file: IO[bytes], path: str) -> None:
        digest = hashlib.sha256()
        for chunk in chunks_of(file):
            digest.update(chunk)
        if Pointer(digest.hexdigest(), file.tell()) != pointer:
            raise BadInput(
                say(
                    "lfs-mismatch",
                    "What Git LFS holds for {path} does not match its pointer.",
                    path=path,
                )
            )
        file.seek(0)
        self._remember(pointer, store_blob(self._tree.git, file, pointer.size))

    def _remember(self, pointer: Pointer, blob: str) -> None:
        self._index.mkdir(exist_ok=True)
        write_whole(self._index / f"{pointer.oid}-{pointer.size}", blob.encode())

    def _send(
        self,
        method: str,
        answer: _Object,
        action: _Action,
        headers: Mapping[str, str],
        body: io.BytesIO,
        path: str,
    ) -> None:
        with self._open(method, action, headers, body, path, signed=not answer.authenticated):
            pass

    @contextmanager
    def _open(
        self,
        method: str,
        action: _Action,
        headers: Mapping[str, str],
        body: io.BytesIO | None,
        path: str,
        *,
        signed: bool = True,
    ) -> Iterator[httpx.Response]:
        try:
            url = httpx.URL(action.href)
            sent = httpx.Headers(headers)
            sent.update(action.header)
        except (httpx.InvalidURL, UnicodeError):
            raise BadInput(
                say("lfs-address", "The Git LFS address of {path} is not valid.", path=path)
            ) from None
        sent.pop("Transfer-Encoding", None)
        if body:
            sent["Content-Length"] = str(body.seek(0, io.SEEK_END))
        for _ in range(MAX_REDIRECTS + 1):
            content = chunks_of(body) if body else b""
            with self._access.request(method, url, sent, content, signed=signed) as response:
                if response.is_success:
                    yield response
                    return
                if not response.has_redirect_location:
                    said = json_of(response)
                    why = self._access.redacted(
                        said.get("message", "") if type(said) is dict else ""
                    )
                    status = response.status_code
                    raise BadInput(
                        say(
                            "lfs-refused",
                            "Git LFS at {host} refused {path} (HTTP {status}). {why}",
                            host=url.host,
                            path=path,
                            status=status,
                            why=why,
                        )
                    )
                url, former = url.join(response.headers["Location"]), url
            if origin(url) != origin(former):
                sent.pop("Authorization", None)
        raise BadInput(
            say(
                "lfs-redirects",
                "The Git LFS address of {path} redirects too many times.",
                path=path,
            )
        )
