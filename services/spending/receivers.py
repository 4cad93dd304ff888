from typing import Any

from django.db.models import F
from django.db.models.signals import post_save
from django.dispatch import receiver

from services.spending.models import DailyUsage
from services.tasks.models import Spend


@receiver(post_save, sender=Spend)
def add_to_totals(instance: Spend, created: bool, raw: bool, **_: object) -> None:
    if raw or not created:
        return
    key: dict[str, Any] = {
        "day": instance.created_at.date(),
        "project_id": instance.project_id,
        "model": instance.model,
    }
    # This runs on every step of every task, and the row is missing only once a day.
    while not DailyUsage.objects.filter(**key).update(
        requests=F("requests") + 1,
        unpriced=F("unpriced") + int(instance.cost is None),
        input_tokens=F("input_tokens") + instance.input_tokens,
        output_tokens=F("output_tokens") + instance.output_tokens,
        cost=F("cost") + (instance.cost or 0),
    ):
        DailyUsage.objects.get_or_create(**key)
