"""Sends messages through Apprise. That goes around the fetch guard, so only administrators may give it addresses."""

import logging
import re
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, unquote, urlsplit

from django.utils.text import Truncator

from crawlers import FieldmarkError
from webapp.background import BackgroundTasks
from webapp.database import release_connection
from webapp.services.alerts.alert_texts import KINDS, Message

if TYPE_CHECKING:
    from apprise import NotifyBase

MOST_SECONDS = 20
# Far more than send at once, since one that has timed out may still hold its thread.
THREADS = 200

# A mail server on this port speaks TLS from the first byte, while Apprise would wait for a plain greeting.
IMPLICIT_TLS_PORT = 465

_JSON_SCHEMES = {"http": "json", "https": "jsons"}
_WEBHOOK_SCHEMES = {"json", "jsons", "form", "forms", "xml", "xmls"}
_MAIL_SCHEMES = {"mailto", "mailtos"}
# With these, a parameter tells Apprise to add a header, a query parameter or a part of the message.
_APPRISE_PREFIXES = ("+", " ", "-", ":")
# Apprise reads these for every service, but does not list them among a service's arguments.
_UNLISTED_OPTIONS = {"user", "pass", "password", "port"}

# Apprise's log quotes parts of addresses. It is only searched for a cause, and never passed on.
_apprise_log = logging.getLogger("apprise")
_apprise_log.propagate = False
_apprise_log.setLevel(logging.DEBUG)

_CAUSES = {
    r"error=40[13]\b|\(53[045],": "The service refused the password or token. Check it, and add the receiver again.",
    r"error=(404|410)\b": "The service does not know this address. Copy it afresh, and add the receiver again.",
    r"error=429\b": "The service says that it gets too many messages. Try again later.",
    r"error=5\d\d\b": "The service has a fault of its own. Try again later.",
    r"Socket Exception.*(SSL|STARTTLS)": "No secure connection could be made. Check the server’s name and port.",
    r"Socket Exception.*timed out": "The service did not answer in time. Check that it is running.",
    r"Connection error": "The service could not be reached. Check the server’s name and port, and that it is running.",
}
_OTHER_CAUSE = "The service did not accept the message. Check the address, and add the receiver again."

_sendings = BackgroundTasks[object](THREADS)


class NotSent(FieldmarkError):
    pass


def service_name(address: str) -> str:
    return str(_service(address).service_name)


def send(address: str, message: Message) -> None:
    """Send a message, or raise NotSent with the cause."""
    service = _service(address)
    release_connection()
    # Apprise's own deadline leaves a thread behind that keeps the process from ending.
    try:
        problem = _sendings.start(object(), _notify, service, message).result(MOST_SECONDS)
    except TimeoutError:
        problem = f"The service did not finish answering in {MOST_SECONDS} seconds. Try again later."
    if problem != "":
        raise NotSent(problem or _OTHER_CAUSE)


def _service(address: str) -> "NotifyBase":
    service = service_at(address)
    if service is None:
        raise NotSent("Fieldmark cannot send to this address. Compare it with the examples: a part may be missing.")
    return service


def _notify(service: "NotifyBase", message: Message) -> str:
    """Send a message, and return the problem, which is blank if there was none."""
    from apprise import Apprise

    # A service would refuse a message that is too long at every try.
    body = Truncator(message.body).chars(max(service.body_maxlen - len(message.title) - 10, 40))
    with Apprise(service, asset=service.asset).notify(
        body, message.title, KINDS[message.kind].apprise_type, body_format="text", log_level=logging.DEBUG
    ) as result:
        if result:
            return ""
        # Other lines of detail quote the message, which may itself be about a failure.
        said = (entry for entry in result.logs() if entry.level != "DEBUG" or entry.message.startswith("Socket"))
        log = "\n".join(entry.message for entry in said)
    causes = (sentence for sign, sentence in _CAUSES.items() if re.search(sign, log))
    return next(causes, _OTHER_CAUSE)


def service_at(address: str) -> "NotifyBase | None":
    """Return Apprise's service for an address, or None if nothing can be sent there."""
    service = _instantiate(address)
    try:
        parts = urlsplit(address)
    except ValueError:
        # Some services' addresses are no proper URLs.
        return service
    if service is None:
        return _plain_webhook(parts)
    if parts.scheme in _WEBHOOK_SCHEMES:
        _pass_on_query(service, parts.query)
    elif parts.scheme in _MAIL_SCHEMES and service.port == IMPLICIT_TLS_PORT:
        has_mode = any(_name_of(pair) == "mode" for pair in parts.query.split("&"))
        if not has_mode:
            return _instantiate(address + ("&" if parts.query else "?") + "mode=ssl")
    return service


def _instantiate(address: str) -> "NotifyBase | None":
    from apprise import Apprise, AppriseAsset
    from apprise.logger import quiet_logs

    asset = AppriseAsset(app_id="Fieldmark", app_desc="Fieldmark", async_mode=False, service_timeout=0)
    with quiet_logs():
        return Apprise.instantiate(address, asset=asset)


def _plain_webhook(parts: SplitResult) -> "NotifyBase | None":
    """Return a service that posts JSON to exactly this path and query, for an address of no known service."""
    if parts.scheme not in _JSON_SCHEMES:
        return None
    service = _instantiate(f"{_JSON_SCHEMES[parts.scheme]}://{parts.netloc}")
    if service is not None:
        service.fullpath = _with_query(parts.path, parts.query)
    return service


def _pass_on_query(service: "NotifyBase", query: str) -> None:
    """Keep the parts of a query that are no options of Apprise, which would drop even a webhook's token."""
    from apprise import NotifyBase

    options = {*NotifyBase.template_args, *service.template_args, *_UNLISTED_OPTIONS}
    pairs = [pair for pair in query.split("&") if pair and not _name_of(pair).startswith(_APPRISE_PREFIXES)]
    unknown = [pair for pair in pairs if _name_of(pair) not in options]
    service.fullpath = _with_query(service.fullpath or "", "&".join(unknown))


def _name_of(pair: str) -> str:
    return unquote(pair.partition("=")[0]).lower()


def _with_query(path: str, query: str) -> str:
    return f"{path}?{query}" if query else path
