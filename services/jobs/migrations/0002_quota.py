from django.db import migrations


def rename_jobs(apps, schema_editor):
    for job in apps.get_model("jobs", "Job").objects.filter(name="answer_inquiry"):
        job.name, job.subject = "run_tool_call", job.subject.replace("inquiry:", "tool-call:")
        job.save()


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [migrations.RenameModel("Share", "Quota"), migrations.RunPython(rename_jobs)]
