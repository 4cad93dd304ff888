"""Getting an accepted change to where it belongs: a person's folder, a remote, or the head."""

from typing import Protocol

from services.delivery import to_folder, to_head, to_remote
from services.jobs.queue import Claim
from services.remotes.tracked_branch import remote_of
from services.tasks.models import Task


class Destination(Protocol):
    def deliver(self, claim: Claim, task: Task, identity: tuple[str, str]) -> None:
        """Moves the task on if it `is_deliverable`. May be cut off anywhere and run again."""


def destination_of(task: Task) -> Destination:
    if task.folder_commit:
        return to_folder
    return to_remote if remote_of(task.project_id) else to_head
