from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("remotes", "0001_initial")]

    operations = [
        migrations.RenameModel("Shipment", "OutgoingChange"),
        migrations.AlterField(
            "OutgoingChange",
            "project",
            models.ForeignKey("projects.Project", models.CASCADE, related_name="outgoing_changes"),
        ),
        migrations.AlterField(
            "OutgoingChange",
            "task",
            models.ForeignKey(
                "tasks.Task", models.SET_NULL, null=True, related_name="outgoing_changes"
            ),
        ),
    ]
