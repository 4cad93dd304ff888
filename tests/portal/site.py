"""What a case of `test_templates.py` is given: people, a project, and a way to open pages."""

import io
from functools import cached_property
from html import unescape

import PIL.Image
from django.conf import settings
from django.test import Client

from core.judge.comparison import Comparison
from core.verdict import Check, Verdict
from services.accounts.models import User
from services.projects.models import Membership, Project, Role
from services.tasks.models import Approval, Task
from workspace.git.tree import Tree

FILES = {"project.godot": b"config_version=5\n", "player.gd": b"extends Node\nvar speed = 1\n"}
MEND = {"player.gd": b"extends Node\nvar speed = 2\n"}


def png(size=(16, 16), colour="teal"):
    file = io.BytesIO()
    PIL.Image.new("RGBA", size, colour).save(file, "PNG")
    return file.getvalue()


def change(row, **fields):
    for name, value in fields.items():
        setattr(row, name, value)
    row.save()
    return row


class Site:
    """Rows are made directly, so a case can show any state without working its way there."""

    def __init__(self, patch):
        self.patch = patch
        self.admin = User.objects.create_superuser("admin")
        self.viewer, self.developer, self.maintainer = [
            User.objects.create_user(name) for name in ("viewer", "developer", "maintainer")
        ]
        self._clients = {None: Client(raise_request_exception=False, SERVER_NAME="localhost")}

    def get(self, url, *shown, user="admin", status=200, data=None, **options):
        """Opens a page, as nobody if `user` is None, and looks for each of `shown` in it."""
        if user not in self._clients:
            self._clients[user] = Client(SERVER_NAME="localhost")
            self._clients[user].force_login(User.objects.get(username=user))
        client = self._clients[user]
        response = (client.get if data is None else client.post)(url, data, follow=True, **options)
        assert response.status_code == status, response.text[-2500:]
        text = unescape(response.text)
        missing = [one for one in shown if one not in text]
        assert not missing, f"{url} does not show {missing}"
        return text

    def post(self, url, data, *shown, **options):
        return self.get(url, *shown, data=data, **options)

    def set(self, **values):
        """Django's settings, until the case ends."""
        for name, value in values.items():
            self.patch.setattr(settings, name, value)

    def set_model(self):
        self.patch.setenv("PLAYPROOF_MODEL", "openai:first")
        self.patch.setenv("PLAYPROOF_MODEL_KEY", "sk-unused")

    @cached_property
    def project(self):
        return self.make_project()

    @property
    def url(self):
        return f"/projects/{self.project.id}/"

    def make_project(self, engine="godot", files=FILES, **fields):
        project = Project(**{"name": "Coin Dash", "engine": engine} | fields)
        tree = Tree.empty(project.repository.git).with_files(files)
        head = project.repository.commit(
            tree, parent=None, root=project.root, message="Import", author="maintainer"
        )
        change(project, head=head)
        for user, role in zip([self.viewer, self.developer, self.maintainer], Role, strict=True):
            Membership.objects.create(project=project, user=user, role=role)
        return project

    def commit(self, files, message="Change"):
        project = self.project
        tree = project.tree_at(project.head).with_files(files)
        head = project.repository.commit(
            tree, parent=project.head, root=project.root, message=message, author="developer"
        )
        return change(project, head=head).head

    def task(self, state="editing", files=None, **fields):
        project = self.project
        usual = {"kind": "fix", "title": "Too slow", "request": "Too slow", "approval": "manual"}
        return Task.objects.create(
            **usual | {"author": self.developer} | fields,
            project=project,
            state=state,
            base_commit=project.head,
            tree=project.tree_at(project.head).with_files(files or {}).id,
        )

    def page(self, task, *shown, **options):
        return self.get(f"/tasks/{task.id}/", *shown, **options)

    def approval(self, task):
        return Approval.objects.create(task=task, subject="plan", number=1, approved=True)

    def event(self, task, kind, **data):
        change(task, last_event=task.last_event + 1)
        task.events.create(number=task.last_event, kind=kind, data=data)

    def verification(self, tree=None, **fields):
        tree = tree or self.project.tree_at(self.project.head).id
        usual = {"checks": [Check(name="build", status="passed")], "verifier": "1"}
        verdict = Verdict(engine=self.project.engine, tree=tree, toolchain="1", **usual | fields)
        return self.project.verifications.create(
            tree=tree, status=verdict.status, data=verdict.model_dump(mode="json")
        )

    def candidate(self, task, before=None, after=None, review=None, **comparison):
        """With no `comparison`, it has not been verified. `before` and `after` fill verdicts."""
        candidate = task.candidates.create(
            number=task.candidates.count() + 1,
            summary="Doubled the speed.",
            base_commit=task.base_commit,
            tree=task.tree,
            review=review,
        )
        if not comparison:
            return candidate
        return change(
            candidate,
            base_verification=self.verification(**before or {}),
            verification=self.verification(task.tree, **after or {}),
            comparison_data=Comparison(**comparison).model_dump(mode="json"),
        )
