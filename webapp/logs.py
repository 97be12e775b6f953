"""Keeps secrets out of the log."""

import logging
import re

HIDDEN = "[hidden]"

# The paths that work without a sign-in, also as they stand escaped in another address's query.
_SECRET_PATH = re.compile(r"((?:/|%2F)(?:out(?:(?:/|%2F)search)?|join|welcome)(?:/|%2F))([\w-]+)", re.IGNORECASE)
_SHORTEST_SECRET = 16
_PASSWORD = re.compile(r"(?<=://)[^\s/?#]*@")
_QUERY = re.compile(r"""(https?://[^\s?'"]{0,2000}+\?)[^\s'"]+""", re.IGNORECASE)


class SecretHidingFormatter(logging.Formatter):
    """Works on the finished text, since Django, waitress and any exception's message may quote an address."""

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        secrets = [secret for _, secret in _SECRET_PATH.findall(text) if len(secret) >= _SHORTEST_SECRET]
        text = _SECRET_PATH.sub(rf"\1{HIDDEN}", text)
        # A traceback may quote one without its path.
        for secret in secrets:
            text = text.replace(secret, HIDDEN)
        text = _PASSWORD.sub(f"{HIDDEN}@", text)
        return _QUERY.sub(rf"\1{HIDDEN}", text)
