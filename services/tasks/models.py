from django.db import models
from django.utils.translation import gettext_lazy as _

from core.judge.comparison import Comparison
from services.accounts.models import User
from services.fields import JSONField, TextField
from services.jobs.models import last_position
from services.projects.models import Project, Verification
from services.tasks.states import State
from workspace.git.tree import Tree
from workspace.messages import restored

STEP_LIMIT = 300
MINUTE_LIMIT = 120


class Kind(models.TextChoices):
    ASK = "ask", _("Ask")
    EDIT = "edit", _("Edit")
    FIX = "fix", _("Fix")
    FEATURE = "feature", _("Feature")
    CREATE = "create", _("Create")
    CHANGE = "change", _("Direct change")


class ApprovalMode(models.TextChoices):
    MANUAL = "manual", _("Manual")
    AUTO = "auto", _("Auto")


class Accept(models.TextChoices):
    PROVEN = "proven", _("Proven")
    INSPECTED = "inspected", _("Inspected")
    CHECKED = "checked", _("Checked")


class Task(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="tasks")
    author = models.ForeignKey(User, models.PROTECT, related_name="tasks")
    kind = models.CharField(max_length=10, choices=Kind)
    title = TextField()
    request = TextField()
    goals = JSONField(default=list)
    approval = models.CharField(max_length=10, choices=ApprovalMode)
    accept = models.CharField(max_length=10, choices=Accept, default=Accept.PROVEN)
    """The least standing that auto approval accepts."""
    priority = models.IntegerField(default=0)
    position = models.BigIntegerField(default=last_position)
    model = TextField(blank=True)
    """`provider:model`, for all roles. Empty: each role's own."""
    effort = models.CharField(max_length=10, blank=True)
    follows = models.ForeignKey("self", models.SET_NULL, null=True, related_name="follow_ups")
    setup = JSONField(default=dict)
    """Art, frame rate and preflight: a `services.tasks.setup.Setup`."""
    gate = JSONField(null=True)
    """The gate's latest report on its work: a `core.judge.gate.report.Report`."""

    state = models.CharField(max_length=20, choices=State)
    reason = TextField(blank=True)
    """Why it is blocked or rejected, or why auto approval left it to a person."""
    wording = JSONField(default=dict)
    """The code and parameters behind the reason: see `workspace.messages`."""
    resume_state = models.CharField(max_length=20, choices=State, blank=True)
    answer = TextField(blank=True)

    folder_commit = models.CharField(max_length=40, blank=True)
    """The latest snapshot of a person's folder, if the change is for that and not for the head."""
    base_commit = models.CharField(max_length=40)
    tree = models.CharField(max_length=40)
    """The game as the agent has edited it so far."""
    conflicts = JSONField(default=list)
    applied_commit = models.CharField(max_length=40, blank=True)
    sandbox_holder = models.CharField(max_length=200, blank=True)
    tool_memory = JSONField(default=dict)
    """For each state, the `memory` of a `core.tools.Context`."""

    repairs = models.PositiveIntegerField(default=0)
    refused_plans = models.PositiveIntegerField(default=0)
    steps = models.PositiveIntegerField(default=0)
    step_limit = models.PositiveIntegerField(default=STEP_LIMIT)
    seconds = models.FloatField(default=0)
    """What the model and its tools took. Waiting for a person or a worker does not count."""
    minute_limit = models.PositiveIntegerField(default=MINUTE_LIMIT)
    dollar_limit = models.DecimalField(max_digits=14, decimal_places=8, null=True)
    budget = JSONField(default=dict)
    """What was asked for at the start, and is granted again when a limit has been reached."""
    last_event = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        indexes = [models.Index(fields=["state", "project"])]

    @property
    def worded_reason(self) -> str:
        reason: str = restored({"reason": self.reason, "wording": self.wording})["reason"]
        return reason

    @property
    def base_tree(self) -> Tree:
        return self.project.tree_at(self.base_commit)

    @property
    def working_tree(self) -> Tree:
        return self.project.repository.tree(self.tree)

    @property
    def upstream(self) -> str:
        """The commit that the change has to fit in the end."""
        return self.folder_commit or self.project.head

    @property
    def kind_name(self) -> str:
        return self.project.game_engine.kind_names.get(self.kind) or self.get_kind_display()

    @property
    def by_hand(self) -> bool:
        """Whether the work so far is a person's own, which no model has been asked to touch."""
        return self.kind == Kind.CHANGE and not self.steps

    @property
    def has_reviewer(self) -> bool:
        return not (self.by_hand or self.kind == Kind.EDIT)

    @property
    def brief(self) -> "Brief | None":
        return self.briefs.last()

    @property
    def plan(self) -> "Plan | None":
        return self.plans.last()

    @property
    def approved_plan(self) -> "Plan | None":
        # Every edit asks, and the ORM takes five times as long.
        approved = "SELECT * FROM tasks_plan WHERE task_id = %s AND approval_id IS NOT NULL"
        for plan in Plan.objects.raw(f"{approved} ORDER BY number DESC LIMIT 1", [self.id]):
            plan.task = self
            return plan
        return None

    @property
    def candidate(self) -> "Candidate | None":
        return self.candidates.last()

    @property
    def action(self) -> "Action | None":
        return self.actions.last()


