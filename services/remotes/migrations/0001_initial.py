import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import services.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0001_initial"),
        ("tasks", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Remote",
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
                ("url", services.fields.TextField()),
                ("branch", services.fields.TextField()),
                (
                    "delivery",
                    models.CharField(
                        choices=[
                            ("push", "Push to the branch"),
                            ("pull_request", "Open a GitHub pull request"),
                        ],
                        max_length=20,
                    ),
                ),
                ("username", services.fields.TextField(blank=True)),
                ("encrypted_token", services.fields.TextField(blank=True)),
                ("trusted", models.BooleanField(default=False)),
                ("allow_local", models.BooleanField(default=False)),
                ("commit", models.CharField(blank=True, max_length=40)),
                ("fetched_at", models.DateTimeField(null=True)),
                ("problem", services.fields.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Shipment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("candidate", models.PositiveIntegerField(null=True)),
                ("reverts", models.CharField(blank=True, max_length=40)),
                ("title", services.fields.TextField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("sending", "Sending"),
                            ("open", "Open"),
                            ("arrived", "Arrived"),
                            ("closed", "Closed"),
                            ("failed", "Failed"),
                        ],
                        default="sending",
                        max_length=10,
                    ),
                ),
                ("problem", services.fields.TextField(blank=True)),
                ("onto", models.CharField(blank=True, max_length=40)),
                ("commit", models.CharField(blank=True, max_length=40)),
                ("branch", services.fields.TextField(blank=True)),
                ("number", models.PositiveIntegerField(null=True)),
                ("url", services.fields.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="shipments",
                        to="projects.project",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="shipments",
                        to="tasks.task",
                    ),
                ),
            ],
        ),
    ]
