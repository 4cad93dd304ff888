import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import services.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("engine", models.CharField(max_length=20)),
                ("root", services.fields.TextField(blank=True)),
                ("head", models.CharField(max_length=40)),
                ("storage", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "approver_role",
                    models.IntegerField(choices=[(2, "Developer"), (3, "Maintainer")], default=2),
                ),
                ("allow_self_approval", models.BooleanField(default=True)),
                ("allow_auto_approval", models.BooleanField(default=True)),
                ("allow_auto_commands", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.IntegerField(
                        choices=[(1, "Viewer"), (2, "Developer"), (3, "Maintainer")]
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("user", "project"), name="one_role_each")
                ],
            },
        ),
        migrations.CreateModel(
            name="Artifact",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tree", models.CharField(max_length=40)),
                ("kind", models.CharField(max_length=40)),
                ("files", models.CharField(max_length=40)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="artifacts",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "tree", "kind"), name="one_artifact")
                ],
            },
        ),
        migrations.CreateModel(
            name="Verification",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tree", models.CharField(max_length=40)),
                ("only", models.CharField(blank=True, max_length=100)),
                ("frame_rates", models.BooleanField(default=False)),
                ("verifier", models.CharField(blank=True, max_length=200)),
                ("toolchain", models.CharField(blank=True, max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Checking"),
                            ("passed", "Passed"),
                            ("failed", "Failed"),
                            ("unverified", "Unverified"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("data", services.fields.JSONField(null=True)),
                ("error", services.fields.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verifications",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["project", "tree"], name="projects_ve_project_f4cd4d_idx")
                ],
            },
        ),
    ]
