from django.db import migrations

import services.fields


class Migration(migrations.Migration):
    dependencies = [("tasks", "0001_initial")]

    operations = [
        migrations.AddField("Task", "tool_memory", services.fields.JSONField(default=dict))
    ]
