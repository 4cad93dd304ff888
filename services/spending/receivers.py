from django.db import connection
from django.db.models.signals import post_save
from django.dispatch import receiver

from services.tasks.models import Spend

# The ORM's upsert can only overwrite a column, not add to it.
ADD_TO_TOTALS = """
    INSERT INTO spending_dailyusage AS total
        (day, project_id, model, requests, unpriced, input_tokens, output_tokens, cost)
    VALUES (%s, %s, %s, 1, %s, %s, %s, %s)
    ON CONFLICT (day, project_id, model) DO UPDATE SET
        requests = total.requests + 1,
        unpriced = total.unpriced + excluded.unpriced,
        input_tokens = total.input_tokens + excluded.input_tokens,
        output_tokens = total.output_tokens + excluded.output_tokens,
        cost = total.cost + excluded.cost
"""


@receiver(post_save, sender=Spend)
def add_to_totals(instance: Spend, created: bool, raw: bool, **_: object) -> None:
    if raw or not created:
        return
    key = instance.created_at.date().isoformat(), instance.project_id, instance.model
    used = [int(instance.cost is None), instance.input_tokens, instance.output_tokens]
    with connection.cursor() as cursor:
        cursor.execute(ADD_TO_TOTALS, [*key, *used, instance.cost or 0])
