"""Secrets in the database: encrypted with a key that is kept outside it, or only hashed."""

import hashlib

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from workspace.errors import BadInput
from workspace.messages import say


class UnreadableSecret(BadInput):
    """The database was restored without the key that its secrets were encrypted with."""


def encrypt(secret: str) -> str:
    """No secret is stored as none, so a row tells whether it has one."""
    return secret and Fernet(settings.ENCRYPTION_KEY).encrypt(secret.encode()).decode()


def decrypt(stored: str) -> str:
    try:
        return stored and Fernet(settings.ENCRYPTION_KEY).decrypt(stored).decode()
    except InvalidToken:
        raise UnreadableSecret(
            say(
                "key-unreadable",
                "A stored key cannot be decrypted. Restore the keys folder of "
                "PLAYPROOF_HOME, or enter the key again in the settings.",
            )
        ) from None


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
