"""A project's webhooks, and queueing what they are told."""

import base64
import secrets
from collections.abc import Collection
from typing import Any

import httpx
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from services.accounts.models import User
from services.audit import log as audit
from services.errors import OutOfDate, first_of
from services.jobs.models import Queue
from services.jobs.queue import enqueue
from services.projects.access import project_for, require_administrator
from services.projects.models import Role, Verification
from services.secrets import encrypt
from services.webhooks.models import Delivery, Topic, Webhook
from workspace.errors import BadInput
from workspace.network import checked_addresses

MAX_WEBHOOKS = 20
LONGEST_URL = 2000


def webhooks_of(user: User, project_id: int) -> QuerySet[Webhook]:
    return project_for(user, project_id, Role.MAINTAINER).webhooks.order_by("-id")


def webhook_for(user: User, project_id: int, webhook_id: int) -> Webhook:
    wanted = webhooks_of(user, project_id).filter(id=webhook_id)
    return first_of(wanted, _("There is no such webhook."))


def create_webhook(
    user: User, project_id: int, url: str, topics: Collection[str], allow_local: bool = False
) -> tuple[Webhook, str]:
    """Also returns the signing secret, which is not shown again."""
    project = project_for(user, project_id, Role.MAINTAINER)
    if allow_local:
        require_administrator(user)
    if not topics or not set(topics) <= set(Topic.values):
        raise BadInput(_("Choose one or more of: %s.") % ", ".join(Topic.values))
    if project.webhooks.count() >= MAX_WEBHOOKS:
        raise BadInput(_("A project can have at most %d webhooks.") % MAX_WEBHOOKS)
    address = _checked_url(url, allow_local)
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    settings: dict[str, Any] = {"topics": sorted(set(topics)), "allow_local": allow_local}
    with transaction.atomic():
        webhook = project.webhooks.create(
            host=address.netloc.decode(),
            encrypted_url=encrypt(str(address)),
            encrypted_secret=encrypt(secret),
            **settings,
        )
        audit.record(user, "webhook.created", webhook.host, project, **settings)
    return webhook, secret


@transaction.atomic
def delete_webhook(user: User, project_id: int, webhook_id: int) -> None:
    webhook = webhook_for(user, project_id, webhook_id)
    audit.record(user, "webhook.deleted", webhook.host, webhook.project)
    webhook.delete()


def ping(user: User, project_id: int, webhook_id: int) -> Delivery:
    return _deliver(webhook_for(user, project_id, webhook_id), "ping", {"project": project_id})


@transaction.atomic
def redeliver(user: User, project_id: int, webhook_id: int, delivery_id: int) -> Delivery:
    deliveries = webhook_for(user, project_id, webhook_id).deliveries
    wanted = deliveries.select_for_update().filter(id=delivery_id)
    delivery = first_of(wanted, _("There is no such delivery."))
    if delivery.status == Delivery.Status.PENDING:
        raise OutOfDate(_("That delivery is still being tried."))
    delivery.status, delivery.attempts = Delivery.Status.PENDING, 0
    delivery.save()
    _enqueue(delivery)
    return delivery


def publish(project_id: int, topic: str, data: dict[str, Any]) -> None:
    """Call it in the transaction of the change, so that neither happens without the other."""
    for webhook in Webhook.objects.filter(project=project_id):
        if topic in webhook.topics:
            _deliver(webhook, topic, data)


def publish_verdict(verification: Verification) -> None:
    data = {
        "verification": verification.id,
        "project": verification.project_id,
        "tree": verification.tree,
        "status": verification.status,
    }
    publish(verification.project_id, Topic.VERIFIED, data)


@transaction.atomic(savepoint=False)
def _deliver(webhook: Webhook, topic: str, data: dict[str, Any]) -> Delivery:
    payload = {"type": topic, "timestamp": timezone.now().isoformat(), "data": data}
    delivery = webhook.deliveries.create(topic=topic, payload=payload)
    _enqueue(delivery)
    return delivery


def _enqueue(delivery: Delivery) -> None:
    # Of no project, so that a slow receiver does not use up the project's own turns.
    enqueue("deliver_webhook", Queue.AGENT, f"delivery:{delivery.id}", {"id": delivery.id})


def _checked_url(text: str, allow_local: bool) -> httpx.URL:
    try:
        url = httpx.URL(text.strip())
        usable = url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 2**16
    except (httpx.InvalidURL, UnicodeError):
        usable = False
    if not usable or len(text) > LONGEST_URL:
        raise BadInput(_("Give an https:// address of at most %d characters.") % LONGEST_URL)
    # Checked again for each delivery, since a name can come to mean another address.
    checked_addresses(url.raw_host.decode(), allow_local=allow_local)
    return url
