"""The services that make assets, and what each may be used for."""

from dataclasses import dataclass
from decimal import Decimal

from services.providers.catalog import Route

ROUTED = ("image", "music", "speech", "effect", "model")


@dataclass(frozen=True)
class MediaProvider:
    title: str
    url: str
    models: dict[str, str]
    """The kinds of asset that it makes, each with its default model."""
    key_header: str = "Authorization"
    free_path: str = ""
    """Where a GET costs nothing, and needs the key."""


PROVIDERS = {
    "openai": MediaProvider(
        "OpenAI", "https://api.openai.com/v1", {"image": "gpt-image-2.6-flare"}, free_path="/models"
    ),
    "openai-compatible": MediaProvider(
        "OpenAI-compatible server", "", {"image": "", "speech": ""}, free_path="/models"
    ),
    "gemini": MediaProvider(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta",
        {"image": "gemini-3.1-flash-image"},
        "x-goog-api-key",
        "/models",
    ),
    "minimax": MediaProvider(
        "MiniMax", "https://api.minimax.io", {"music": "music-2.6", "speech": "speech-2.8-hd"}
    ),
    "elevenlabs": MediaProvider(
        "ElevenLabs",
        "https://api.elevenlabs.io",
        {"music": "music_v2", "effect": "eleven_text_to_sound_v2"},
        "xi-api-key",
        "/v1/user",
    ),
    "meshy": MediaProvider(
        "Meshy", "https://api.meshy.ai", {"model": ""}, free_path="/openapi/v2/balance"
    ),
    "tripo": MediaProvider(
        "Tripo",
        "https://openapi.tripo3d.ai",
        {"model": "v2.5-20250123"},
        free_path="/v3/account/balance",
    ),
    "rodin": MediaProvider(
        "Rodin", "https://api.hyper3d.com/api/v2", {"model": "Gen-2"}, free_path="/check_balance"
    ),
    "gateway": MediaProvider("Synchronous gateway", "", {"model": ""}),
}


@dataclass(frozen=True)
class MediaRoute(Route):
    each: Decimal | None = None
    """US dollars for one paid request. None means unknown, which is not zero."""

    @property
    def name(self) -> str:
        return super().name.removesuffix(":")

    @property
    def key_headers(self) -> dict[str, str]:
        header = PROVIDERS[self.provider].key_header
        key = f"Bearer {self.key}" if header == "Authorization" else self.key
        return {header: key} if self.key else {}


def providers_of(kind: str) -> dict[str, MediaProvider]:
    return {name: provider for name, provider in PROVIDERS.items() if kind in provider.models}
