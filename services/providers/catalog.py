"""The providers that Playproof speaks to, and the route that a request takes to one."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

Protocol = Literal["chat", "responses", "messages", "gemini", "codex"]
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
CODEX_URL = "https://chatgpt.com/backend-api/codex"


@dataclass(frozen=True)
class Provider:
    title: str
    url: str
    protocol: Protocol


PROVIDERS = {
    "openai-compatible": Provider("OpenAI-compatible server", "", "chat"),
    "openai": Provider("OpenAI", "https://api.openai.com/v1", "responses"),
    "anthropic": Provider("Anthropic", "https://api.anthropic.com/v1", "messages"),
    "google": Provider(
        "Google Gemini", "https://generativelanguage.googleapis.com/v1beta", "gemini"
    ),
    "openrouter": Provider("OpenRouter", "https://openrouter.ai/api/v1", "chat"),
    "ollama": Provider("Ollama", "http://localhost:11434/v1", "chat"),
    "deepseek": Provider("DeepSeek", "https://api.deepseek.com", "chat"),
    "zen": Provider("OpenCode Zen", "https://opencode.ai/zen/v1", "chat"),
    "codex": Provider("Codex (ChatGPT plan)", CODEX_URL, "codex"),
}

# Zen serves each family of models in its maker's protocol.
ZEN_FAMILIES: dict[Protocol, tuple[str, ...]] = {
    "responses": ("gpt-", "grok-", "muse-"),
    "messages": ("claude-", "qwen3."),
}


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: Decimal
    cached: Decimal
    output: Decimal

    def of(self, input: int, cached: int, output: int) -> Decimal:
        """`input` includes `cached`."""
        read = max(input - cached, 0) * self.input + cached * self.cached
        return (read + output * self.output) / 1_000_000


@dataclass(frozen=True)
class Route:
    provider: str
    model: str
    url: str
    key: str = field(default="", repr=False)
    effort: str = ""
    price: Price | None = None

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def protocol(self) -> Protocol:
        if self.provider == "zen":
            for protocol, prefixes in ZEN_FAMILIES.items():
                if self.model.startswith(prefixes):
                    return protocol
        return PROVIDERS[self.provider].protocol

    def redact(self, text: str) -> str:
        """Servers quote the key back in their complaints about it."""
        if len(self.key) >= 8:
            return text.replace(self.key, "[key]")
        # A stand-in for a key, such as "x", is also part of ordinary words.
        return re.sub(rf"(?<!\w){re.escape(self.key)}(?!\w)", "[key]", text) if self.key else text