class Attachment(models.Model):
    """A log or a save file that came with the request."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="attachments")
    name = TextField()
    text = TextField()
    blob = models.CharField(max_length=40, default="")
    """Its exact bytes, in the project's repository."""


class Approval(models.Model):
    """A decision on one exact brief, plan, action or candidate, which never change afterwards."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="approvals")
    subject = models.CharField(max_length=20)
    number = models.PositiveIntegerField()
    approved = models.BooleanField()
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    """None when the project's policy decided."""
    comment = TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Proposal(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="%(class)ss")
    number = models.PositiveIntegerField()
    approval = models.ForeignKey(Approval, models.CASCADE, null=True, related_name="+")
    """Set only by a yes."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["task", "number"], name="one_%(class)s")]


class Brief(Proposal):
    text = TextField()
    requirements = JSONField()


class Plan(Proposal):
    summary = TextField()
    files = JSONField()
    playtests = JSONField(default=dict)
    """Path to text. They are written for the implementer, who cannot change them."""
    proves = JSONField(default=dict)
    """A playtest's path to the numbers of the requirements that it shows."""
    trial = JSONField(null=True)
    """How the playtests went on the base: a `core.judge.trial.Trial`."""
    unproven = TextField(blank=True)
    """Why the planner offers no playtest that fails on the base."""
    gate = JSONField(null=True)
    """What the gate is to demand: a `core.gate_terms.Terms`."""
    design = TextField(blank=True)


class Candidate(Proposal):
    summary = TextField()
    base_commit = models.CharField(max_length=40)
    tree = models.CharField(max_length=40)
    verification = models.ForeignKey(Verification, models.CASCADE, null=True, related_name="+")
    base_verification = models.ForeignKey(Verification, models.CASCADE, null=True, related_name="+")
    comparison_data = JSONField(null=True)
    review = JSONField(null=True)
    """`approve` and `findings`."""

    @property
    def comparison(self) -> Comparison | None:
        return Comparison.model_validate(self.comparison_data) if self.comparison_data else None

    @property
    def commit_message(self) -> str:
        return f"{self.task.title}\n\n{self.summary}\n\nPlayproof-Task: {self.task_id}"

    @property
    def trees(self) -> tuple[Tree, Tree]:
        """Before and after."""
        project = self.task.project
        return project.tree_at(self.base_commit), project.repository.tree(self.tree)


class Action(Proposal):
    """One tool call that needs approval, such as a command."""

    class Status(models.TextChoices):
        ASKED = "asked"
        APPROVED = "approved"
        REFUSED = "refused"
        STARTED = "started"
        DONE = "done"

    state = models.CharField(max_length=20, choices=State)
    """Where the task goes back to."""
    call_id = TextField()
    tool = TextField()
    arguments = TextField()
    summary = TextField()
    """The call as a person is shown it."""
    status = models.CharField(max_length=10, choices=Status, default=Status.ASKED)
    feedback = TextField(blank=True)


class Remark(models.Model):
    """What a person adds to the request. Every role that works afterwards hears it."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="remarks")
    text = TextField(blank=True)


class Picture(models.Model):
    """An image that a person attached to a remark, or that a tool returned."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="pictures")
    remark = models.ForeignKey(Remark, models.CASCADE, null=True, related_name="pictures")
    caption = TextField(blank=True)
    media_type = models.CharField(max_length=20)
    data = models.BinaryField()

    class Meta:
        ordering = ["id"]


class Thread(models.Model):
    """What stays the same through a conversation, which caches and signed reasoning rely on."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="threads", db_index=False)
    conversation = models.CharField(max_length=40)
    system = TextField()
    tools = TextField()
    """JSON as text, since PostgreSQL's own type would reorder the keys."""
    last_remark = models.BigIntegerField(default=0)
    room = models.PositiveIntegerField(null=True)
    """How many characters fit, once the model has refused more."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "conversation"], name="one_thread")]


class Event(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="events", db_index=False)
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=20)
    data = JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["task", "number"], name="one_event")]


class Message(models.Model):
    """One entry of what a role and its model said to each other, as JSON."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="messages", db_index=False)
    conversation = models.CharField(max_length=40)
    data = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["task", "conversation", "id"])]


class Note(models.Model):
    """Something to tell a role before its next step: feedback, a failed verdict, a conflict."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="notes")
    role = models.CharField(max_length=20)
    text = TextField()


class Spend(models.Model):
    """One request to a model."""

    task = models.ForeignKey(Task, models.SET_NULL, null=True, related_name="spends")
    project = models.ForeignKey(Project, models.CASCADE, related_name="spends")
    model = models.CharField(max_length=200)
    input_tokens = models.PositiveIntegerField()
    output_tokens = models.PositiveIntegerField()
    cached_tokens = models.PositiveIntegerField()
    cost = models.DecimalField(max_digits=14, decimal_places=8, null=True)
    """In US dollars. None when the model's price is unknown."""
    created_at = models.DateTimeField(auto_now_add=True)
