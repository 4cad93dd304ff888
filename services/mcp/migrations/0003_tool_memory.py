from django.conf import settings
from django.db import migrations, models

import services.fields


def primary_key():
    return models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


class Migration(migrations.Migration):
    dependencies = [
        ("mcp", "0002_tool_call"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        # A call lasts only while its client is connected, so none outlives an upgrade.
        migrations.DeleteModel("ToolCall"),
        migrations.CreateModel(
            "ToolMemory",
            [
                ("id", primary_key()),
                (
                    "user",
                    models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+"),
                ),
                (
                    "project",
                    models.ForeignKey("projects.Project", models.CASCADE, related_name="+"),
                ),
                ("data", services.fields.JSONField(default=dict)),
            ],
            {
                "constraints": [
                    models.UniqueConstraint(fields=["user", "project"], name="one_tool_memory")
                ]
            },
        ),
        migrations.CreateModel(
            "ToolCall",
            [
                ("id", primary_key()),
                ("memory", models.ForeignKey("mcp.ToolMemory", models.CASCADE, related_name="+")),
                ("tool", models.CharField(max_length=40)),
                ("arguments", services.fields.JSONField()),
                ("tree", models.CharField(max_length=40)),
                ("answer", services.fields.JSONField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
    ]
