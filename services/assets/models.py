from decimal import Decimal
from functools import cached_property

from django.db import models
from django.utils.translation import gettext_lazy as _

from core.media.facts import Facts
from core.media.orders import Order, SpriteAction
from services.accounts.models import User
from services.fields import JSONField, TextField
from services.projects.models import Project
from workspace.git.tree import Tree


class Kind(models.TextChoices):
    IMAGE = "image", _("Image")
    MUSIC = "music", _("Music")
    SPEECH = "speech", _("Speech")
    EFFECT = "effect", _("Sound effect")
    MODEL = "model", _("3D model")
    SOUND = "sound", _("Sound")
    """Imported, so nothing says what it is for."""


class Origin(models.TextChoices):
    GENERATED = "generated", _("Generated")
    PROCEDURAL = "procedural", _("Made in code")
    IMPORTED = "imported", _("Imported")


class MediaChoice(models.Model):
    """The provider that an administrator chose for one kind of asset."""

    kind = models.CharField(max_length=10, unique=True)
    provider = models.CharField(max_length=20)
    model = models.CharField(max_length=200, blank=True)
    url = models.CharField(max_length=2000)
    encrypted_key = models.TextField(blank=True)
    price = models.DecimalField(max_digits=12, decimal_places=6, null=True)


class AssetJob(models.Model):
    class State(models.TextChoices):
        WORKING = "working", _("Working")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Stopped")

    project = models.ForeignKey(Project, models.CASCADE, related_name="asset_jobs")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    task = models.ForeignKey("tasks.Task", models.SET_NULL, null=True, related_name="asset_jobs")
    call = models.CharField(max_length=64, blank=True)
    """The digest of the order as the agent gave it, by which a turn that starts over finds it."""
    awaited = models.BooleanField(default=False)
    """Whether a call of its task's agent is still to be answered with it."""
    order_data = JSONField()
    tree = models.CharField(max_length=40)
    """The game that the order's source is read from."""
    state = models.CharField(max_length=10, choices=State, default=State.WORKING)
    percent = models.PositiveSmallIntegerField(default=0)
    message = TextField(blank=True)
    """What it is doing, or why it failed."""
    decisions = JSONField(default=dict)
    """What has to come out the same each time that the job starts over."""
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    @cached_property
    def order(self) -> Order:
        return Order.model_validate(self.order_data)

    @property
    def cost(self) -> Decimal | None:
        """In US dollars. None if the price of one of its requests is unknown."""
        costs = [one.spend.cost if one.spend else None for one in self.receipts.all()]
        return None if None in costs else sum(filter(None, costs), Decimal(0))

    @property
    def can_resume(self) -> bool:
        """Not if the answers that it has, or one that it lost, would only fail it again."""
        if self.state not in (self.State.FAILED, self.State.CANCELLED):
            return False
        return not (self.decisions.get("dead_end") or self.receipts.filter(answer=None).exists())


class Receipt(models.Model):
    """One paid request. The row is there before the request is sent."""

    job = models.ForeignKey(AssetJob, models.CASCADE, related_name="receipts")
    step = models.CharField(max_length=100)
    service = TextField()
    """Who was asked: `provider:model` and its address."""
    spend = models.ForeignKey("tasks.Spend", models.SET_NULL, null=True, related_name="+")
    answer = models.BinaryField(null=True)
    """None until the provider has answered. Emptied when the job is done."""
    ticket = TextField(blank=True)
    """The provider's own id for work that has to be polled."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "step"], name="paid_once")]


class Asset(models.Model):
    """The host's own record of a file. Nothing in a project can write or change one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="assets")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    task = models.ForeignKey("tasks.Task", models.SET_NULL, null=True, related_name="assets")
    job = models.ForeignKey(AssetJob, models.SET_NULL, null=True, related_name="assets")
    copy_of = models.ForeignKey("self", models.CASCADE, null=True, related_name="copies")
    """The asset that the host scaled or converted, to stand in the place of an older file."""
    path = TextField()
    """Its place in the generated-assets folder, where it may not be yet."""
    sha256 = models.CharField(max_length=64)
    blob = models.CharField(max_length=40)
    thumbnail = models.CharField(max_length=40)
    kind = models.CharField(max_length=10, choices=Kind)
    origin = models.CharField(max_length=10, choices=Origin)
    provider = TextField(blank=True)
    """`provider:model`, if it was generated."""
    source = TextField(blank=True)
    """The name of the imported file, or the path of the one that it was made from."""
    facts_data = JSONField()
    notes = JSONField(default=list)
    """What was measured and mended while it was made."""
    review = JSONField(null=True)
    """`passes`, `score` and `issues`, from a vision model."""
    listed = models.BooleanField(default=True)
    """Taking it out of the library keeps the record."""
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["project", "sha256"])]

    @cached_property
    def facts(self) -> Facts:
        return Facts.model_validate(self.facts_data)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def actions(self) -> list[SpriteAction]:
        """One for each row, if it is an animation's sheet. A failed order's drafts are not."""
        job = self.job
        is_sheet = job and job.state == AssetJob.State.DONE and job.order.make == "animation"
        return job.order.actions if job and is_sheet else []

    def read(self, *, thumbnail: bool = False) -> bytes:
        blob = self.thumbnail if thumbnail else self.blob
        return Tree.empty(self.project.repository.git).blob(blob)
