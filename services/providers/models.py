from django.db import models


class ModelChoice(models.Model):
    """The model that an administrator chose for one role, or for `default`."""

    role = models.CharField(max_length=20, unique=True)
    provider = models.CharField(max_length=20)
    model = models.CharField(max_length=200)
    url = models.CharField(max_length=2000)
    encrypted_key = models.TextField(blank=True)
    effort = models.CharField(max_length=10, blank=True)


class AllowedModel(models.Model):
    """Another model that a task may choose. It is reached as that role's own model is."""

    role = models.CharField(max_length=20)
    provider = models.CharField(max_length=20)
    model = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint("role", "model", name="allowed_once")]


class ModelPrice(models.Model):
    """US dollars for a million tokens. Overrides the published price, if there is one."""

    provider = models.CharField(max_length=20)
    model = models.CharField(max_length=200)
    input = models.DecimalField(max_digits=12, decimal_places=6)
    cached = models.DecimalField(max_digits=12, decimal_places=6)
    output = models.DecimalField(max_digits=12, decimal_places=6)

    class Meta:
        constraints = [models.UniqueConstraint("provider", "model", name="one_price_a_model")]
