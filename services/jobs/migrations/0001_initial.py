import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import services.fields
import services.jobs.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Share",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="projects.project",
                    ),
                ),
                ("most_jobs", models.PositiveIntegerField(null=True)),
                ("served", services.fields.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("name", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=40)),
                (
                    "queue",
                    models.CharField(
                        choices=[("agent", "Agent"), ("verify", "Verify")], max_length=10
                    ),
                ),
                ("subject", models.CharField(max_length=80, unique=True)),
                ("arguments", services.fields.JSONField(default=dict)),
                ("priority", models.IntegerField(default=0)),
                ("position", models.BigIntegerField(default=services.jobs.models.last_position)),
                ("in_line", models.BooleanField(default=False)),
                ("heads_line", models.BooleanField(default=False)),
                ("reserved_for", models.CharField(blank=True, max_length=200)),
                ("run_after", models.DateTimeField(default=django.utils.timezone.now)),
                ("worker", models.CharField(blank=True, max_length=200)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["worker", "queue", "project", "-priority", "position"],
                        name="jobs_job_worker_c29d29_idx",
                    ),
                    models.Index(
                        condition=models.Q(("heads_line", True)),
                        fields=["project"],
                        name="line_head",
                    ),
                ],
            },
        ),
    ]
