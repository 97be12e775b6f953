"""The one door to Apprise. It sends around the fetch guard, so only administrators may give it addresses."""

import logging
import queue
import re
import threading
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, unquote, urlsplit

from django.utils.text import Truncator

from crawlers import FieldmarkError
from webapp.database import release_connection
from webapp.services.alerts.alert_texts import KINDS, Message

if TYPE_CHECKING:
    from apprise import NotifyBase

MOST_SECONDS = 20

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


class NotSent(FieldmarkError):
    pass


def service_name(address: str) -> str:
    return str(_service(address).service_name)


def send(address: str, message: Message) -> None:
    """Raises NotSent with the cause."""
    service = _service(address)
    release_connection()
    problems: queue.SimpleQueue[str] = queue.SimpleQueue()
    # Apprise's own deadline leaves a thread behind that keeps the process from ending.
    threading.Thread(target=lambda: problems.put(_notify(service, message)), daemon=True).start()
    try:
        problem = problems.get(timeout=MOST_SECONDS)
    except queue.Empty:
        problem = f"The service did not finish answering in {MOST_SECONDS} seconds. Try again later."
    if problem:
        raise NotSent(problem)


def _service(address: str) -> "NotifyBase":
    service = service_at(address)
    if service is None:
        raise NotSent("Fieldmark cannot send to this address. Compare it with the examples: a part may be missing.")
    return service


def _notify(service: "NotifyBase", message: Message) -> str:
    """The problem, or nothing."""
    from apprise import Apprise

    # A service would refuse a message that is too long at every try.
    body = Truncator(message.body).chars(max(service.body_maxlen - len(message.title) - 10, 40))
    with Apprise(service, asset=service.asset).notify(
        body, message.title, KINDS[message.kind][0], body_format="text", log_level=logging.DEBUG
    ) as result:
        if result:
            return ""
        # Other lines of detail quote the message, which may itself be about a failure.
        said = (entry for entry in result.logs() if entry.level != "DEBUG" or entry.message.startswith("Socket"))
        log = "\n".join(entry.message for entry in said)
    causes = (sentence for sign, sentence in _CAUSES.items() if re.search(sign, log))
    return next(causes, "The service did not accept the message. Check the address, and add the receiver again.")


if TYPE_CHECKING:
    from apprise import NotifyBase

# A mail server on this port speaks TLS from the first byte, while Apprise would wait for a plain greeting.
IMPLICIT_TLS_PORT = 465

_JSON_SCHEMES = {"http": "json", "https": "jsons"}
_WEBHOOK_SCHEMES = {"json", "jsons", "form", "forms", "xml", "xmls"}
_MAIL_SCHEMES = {"mailto", "mailtos"}
# With these, a parameter tells Apprise to add a header, a query parameter or a part of the message.
_APPRISE_PREFIXES = ("+", " ", "-", ":")
# Apprise reads these for every service, but does not list them among a service's arguments.
_UNLISTED_OPTIONS = {"user", "pass", "password", "port"}


def service_at(address: str) -> "NotifyBase | None":
    """None if nothing can be sent to the address."""
    service = _instantiate(address)
    try:
        parts = urlsplit(address)
    except ValueError:
        # Some services' addresses are no proper URLs.
        return service
    if service is None:
        return _plain_webhook(parts) if parts.scheme in _JSON_SCHEMES else None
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
    """A web address that is no known service's gets JSON, at exactly that path and query."""
    service = _instantiate(f"{_JSON_SCHEMES[parts.scheme]}://{parts.netloc}")
    if service is not None:
        service.fullpath = _with_query(parts.path, parts.query)
    return service


def _pass_on_query(service: "NotifyBase", query: str) -> None:
    """Apprise takes a whole query for its own options, and drops what it does not know, such as a webhook's token."""
    from apprise import NotifyBase

    options = {*NotifyBase.template_args, *service.template_args, *_UNLISTED_OPTIONS}
    pairs = [pair for pair in query.split("&") if pair and not _name_of(pair).startswith(_APPRISE_PREFIXES)]
    unknown = [pair for pair in pairs if _name_of(pair) not in options]
    service.fullpath = _with_query(service.fullpath or "", "&".join(unknown))


def _name_of(pair: str) -> str:
    return unquote(pair.partition("=")[0]).lower()


def _with_query(path: str, query: str) -> str:
    return f"{path}?{query}" if query else path
