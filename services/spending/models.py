from django.db import models
from django.db.models.functions import Coalesce

from services.projects.models import Project


class Limit(models.Model):
    """US dollars in a calendar month (UTC), for one project or, with none, for the install."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    dollars = models.DecimalField(max_digits=12, decimal_places=2)

    class Meta:
        constraints = [models.UniqueConstraint(Coalesce("project", 0), name="one_limit_each")]


class DailyUsage(models.Model):
    """Running totals, so that checking a limit does not add up every request of the month."""

    day = models.DateField()
    project_id = models.BigIntegerField()
    """No reference: deleting a project does not give the install its money back."""
    model = models.CharField(max_length=200)
    requests = models.BigIntegerField(default=0)
    unpriced = models.BigIntegerField(default=0)
    input_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)
    cost = models.DecimalField(max_digits=18, decimal_places=8, default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["day", "project_id", "model"], name="one_total_a_day")
        ]
