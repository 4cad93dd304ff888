from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("mcp", "0001_initial")]

    operations = [migrations.RenameModel("Inquiry", "ToolCall")]
