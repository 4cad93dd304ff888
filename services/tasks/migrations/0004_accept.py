from django.db import migrations, models


def name_the_proofs(apps, _schema_editor):
    """What was proven stays so. A waiting change is judged again before it is applied."""
    for candidate in apps.get_model("tasks", "Candidate").objects.iterator():
        if (data := candidate.comparison_data) and data.get("proven") and "proofs" not in data:
            data["proofs"] = [
                {"kind": kind, "file": item["file"], "standing": "proven"}
                for kind, field in (("test", "turned_green"), ("error", "mended"))
                for item in data[field]
            ]
            candidate.save(update_fields=["comparison_data"])


class Migration(migrations.Migration):
    dependencies = [
        ("tasks", "0003_task_wording"),
    ]

    operations = [
        migrations.AddField(
            model_name="task",
            name="accept",
            field=models.CharField(
                choices=[("proven", "Proven"), ("inspected", "Inspected"), ("checked", "Checked")],
                default="proven",
                max_length=10,
            ),
        ),
        migrations.RunPython(name_the_proofs, migrations.RunPython.noop),
    ]
