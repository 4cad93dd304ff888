"""The registries, with their credentials, in the npm settings of the user who runs Playproof."""

import base64
import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

_SETTING = re.compile(r"""^\s*([^#;\s=][^\s=]*)\s*=\s*["']?(.*?)["']?\s*$""", re.MULTILINE)
_PREFIX = "npm_config_"


def host_registries() -> dict[str, str]:
    """By scope; the default registry is called "npm"."""
    settings = _settings()
    return {
        key.removesuffix("registry").removesuffix(":") or "npm": _with_credentials(url, settings)
        for key, url in settings.items()
        if url and re.fullmatch(r"(@[^:]+:)?registry", key)
    }


def _settings() -> dict[str, str]:
    environment = {
        name[len(_PREFIX) :].lower(): value
        for name, value in os.environ.items()
        if name.lower().startswith(_PREFIX)
    }
    file = Path(environment.get("userconfig") or Path.home() / ".npmrc")
    text = file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
    text = re.sub(r"\$\{(\w+)\??\}", lambda name: os.environ.get(name[1], ""), text)
    return dict(_SETTING.findall(text)) | environment


def _with_credentials(url: str, settings: Mapping[str, str]) -> str:
    """npm takes those that are set for the longest start of the registry's address."""
    scheme, _, address = url.partition("://")
    place = address.rstrip("/")
    while place:
        for prefix in (f"//{place}/:", f"//{place}:"):
            if login := _login(settings, prefix):
                return f"{scheme}://{':'.join(quote(part, safe='') for part in login)}@{address}"
        place = place.rpartition("/")[0]
    return url


def _login(settings: Mapping[str, str], prefix: str) -> list[str]:
    def decoded(key: str) -> str:
        return base64.b64decode(settings[prefix + key] + "==").decode(errors="replace")

    if token := settings.get(f"{prefix}_authToken"):
        return ["", token]
    if f"{prefix}_auth" in settings:
        return decoded("_auth").split(":", 1)
    if f"{prefix}username" in settings and f"{prefix}_password" in settings:
        return [settings[f"{prefix}username"], decoded("_password")]
    return []
