from django.db import models
from django.utils.translation import gettext_lazy as _

from core.judge.comparison import Comparison
from core.judge.report.contents import Report, report_of
from core.verdict import Verdict
from services.accounts.models import User
from services.fields import JSONField, TextField
from services.projects.models import Project
from services.secrets import decrypt
from workspace.git.access import Access
from workspace.git.remote_content import Border


class Delivery(models.TextChoices):
    PUSH = "push", _("Push to the branch")
    PULL_REQUEST = "pull_request", _("Open a GitHub pull request")


class Judging(models.TextChoices):
    NONE = "none", _("Do not judge them")
    BRANCHES = "branches", _("Judge them; a fork's only after a click")
    ALL = "all", _("Judge them, those of forks too")


class Remote(models.Model):
    """The branch that a project follows. What it holds is the truth."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    url = TextField()
    branch = TextField()
    """Empty until the first fetch has found the default one."""
    delivery = models.CharField(max_length=20, choices=Delivery)
    username = TextField(blank=True)
    encrypted_token = TextField(blank=True)
    trusted = models.BooleanField(default=False)
    allow_local = models.BooleanField(default=False)
    judging = models.CharField(max_length=10, choices=Judging, default=Judging.NONE)
    """Of the open pull requests against the branch."""

    commit = models.CharField(max_length=40, blank=True)
    """The remote's commit that the project's head stands for."""
    fetched_at = models.DateTimeField(null=True)
    problem = TextField(blank=True)
    """Why the last fetch failed."""

    @property
    def has_token(self) -> bool:
        return bool(self.encrypted_token)

    @property
    def access(self) -> Access:
        token = decrypt(self.encrypted_token)
        return Access(self.url, self.username, token, self.trusted, self.allow_local)

    @property
    def border(self) -> Border:
        return Border(self.project.repository, self.access, self.project.root)


class OutgoingChange(models.Model):
    """A change on its way to the remote. Its commit is stored before it is pushed.

    So after a kill, a look at the remote tells whether it arrived.
    """

    class Status(models.TextChoices):
        SENDING = "sending", _("Sending")
        OPEN = "open", _("Open")
        ARRIVED = "arrived", _("Arrived")
        CLOSED = "closed", _("Closed")
        FAILED = "failed", _("Failed")

    project = models.ForeignKey(Project, models.CASCADE, related_name="outgoing_changes")
    task = models.ForeignKey(
        "tasks.Task", models.SET_NULL, null=True, related_name="outgoing_changes"
    )
    candidate = models.PositiveIntegerField(null=True)
    reverts = models.CharField(max_length=40, blank=True)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    title = TextField()
    status = models.CharField(max_length=10, choices=Status, default=Status.SENDING)
    problem = TextField(blank=True)

    onto = models.CharField(max_length=40, blank=True)
    commit = models.CharField(max_length=40, blank=True)
    branch = TextField(blank=True)
    """The pull request's own branch. Empty for a push to the tracked one."""
    number = models.PositiveIntegerField(null=True)
    url = TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)


class PullCheck(models.Model):
    """The judgement on the latest commit of a pull request, or the promise of one."""

    class Status(models.TextChoices):
        HELD = "held", _("From a fork")
        QUEUED = "queued", _("Checking")
        PASSED = "passed", _("Passed")
        FAILED = "failed", _("Failed")
        UNVERIFIED = "unverified", _("Unverified")

    remote = models.ForeignKey(Remote, models.CASCADE, related_name="pull_checks")
    number = models.PositiveIntegerField()
    title = TextField()
    author = TextField(blank=True)
    url = TextField()
    is_fork = models.BooleanField(default=False)
    closed_at = models.DateTimeField(null=True)

    commit = models.CharField(max_length=40)
    status = models.CharField(max_length=10, choices=Status)
    waived_by = TextField(blank=True)
    """Who let this commit change tests and settings."""
    problem = TextField(blank=True)
    """Why there is no judgement at all."""
    data = JSONField(null=True)
    pictures = models.CharField(max_length=40, blank=True)
    """The git tree that holds them."""

    posted_status = models.CharField(max_length=64, blank=True)
    posted_comment = models.CharField(max_length=64, blank=True)
    """Digests of what GitHub has been told."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["remote", "number"], name="one_pull_check")]

    @property
    def report(self) -> Report | None:
        if not self.data:
            return None
        verdict = Verdict.model_validate(self.data["verdict"])
        return report_of(verdict, Comparison.model_validate(self.data["comparison"]))

    @property
    def is_waivable(self) -> bool:
        return bool(self.data and self.data["waivable"] and not self.waived_by)


UNDER_WAY = (OutgoingChange.Status.SENDING, OutgoingChange.Status.OPEN)
