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
            name="MediaChoice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=10, unique=True)),
                ("provider", models.CharField(max_length=20)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("url", models.CharField(max_length=2000)),
                ("encrypted_key", models.TextField(blank=True)),
                ("price", models.DecimalField(decimal_places=6, max_digits=12, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="AssetJob",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("call", models.CharField(blank=True, max_length=64)),
                ("awaited", models.BooleanField(default=False)),
                ("order_data", services.fields.JSONField()),
                ("tree", models.CharField(max_length=40)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("working", "Working"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Stopped"),
                        ],
                        default="working",
                        max_length=10,
                    ),
                ),
                ("percent", models.PositiveSmallIntegerField(default=0)),
                ("message", services.fields.TextField(blank=True)),
                ("decisions", services.fields.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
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
                        related_name="asset_jobs",
                        to="projects.project",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="asset_jobs",
                        to="tasks.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Asset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", services.fields.TextField()),
                ("sha256", models.CharField(max_length=64)),
                ("blob", models.CharField(max_length=40)),
                ("thumbnail", models.CharField(max_length=40)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("image", "Image"),
                            ("music", "Music"),
                            ("speech", "Speech"),
                            ("effect", "Sound effect"),
                            ("model", "3D model"),
                            ("sound", "Sound"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("generated", "Generated"),
                            ("procedural", "Made in code"),
                            ("imported", "Imported"),
                        ],
                        max_length=10,
                    ),
                ),
                ("provider", services.fields.TextField(blank=True)),
                ("source", services.fields.TextField(blank=True)),
                ("facts_data", services.fields.JSONField()),
                ("notes", services.fields.JSONField(default=list)),
                ("review", services.fields.JSONField(null=True)),
                ("listed", models.BooleanField(default=True)),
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
                    "copy_of",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="copies",
                        to="assets.asset",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assets",
                        to="projects.project",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="assets",
                        to="tasks.task",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="assets",
                        to="assets.assetjob",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["project", "sha256"], name="assets_asse_project_41eb5b_idx"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("step", models.CharField(max_length=100)),
                ("service", services.fields.TextField()),
                ("answer", models.BinaryField(null=True)),
                ("ticket", services.fields.TextField(blank=True)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="receipts",
                        to="assets.assetjob",
                    ),
                ),
                (
                    "spend",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tasks.spend",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("job", "step"), name="paid_once")],
            },
        ),
    ]
