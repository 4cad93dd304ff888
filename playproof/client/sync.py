"""A folder and its project on a server. Only content that the server lacks is sent."""

import base64
import hashlib
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile

from core.judge.left_out import allowing_for_left_out
from core.verdict import Verdict, counted
from playproof.client import memory
from playproof.client.api import Api, Json, Missing, Say
from playproof.client.folder import Folder
from playproof.client.memory import Link
from workspace.errors import BadInput, Unavailable
from workspace.git.apply import FileUpdate
from workspace.git.archive import zip_chunks
from workspace.git.tree import Tree

LONGEST_NAME = 100
POLL_SECONDS = 0.1


class Sync:
    def __init__(self, api: Api, folder: Folder, say: Say) -> None:
        self._api, self.folder, self._say = api, folder, say
        self._key = str(folder.path)
        self._digest = hashlib.sha256(os.fsencode(folder.path.as_posix())).hexdigest()
        self.last_sent: str | None = None

    @cached_property
    def project(self) -> int:
        """PLAYPROOF_PROJECT, else the one that this folder had before, else a new one."""
        known = memory.link_of(self._api.name, self._key)
        project = self.existing_project or self._create_project()
        if known is None or known.created_at != project["created_at"]:
            identity = {"project": project["id"], "created_at": project["created_at"]}
            Link(server=self._api.name, folder=self._key, **identity).save()
        return project["id"]

    @cached_property
    def existing_project(self) -> Json | None:
        if named := os.environ.get("PLAYPROOF_PROJECT", "").strip():
            if not named.isdecimal():
                raise BadInput("PLAYPROOF_PROJECT has to be a project's number.")
            return self._api.get(f"projects/{int(named)}/")
        known = memory.link_of(self._api.name, self._key)
        if project := known and self._project_of(known):
            return project
        # The editor may have made one.
        following = self._api.get("projects/", folder=self._digest)["results"]
        return next((one for one in following[:1] if self._offer_of(one["id"])["follows"]), None)

    def be_followed(self) -> None:
        body = {"folder": self._digest, "snapshot": self.send(self.folder.snapshot())}
        self._api.request("PUT", f"projects/{self.project}/folder/", json=body)

    def offer(self) -> Json:
        """What the project has gained that the folder, as it was last sent, lacks."""
        return self._offer_of(self.project)

    def confirm(self, offer: Json) -> None:
        body = {
            "folder": self._digest,
            "revision": offer["revision"],
            "snapshot": offer["snapshot"],
        }
        self._api.request("POST", f"projects/{self.project}/folder/collected/", json=body)

    def remember(self, task_id: int) -> None:
        if link := memory.link_of(self._api.name, self._key):
            link.tasks.append(task_id)
            link.save()

    def recall(self, task_id: int | None) -> Json:
        """The folder's latest task, or the one named. A change never goes to the wrong folder."""
        own = memory.link_of(self._api.name, self._key)
        if task_id is None:
            if not (own and own.tasks and self._project_of(own)):
                raise BadInput(
                    f"{self._key} has no task to pick up, and nothing to collect. "
                    "Give a request in quotes."
                )
            task_id = self._accepted_follow_up(own) or own.tasks[-1]
        task: Json = self._api.get(f"tasks/{task_id}/")
        if not task["for_folder"]:
            raise BadInput(f"Task {task_id} is not for a folder. Open it at {task['url']}")
        origin = memory.link_with_task(self._api.name, task_id)
        if origin and origin.folder != self._key:
            if Path(origin.folder).exists():
                raise BadInput(f"Task {task_id} is for another folder: {origin.folder}")
            origin.model_copy(update={"folder": self._key}).save()
            origin.forget()
        self.project = task["project"]
        return task

    def send(self, tree: Tree) -> str:
        """Returns the snapshot's id on the server."""
        route = f"projects/{self.project}"
        files = {path: file._asdict() for path, file in tree.files.items()}
        listing = {"files": files, "folder": self._digest}
        taken = self._api.post(f"{route}/snapshots/", listing)
        unsent = {file.blob for file in tree.files.values()}
        # The server asks for the project's settings first, since they say what it may not have.
        while missing := unsent.intersection(taken["missing"]):
            self._say(f"Sending {counted(len(missing), 'file')}.")
            content = _Blobs(tree, missing)
            headers = {"Content-Type": "application/octet-stream", "Content-Length": content.length}
            self._api.request("POST", f"{route}/blobs/", content=content, headers=headers)
            unsent -= missing
            taken = self._api.post(f"{route}/snapshots/", listing)
        if not taken["snapshot"]:
            raise Unavailable("The server did not keep the files that it was sent.")
        self.last_sent = tree.id
        return taken["snapshot"]

    def updates(self, task_id: int) -> list[FileUpdate]:
        return updates_in(self._api.get(f"tasks/{task_id}/changes/"))

    def verdict(self, only: Sequence[str], frame_rates: bool) -> Verdict:
        tree = self.folder.snapshot()
        snapshot = self.send(tree)
        wanted = {"snapshot": snapshot, "only": list(only), "frame_rates": frame_rates}
        verification = self._api.post(f"projects/{self.project}/verifications/", wanted)
        while verification["status"] == "queued":
            time.sleep(POLL_SECONDS)
            verification = self._api.get(f"verifications/{verification['id']}/")
        if not verification["verdict"]:
            raise Unavailable(verification["error"])
        # The server was sent files only, so it knows nothing of the folder's links.
        verdict = allowing_for_left_out(Verdict.model_validate(verification["verdict"]), tree)
        return verdict.under(self.folder.root)

    def _accepted_follow_up(self, link: Link) -> int | None:
        """One that was started in the portal from a task of this folder, and so is for it too."""
        for listed in self._api.get("tasks/", project=link.project, state="accepted")["results"]:
            task = listed["id"]
            while task and task not in link.tasks:
                task = self._api.get(f"tasks/{task}/")["follows"]
            if task and listed["id"] not in link.tasks:
                self.remember(listed["id"])
                return listed["id"]
        return None

    def _offer_of(self, project: int) -> Json:
        try:
            return self._api.get(f"projects/{project}/folder/", folder=self._digest)
        except Missing:  # The server may be older than this command.
            return {"follows": False, "changes": []}

    def _project_of(self, link: Link) -> Json | None:
        with suppress(Missing):
            project: Json = self._api.get(f"projects/{link.project}/")
            if project["created_at"] == link.created_at:
                return project
        return None

    def _create_project(self) -> Json:
        game = self.folder.snapshot()
        name = "".join(filter(str.isprintable, self.folder.path.name)).strip()[:LONGEST_NAME]
        self._say(f"Creating the project {name}: {counted(len(game.files), 'file')}.")
        with TemporaryFile() as archive:
            archive.writelines(zip_chunks(game, "game"))
            archive.flush()  # Its length is taken from the disk.
            files = {"archive": ("game.zip", archive)}
            data = {"name": name or "Game", "folder": self._digest}
            return self._api.create("projects/", data=data, files=files)


def updates_in(changes: Json) -> list[FileUpdate]:
    return [
        FileUpdate(
            file["path"],
            file["old"],
            None if file["content"] is None else base64.b64decode(file["content"]),
            file["executable"],
        )
        for file in changes["files"]
    ]


@dataclass(frozen=True)
class _Blobs:
    """A request's body that holds one file in memory at a time, and can be sent again."""

    tree: Tree
    blobs: set[str]

    @property
    def length(self) -> str:
        return str(sum(map(len, self)))

    def __iter__(self) -> Iterator[bytes]:
        for blob in self.blobs:
            content = self.tree.blob(blob)
            yield b"%d\n" % len(content)
            yield content
