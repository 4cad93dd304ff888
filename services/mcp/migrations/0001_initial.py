import django.db.models.deletion
from django.db import migrations, models

import services.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Inquiry",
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
                        choices=[("playtest", "Playtest"), ("look_up", "Look Up")], max_length=10
                    ),
                ),
                ("tree", models.CharField(max_length=40)),
                ("question", services.fields.TextField()),
                ("answer", services.fields.JSONField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Server",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=20, unique=True)),
                ("command", services.fields.JSONField(default=list)),
                ("url", services.fields.TextField(blank=True)),
                ("encrypted_secrets", services.fields.TextField(blank=True)),
                ("secret_names", services.fields.JSONField(default=list)),
                ("tools", services.fields.JSONField(default=list)),
                ("shared", models.BooleanField(default=False)),
                (
                    "projects",
                    models.ManyToManyField(related_name="mcp_servers", to="projects.project"),
                ),
            ],
        ),
    ]
