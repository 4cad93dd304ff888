"""One attempt at a delivery, signed as the Standard Webhooks specification says."""

import base64
import hmac
import json
import time

import httpx

from services import live
from services.jobs.queue import Claim
from services.secrets import decrypt
from services.webhooks.models import Delivery
from workspace import network
from workspace.errors import BadInput

RETRY_SECONDS: tuple[float, ...] = (5, 60, 300, 1800, 7200, 18_000, 36_000)
ANSWER_SECONDS = 10.0


def deliver(claim: Claim) -> None:
    delivery = Delivery.objects.select_related("webhook").filter(id=claim.job.arguments["id"])
    if not (pending := delivery.filter(status=Delivery.Status.PENDING).first()):
        return
    received, result = _post(pending)
    again = not received and pending.attempts < len(RETRY_SECONDS)
    ending = Delivery.Status.DELIVERED if received else Delivery.Status.FAILED
    claim.check()
    delivery.update(
        status=Delivery.Status.PENDING if again else ending,
        attempts=pending.attempts + 1,
        result=result,
    )
    live.announce(f"webhook.{pending.webhook_id}")
    if again:
        claim.give_back(failed=False, seconds=RETRY_SECONDS[pending.attempts])


def give_up(claim: Claim, cause: str) -> None:
    claim.check()
    delivery = Delivery.objects.filter(id=claim.job.arguments["id"])
    delivery.update(status=Delivery.Status.FAILED, result=cause)


def _post(delivery: Delivery) -> tuple[bool, str]:
    """Redirects are not followed, and the answer's body is never read."""
    webhook, body = delivery.webhook, json.dumps(delivery.payload).encode()
    message_id, now = f"msg_{delivery.message_id.hex}", str(int(time.time()))
    key = base64.b64decode(decrypt(webhook.encrypted_secret).removeprefix("whsec_"))
    signature = hmac.digest(key, f"{message_id}.{now}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Playproof",
        "webhook-id": message_id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    url = httpx.URL(decrypt(webhook.encrypted_url))
    try:
        with network.request(
            "POST",
            url,
            headers,
            body,
            allow_local=webhook.allow_local,
            timeout=ANSWER_SECONDS,
            total_seconds=ANSWER_SECONDS,
        ) as response:
            return response.is_success, f"HTTP {response.status_code}"
    except BadInput as error:
        return False, str(error)
    except httpx.TimeoutException:
        return False, f"No answer within {ANSWER_SECONDS:g} s."
    except (httpx.HTTPError, OSError) as error:
        return False, f"The connection failed: {error}"
