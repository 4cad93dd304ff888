from django.db import migrations, models

import services.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("action", models.CharField(max_length=40)),
                ("actor", services.fields.TextField(blank=True)),
                ("token", services.fields.TextField(blank=True)),
                ("project_id", models.BigIntegerField(null=True)),
                ("project_name", services.fields.TextField(blank=True)),
                ("task_id", models.BigIntegerField(null=True)),
                ("target", services.fields.TextField()),
                ("details", services.fields.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["project_id", "-id"], name="audit_entry_project_a72e1a_idx"
                    )
                ],
            },
        ),
    ]
