"""The one door to Apprise. It sends around the fetch guard, so only administrators may give it addresses."""

import logging
import queue
import re
import threading
from typing import TYPE_CHECKING

from django.utils.text import Truncator

from crawlers import FieldmarkError
from webapp.services.alerts import addresses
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
    service = addresses.service_at(address)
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
