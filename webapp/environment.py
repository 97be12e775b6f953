"""Reads and checks the FIELDMARK_ environment variables."""

import ipaddress
import math
import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import dj_database_url
from django.http.request import split_domain_port
from platformdirs import user_data_path

from crawlers.errors import FieldmarkError

if TYPE_CHECKING:
    from crawlers.sources.route import Proxy


def data_folder() -> Path:
    given = os.environ.get("FIELDMARK_DATA")
    if given:
        return Path(given).expanduser().resolve()
    return user_data_path("fieldmark", appauthor=False)


def names(variable: str) -> list[str]:
    return [name.strip() for name in os.environ.get(variable, "").split(",") if name.strip()]


def allowed_hosts() -> list[str]:
    given = names("FIELDMARK_ALLOWED_HOSTS")
    for name in given:
        if name != "*" and split_domain_port(name) != (name.lower(), ""):
            raise FieldmarkError(
                f"FIELDMARK_ALLOWED_HOSTS holds {name!r}, but takes only names such as fieldmark.example.org, "
                "192.168.1.20 or [fd00::20], without http:// or a port."
            )
    return given


def postgresql() -> dj_database_url.DBConfig | None:
    given = os.environ.get("FIELDMARK_DATABASE_URL")
    if not given:
        return None
    # The value is not quoted, since it holds a password.
    refusal = FieldmarkError(
        "FIELDMARK_DATABASE_URL must look like postgresql://name:password@host/database, "
        "with any special characters in the password percent-encoded."
    )
    try:
        database = dj_database_url.parse(given)
    except ValueError:
        raise refusal from None
    # After an unencoded / or ? in the password, parts of it would be taken for names, which errors quote.
    is_misread = "@" in given and "@" not in urlsplit(given).netloc
    if database["ENGINE"] != "django.db.backends.postgresql" or not database["NAME"] or is_misread:
        raise refusal
    if not (find_spec("psycopg") and find_spec("psycopg_pool")):
        raise FieldmarkError('FIELDMARK_DATABASE_URL needs the PostgreSQL driver: pip install "psycopg[binary,pool]".')
    from webapp.postgresql import connection_options

    database["OPTIONS"] = connection_options() | database.get("OPTIONS", {})
    return database


def https_proxy() -> str | None:
    given = os.environ.get("FIELDMARK_BEHIND_PROXY")
    if not given:
        return None
    try:
        return str(ipaddress.ip_address(given))
    except ValueError:
        raise FieldmarkError(f"FIELDMARK_BEHIND_PROXY is {given!r}, but must be the proxy's IP address.") from None


def outgoing_proxy() -> "Proxy | None":
    given = os.environ.get("FIELDMARK_PROXY", "").strip()
    if not given:
        return None
    # The libraries for fetching are slow to load.
    from crawlers.sources.route import Proxy

    return Proxy.parse(given)


def public_name() -> str:
    """Return the name under which a proxy offers Fieldmark: the first allowed one."""
    return next((name.lstrip(".") for name in allowed_hosts() if name != "*"), "localhost")


def metrics_token() -> str:
    given = os.environ.get("FIELDMARK_METRICS_TOKEN", "").strip()
    if given and not (len(given) >= 20 and given.isascii()):
        raise FieldmarkError(
            "FIELDMARK_METRICS_TOKEN must have at least 20 characters, all ASCII; `openssl rand -hex 24` makes one."
        )
    return given


def processes() -> int:
    # They all write to the database in turn, so more than four would mostly wait.
    return _count("FIELDMARK_PROCESSES", min(_processors(), 4))


def browser() -> str:
    return os.environ.get("FIELDMARK_BROWSER", "").strip()


def browsers() -> int:
    return _count("FIELDMARK_BROWSERS", 4)


def _count(name: str, default: int) -> int:
    given = os.environ.get(name) or str(default)
    if not (given.isascii() and given.isdecimal() and len(given) < 3 and int(given)):
        raise FieldmarkError(f"{name} is {given!r}, but must be a whole number from 1 to 99.")
    return int(given)


def _processors() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def host_delay() -> float:
    given = os.environ.get("FIELDMARK_HOST_DELAY") or "1"
    try:
        delay = float(given)
    except ValueError:
        delay = math.nan
    if not 0 <= delay <= 3600:
        raise FieldmarkError(f"FIELDMARK_HOST_DELAY is {given!r}, but must be a number of seconds from 0 to 3600.")
    return delay
