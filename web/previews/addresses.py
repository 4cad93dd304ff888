"""Previews are at `<label>.<preview domain>`: a port would not do, since cookies ignore ports."""

import re
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext as _

from workspace.errors import Unavailable

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def label_of(request: HttpRequest) -> str | None:
    """These hosts are not in ALLOWED_HOSTS, so Django itself refuses whatever slips past."""
    domain = re.escape(settings.PREVIEW_DOMAIN.partition(":")[0])
    host = request.META.get("HTTP_HOST", "").lower()
    found = re.fullmatch(rf"([0-9a-f]{{32}})\.{domain}(:\d+)?", host)
    return found[1] if found else None


def portal_origin(request: HttpRequest) -> str:
    host = request.get_host()
    is_public = urlsplit(settings.PUBLIC_URL).hostname == urlsplit(f"//{host}").hostname
    return settings.PUBLIC_URL if is_public else f"{request.scheme}://{host}"


def preview_origin(request: HttpRequest, label: str) -> str:
    """For a request to the portal, whose scheme and port a preview shares."""
    portal, domain = urlsplit(portal_origin(request)), settings.PREVIEW_DOMAIN
    port = f":{portal.port}" if portal.port and ":" not in domain else ""
    return f"{portal.scheme}://{label}.{domain}{port}"


def domain_problem(request: HttpRequest) -> str:
    local = urlsplit(portal_origin(request)).hostname in LOOPBACK
    if local or settings.PREVIEW_DOMAIN != "localhost":
        return ""
    return _(
        "Games cannot be played at this address until an administrator sets "
        "PLAYPROOF_PREVIEW_DOMAIN to a domain whose subdomains all lead to this server."
    )


def require_domain(request: HttpRequest) -> None:
    if problem := domain_problem(request):
        raise Unavailable(problem)
