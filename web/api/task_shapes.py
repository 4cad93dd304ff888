"""How a task and its parts look in JSON."""

from functools import partial

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core.judge.comparison import Comparison
from services.tasks import budgets
from services.tasks.models import Action, Brief, Candidate, Plan, Proposal, Task
from services.tasks.overview.file_browser import Version
from services.tasks.overview.queue_order import Priority
from services.tasks.review.footage import footage_of
from services.tasks.review.requirements import standings
from web.api.base import NamedChoice
from web.api.verifications import VerdictField
from web.links import link
from workspace.git import diff


def texts() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


@extend_schema_field(Comparison)  # type: ignore[arg-type]
class ComparisonField(serializers.JSONField):
    pass


class ProposalSerializer(serializers.ModelSerializer):
    approved = serializers.SerializerMethodField()

    def get_approved(self, proposal: Proposal) -> bool:
        return proposal.approval_id is not None


class BriefSerializer(ProposalSerializer):
    requirements = texts()

    class Meta:
        model = Brief
        fields = ["number", "approved", "text", "requirements"]


class PlanSerializer(ProposalSerializer):
    files = texts()
    playtests = serializers.DictField(child=serializers.CharField())

    class Meta:
        model = Plan
        fields = [
            "number",
            "approved",
            "summary",
            "files",
            "playtests",
            "proves",
            "unproven",
            "gate",
            "design",
            "trial",
        ]


class ActionSerializer(ProposalSerializer):
    class Meta:
        model = Action
        fields = ["number", "approved", "tool", "arguments", "summary"]


class ReviewSerializer(serializers.Serializer):
    approve = serializers.BooleanField()
    findings = texts()


class CandidateSerializer(ProposalSerializer):
    verdict = VerdictField(source="verification.data", allow_null=True)
    base_verdict = VerdictField(source="base_verification.data", allow_null=True)
    comparison = ComparisonField(source="comparison_data", allow_null=True)
    review = ReviewSerializer(allow_null=True)
    footage = serializers.SerializerMethodField(help_text="Pictures, before and after.")

    @extend_schema_field(serializers.ListField(child=serializers.DictField()))
    def get_footage(self, candidate: Candidate) -> list[dict]:
        return [filmed.model_dump() for filmed in footage_of(candidate)]

    class Meta:
        model = Candidate
        fields = [
            "number",
            "approved",
            "summary",
            "base_commit",
            "tree",
            "verdict",
            "base_verdict",
            "comparison",
            "review",
            "footage",
        ]


class UsageSerializer(serializers.Serializer):
    requests = serializers.IntegerField()
    input = serializers.IntegerField(help_text="Tokens, cached ones included.")
    output = serializers.IntegerField()
    cached = serializers.IntegerField()
    cost = serializers.DecimalField(
        max_digits=None,
        decimal_places=8,
        allow_null=True,
        help_text="In US dollars. Null when the price of any request is unknown.",
    )


class RequirementSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    text = serializers.CharField()
    status = serializers.CharField(help_text="`proven`, `inspected`, `checked` or `unproven`.")
    playtests = texts()
    doubts = texts()


class TaskSummarySerializer(serializers.ModelSerializer):
    author = serializers.CharField(source="author.username")
    priority = NamedChoice(Priority)
    url = serializers.SerializerMethodField(help_text="Its page in the portal.")

    class Meta:
        model = Task
        fields = [
            "id",
            "project",
            "kind",
            "title",
            "author",
            "approval",
            "accept",
            "priority",
            "state",
            "reason",
            "last_event",
            "url",
            "created_at",
            "updated_at",
        ]

    def get_url(self, task: Task) -> str:
        return link(self.context["request"], f"/tasks/{task.id}/")


class TaskSerializer(TaskSummarySerializer):
    goals = texts()
    conflicts = texts()
    attachments = serializers.SerializerMethodField(help_text="Their names.")
    for_folder = serializers.SerializerMethodField(help_text="Whether it began from a snapshot.")
    brief = BriefSerializer(allow_null=True)
    plan = PlanSerializer(allow_null=True)
    action = ActionSerializer(allow_null=True)
    candidate = CandidateSerializer(allow_null=True)
    requirements = serializers.SerializerMethodField()
    usage = serializers.SerializerMethodField()

    class Meta(TaskSummarySerializer.Meta):
        fields = [
            *TaskSummarySerializer.Meta.fields,
            "request",
            "goals",
            "attachments",
            "for_folder",
            "answer",
            "brief",
            "plan",
            "action",
            "candidate",
            "requirements",
            "setup",
            "gate",
            "conflicts",
            "base_commit",
            "applied_commit",
            "usage",
            "follows",
            "model",
            "effort",
            "steps",
            "step_limit",
            "seconds",
            "minute_limit",
            "dollar_limit",
        ]

    def get_attachments(self, task: Task) -> list[str]:
        return list(task.attachments.order_by("id").values_list("name", flat=True))

    @extend_schema_field(RequirementSerializer(many=True))
    def get_requirements(self, task: Task) -> list[dict]:
        return [standing._asdict() for standing in standings(task)]

    def get_for_folder(self, task: Task) -> bool:
        return bool(task.folder_commit)

    @extend_schema_field(UsageSerializer)
    def get_usage(self, task: Task) -> dict:
        return UsageSerializer(budgets.totals(task)).data


class EventSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    kind = serializers.CharField()
    data = serializers.DictField()  # type: ignore[assignment]
    time = serializers.DateTimeField()


class FileDiffSerializer(serializers.Serializer):
    path = serializers.CharField()
    status = serializers.CharField()
    binary = serializers.BooleanField()
    added = serializers.IntegerField()
    removed = serializers.IntegerField()
    structure = serializers.ListField(
        child=serializers.CharField(), help_text="For a scene, the change as nodes and properties."
    )


class DiffSerializer(serializers.Serializer):
    files = FileDiffSerializer(many=True)
    patch = serializers.CharField(help_text="A unified diff.")

    def to_representation(self, version: Version) -> dict:
        trees = version.before, version.after
        describe = partial(version.project.game_engine.reader.describe_change, *trees)
        files = [vars(one) | {"structure": describe(one.path)} for one in diff.file_diffs(*trees)]
        return super().to_representation({"files": files, "patch": diff.patch(*trees)})
