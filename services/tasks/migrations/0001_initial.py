import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import services.fields
import services.jobs.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Approval",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.CharField(max_length=20)),
                ("number", models.PositiveIntegerField()),
                ("approved", models.BooleanField()),
                ("comment", services.fields.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("ask", "Ask"),
                            ("fix", "Fix"),
                            ("feature", "Feature"),
                            ("create", "Create"),
                            ("change", "Direct change"),
                        ],
                        max_length=10,
                    ),
                ),
                ("title", services.fields.TextField()),
                ("request", services.fields.TextField()),
                ("goals", services.fields.JSONField(default=list)),
                (
                    "approval",
                    models.CharField(
                        choices=[("manual", "Manual"), ("auto", "Auto")], max_length=10
                    ),
                ),
                ("priority", models.IntegerField(default=0)),
                ("position", models.BigIntegerField(default=services.jobs.models.last_position)),
                ("model", services.fields.TextField(blank=True)),
                ("effort", models.CharField(blank=True, max_length=10)),
                ("setup", services.fields.JSONField(default=dict)),
                ("gate", services.fields.JSONField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("answering", "Answering"),
                            ("briefing", "Drafting the brief"),
                            ("planning", "Planning"),
                            ("editing", "Editing"),
                            ("verifying", "Verifying"),
                            ("reviewing", "Reviewing"),
                            ("landing", "Applying"),
                            ("awaiting_brief", "Brief needs confirming"),
                            ("awaiting_plan", "Plan needs approval"),
                            ("awaiting_action", "Action needs approval"),
                            ("awaiting_acceptance", "Change needs a decision"),
                            ("accepted", "Ready to collect"),
                            ("awaiting_merge", "Pull request is open"),
                            ("applied", "Applied"),
                            ("answered", "Answered"),
                            ("blocked", "Blocked"),
                            ("rejected", "Rejected"),
                            ("discarded", "Discarded"),
                            ("cancelled", "Stopped"),
                        ],
                        max_length=20,
                    ),
                ),
                ("reason", services.fields.TextField(blank=True)),
                (
                    "resume_state",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("answering", "Answering"),
                            ("briefing", "Drafting the brief"),
                            ("planning", "Planning"),
                            ("editing", "Editing"),
                            ("verifying", "Verifying"),
                            ("reviewing", "Reviewing"),
                            ("landing", "Applying"),
                            ("awaiting_brief", "Brief needs confirming"),
                            ("awaiting_plan", "Plan needs approval"),
                            ("awaiting_action", "Action needs approval"),
                            ("awaiting_acceptance", "Change needs a decision"),
                            ("accepted", "Ready to collect"),
                            ("awaiting_merge", "Pull request is open"),
                            ("applied", "Applied"),
                            ("answered", "Answered"),
                            ("blocked", "Blocked"),
                            ("rejected", "Rejected"),
                            ("discarded", "Discarded"),
                            ("cancelled", "Stopped"),
                        ],
                        max_length=20,
                    ),
                ),
                ("answer", services.fields.TextField(blank=True)),
                ("folder_commit", models.CharField(blank=True, max_length=40)),
                ("base_commit", models.CharField(max_length=40)),
                ("tree", models.CharField(max_length=40)),
                ("conflicts", services.fields.JSONField(default=list)),
                ("applied_commit", models.CharField(blank=True, max_length=40)),
                ("sandbox_holder", models.CharField(blank=True, max_length=200)),
                ("repairs", models.PositiveIntegerField(default=0)),
                ("refused_plans", models.PositiveIntegerField(default=0)),
                ("steps", models.PositiveIntegerField(default=0)),
                ("step_limit", models.PositiveIntegerField(default=300)),
                ("seconds", models.FloatField(default=0)),
                ("minute_limit", models.PositiveIntegerField(default=120)),
                ("dollar_limit", models.DecimalField(decimal_places=8, max_digits=14, null=True)),
                ("budget", services.fields.JSONField(default=dict)),
                ("last_event", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "follows",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="follow_ups",
                        to="tasks.task",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Spend",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.CharField(max_length=200)),
                ("input_tokens", models.PositiveIntegerField()),
                ("output_tokens", models.PositiveIntegerField()),
                ("cached_tokens", models.PositiveIntegerField()),
                ("cost", models.DecimalField(decimal_places=8, max_digits=14, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="spends",
                        to="projects.project",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="spends",
                        to="tasks.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Remark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", services.fields.TextField(blank=True)),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="remarks",
                        to="tasks.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Plan",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("summary", services.fields.TextField()),
                ("files", services.fields.JSONField()),
                ("playtests", services.fields.JSONField(default=dict)),
                ("proves", services.fields.JSONField(default=dict)),
                ("trial", services.fields.JSONField(null=True)),
                ("unproven", services.fields.TextField(blank=True)),
                ("gate", services.fields.JSONField(null=True)),
                ("design", services.fields.TextField(blank=True)),
                (
                    "approval",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tasks.approval",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="tasks.task",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Picture",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("caption", services.fields.TextField(blank=True)),
                ("media_type", models.CharField(max_length=20)),
                ("data", models.BinaryField()),
                (
                    "remark",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pictures",
                        to="tasks.remark",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pictures",
                        to="tasks.task",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("role", models.CharField(max_length=20)),
                ("text", services.fields.TextField()),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notes",
                        to="tasks.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("conversation", models.CharField(max_length=40)),
                ("data", models.TextField()),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="tasks.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("kind", models.CharField(max_length=20)),
                ("data", services.fields.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="tasks.task",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Candidate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("summary", services.fields.TextField()),
                ("base_commit", models.CharField(max_length=40)),
                ("tree", models.CharField(max_length=40)),
                ("comparison_data", services.fields.JSONField(null=True)),
                ("review", services.fields.JSONField(null=True)),
                (
                    "approval",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tasks.approval",
                    ),
                ),
                (
                    "base_verification",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.verification",
                    ),
                ),
                (
                    "verification",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.verification",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="tasks.task",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Brief",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("text", services.fields.TextField()),
                ("requirements", services.fields.JSONField()),
                (
                    "approval",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tasks.approval",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="tasks.task",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", services.fields.TextField()),
                ("text", services.fields.TextField()),
                ("blob", models.CharField(default="", max_length=40)),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attachments",
                        to="tasks.task",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="approval",
            name="task",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="approvals",
                to="tasks.task",
            ),
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("answering", "Answering"),
                            ("briefing", "Drafting the brief"),
                            ("planning", "Planning"),
                            ("editing", "Editing"),
                            ("verifying", "Verifying"),
                            ("reviewing", "Reviewing"),
                            ("landing", "Applying"),
                            ("awaiting_brief", "Brief needs confirming"),
                            ("awaiting_plan", "Plan needs approval"),
                            ("awaiting_action", "Action needs approval"),
                            ("awaiting_acceptance", "Change needs a decision"),
                            ("accepted", "Ready to collect"),
                            ("awaiting_merge", "Pull request is open"),
                            ("applied", "Applied"),
                            ("answered", "Answered"),
                            ("blocked", "Blocked"),
                            ("rejected", "Rejected"),
                            ("discarded", "Discarded"),
                            ("cancelled", "Stopped"),
                        ],
                        max_length=20,
                    ),
                ),
                ("call_id", services.fields.TextField()),
                ("tool", services.fields.TextField()),
                ("arguments", services.fields.TextField()),
                ("summary", services.fields.TextField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("asked", "Asked"),
                            ("approved", "Approved"),
                            ("refused", "Refused"),
                            ("started", "Started"),
                            ("done", "Done"),
                        ],
                        default="asked",
                        max_length=10,
                    ),
                ),
                ("feedback", services.fields.TextField(blank=True)),
                (
                    "approval",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tasks.approval",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="tasks.task",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Thread",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("conversation", models.CharField(max_length=40)),
                ("system", services.fields.TextField()),
                ("tools", services.fields.TextField()),
                ("last_remark", models.BigIntegerField(default=0)),
                ("room", models.PositiveIntegerField(null=True)),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="threads",
                        to="tasks.task",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["state", "project"], name="tasks_task_state_eec846_idx"),
        ),
        migrations.AddConstraint(
            model_name="plan",
            constraint=models.UniqueConstraint(fields=("task", "number"), name="one_plan"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                fields=["task", "conversation", "id"], name="tasks_messa_task_id_4e6fd7_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(fields=("task", "number"), name="one_event"),
        ),
        migrations.AddConstraint(
            model_name="candidate",
            constraint=models.UniqueConstraint(fields=("task", "number"), name="one_candidate"),
        ),
        migrations.AddConstraint(
            model_name="brief",
            constraint=models.UniqueConstraint(fields=("task", "number"), name="one_brief"),
        ),
        migrations.AddConstraint(
            model_name="action",
            constraint=models.UniqueConstraint(fields=("task", "number"), name="one_action"),
        ),
        migrations.AddConstraint(
            model_name="thread",
            constraint=models.UniqueConstraint(fields=("task", "conversation"), name="one_thread"),
        ),
    ]
