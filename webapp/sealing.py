"""Encrypts sources' secrets with the installation's key, so that neither the database alone nor its logs hold them."""

import json
from base64 import urlsafe_b64encode
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import connection
from django.utils.crypto import salted_hmac

from webapp import data_folder

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def seal(value: Any) -> str:
    return _cipher().encrypt(json.dumps(value).encode()).decode()


def unseal(token: str, most_seconds: int | None = None) -> Any:
    """Return the value, or None if the token was made with another key, has been altered or is older than that."""
    from cryptography.fernet import InvalidToken

    try:
        return json.loads(_cipher().decrypt(token.encode(errors="replace"), most_seconds))
    except InvalidToken:
        return None


def keyed_digest(text: str) -> str:
    """Return a digest against which nobody without the key can test a guess."""
    return salted_hmac("digest", text.encode(errors="replace"), _key(), algorithm="sha256").hexdigest()


def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet  # Slow to load.

    return Fernet(urlsafe_b64encode(salted_hmac("sealing", "", _key(), algorithm="sha256").digest()))


def _key() -> str:
    # Restoring a backup replaces the file while other processes run.
    from_file = data_folder.secret_key() if connection.vendor == "sqlite" else ""
    return from_file or settings.SECRET_KEY
