from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="ModelChoice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("role", models.CharField(max_length=20, unique=True)),
                ("provider", models.CharField(max_length=20)),
                ("model", models.CharField(max_length=200)),
                ("url", models.CharField(max_length=2000)),
                ("encrypted_key", models.TextField(blank=True)),
                ("effort", models.CharField(blank=True, max_length=10)),
            ],
        ),
        migrations.CreateModel(
            name="ModelPrice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("provider", models.CharField(max_length=20)),
                ("model", models.CharField(max_length=200)),
                ("input", models.DecimalField(decimal_places=6, max_digits=12)),
                ("cached", models.DecimalField(decimal_places=6, max_digits=12)),
                ("output", models.DecimalField(decimal_places=6, max_digits=12)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("provider"), models.F("model"), name="one_price_a_model"
                    )
                ],
            },
        ),
    ]
