"""The ways in which a fetch fails, in words for someone who does not program."""

import math
import socket
import ssl
from typing import Literal

from requests import RequestException

from crawlers.errors import FieldmarkError

FetchErrorKind = Literal[
    "address",
    "browser",
    "busy",
    "connection",
    "damaged",
    "dns",
    "forbidden",
    "form",
    "no_browser",
    "not_found",
    "private",
    "proxy",
    "redirects",
    "request",
    "robots",
    "script",
    "server",
    "sign_in",
    "status",
    "step",
    "timeout",
    "tls",
    "too_large",
]
# Many services answer so for the page after their last.
PAST_THE_END = ("not_found", "status")

# The more specific come first.
_BY_CAUSE: list[tuple[type[Exception], FetchErrorKind, str]] = [
    (socket.gaierror, "dns", "No site called {} was found; check the spelling and the internet connection."),
    (TimeoutError, "timeout", "{} took too long to answer; try again later."),
    (ConnectionRefusedError, "connection", "{} refuses the connection; check the address, or try again later."),
    (OSError, "connection", "The connection to {} failed; check the address, or try again later."),
]

_TRUST_IT = "if it is your organisation's, add it to the system's certificates."
# By OpenSSL's X509_V_ERR codes. Each continues "The security certificate of the host".
_CERTIFICATE_FAULTS = {
    (9,): "is not valid yet; check this computer's clock, or tell the site.",
    (10,): "has expired; tell the site, or check this computer's clock.",
    (18,): f"is self-signed, so nobody vouches for it; {_TRUST_IT}",
    (19,): f"comes from an authority that this computer does not know; {_TRUST_IT}",
    (2, 20, 21): (
        "leads to no known authority: the site sends an incomplete chain, which browsers often forgive, or uses an "
        "authority of its own; tell the site, or add the missing certificate to the system's."
    ),
    (62, 64): "is for another name; check the address, with and without www, or tell the site.",
}
# By words in OpenSSL's reasons.
_HANDSHAKE_FAULTS = {
    ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"): "{} does not speak https at this address; try it with http://.",
    ("PROTOCOL_VERSION", "UNSUPPORTED_PROTOCOL", "TOO_SMALL", "UNSAFE_LEGACY"): (
        "{} offers only outdated encryption, which is no longer safe; tell the site."
    ),
    ("CERTIFICATE_REQUIRED",): "{} wants a certificate from its visitors, which Fieldmark cannot show; ask for a feed.",
}

_BY_STATUS: dict[int, tuple[FetchErrorKind, str]] = {
    401: ("forbidden", "{} wants a user name and password (error 401); check them, or use an address open to all."),
    403: ("forbidden", "{} does not let Fieldmark in (error 403); ask the site's owner for access or for a feed."),
    404: ("not_found", "{} has nothing at this address (error 404); check it, or look for the source's new address."),
    410: ("not_found", "{} has removed this source for good (error 410); look for its new address."),
    451: ("forbidden", "{} withholds this source for legal reasons (error 451); look for another source."),
}


class FetchError(FieldmarkError):
    """A failed fetch. Messages name the host at most, since the rest of an address can hold secrets."""

    def __init__(self, kind: FetchErrorKind, message: str, retry_after: float | None = None) -> None:
        super().__init__(kind, message, retry_after)
        self.kind = kind
        self.message = message
        self.retry_after = retry_after

    def __str__(self) -> str:
        return self.message


def duration_in_words(seconds: float) -> str:
    """Write a duration in words, rounded up."""
    for unit, length in (("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 2 * length:
            return f"{math.ceil(seconds / length)} {unit}"
    return "a moment"


def network_failure(error: BaseException, name: str) -> FetchError:
    """Describe an error of the network by its most telling cause."""
    # requests and urllib3 wrap the error that tells most in one or two of their own.
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLError):
            return FetchError("tls", _describe_tls_failure(cause, name))
        for error_type, kind, message in _BY_CAUSE:
            if isinstance(cause, error_type) and not isinstance(cause, RequestException):
                return FetchError(kind, message.format(name))
        cause = cause.__cause__ or cause.__context__
    return FetchError("damaged", f"The answer from {name} was cut off or damaged; try again later.")


def _describe_tls_failure(error: ssl.SSLError, name: str) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        for codes, fault in _CERTIFICATE_FAULTS.items():
            if error.verify_code in codes:
                return f"The security certificate of {name} {fault}"
        return f"The security certificate of {name} is not trusted ({error.verify_message}); tell the site."
    for reasons, message in _HANDSHAKE_FAULTS.items():
        if any(reason in str(error) for reason in reasons):
            return message.format(name)
    return f"No secure connection to {name} could be made; check that the address opens in a browser."


def proxy_down(proxy: str) -> FetchError:
    return FetchError("proxy", f"The proxy at {proxy} does not answer; check that it runs, and check FIELDMARK_PROXY.")


def proxy_failure(status: int, proxy: str, name: str) -> FetchError:
    """Describe an answer that the proxy gave in place of the site's."""
    # Tinyproxy answers a wrong password with 401.
    if status in (401, 407):
        message = f"The proxy at {proxy} wants a name and password (error {status}); check those in FIELDMARK_PROXY."
        return FetchError("proxy", message)
    if status >= 500:
        message = f"The proxy at {proxy} cannot reach {name} (error {status}); check the address, or try again later."
        return FetchError("connection", message)
    message = f"The proxy at {proxy} refuses to connect to {name} (error {status}); ask whoever runs it to allow that."
    return FetchError("proxy", message)


def unknown_behind_proxy(name: str) -> FetchError:
    message = (
        f"No site called {name} was found; check the spelling, or if only the proxy can look it up, "
        "add it to FIELDMARK_PRIVATE_HOSTS and restart Fieldmark."
    )
    return FetchError("dns", message)


def status_failure(status: int, name: str) -> FetchError:
    """Describe a response that has no document."""
    if status in _BY_STATUS:
        kind, message = _BY_STATUS[status]
        return FetchError(kind, message.format(name))
    if status >= 500:
        return FetchError("server", f"{name} has a problem of its own (error {status}); try again later.")
    return FetchError(
        "status", f"{name} answered without a document (status {status}); check that the address opens in a browser."
    )


def bot_wall(status: int, name: str) -> FetchError:
    message = (
        f"{name} shows a check against robots instead of the page (status {status}), which Fieldmark does not solve; "
        "look for a feed, or ask the site's owner for access."
    )
    return FetchError("forbidden", message)


def asked_to_wait(name: str, seconds: float) -> FetchError:
    message = f"{name} asks Fieldmark to come back later; try again in {duration_in_words(seconds)}."
    return FetchError("busy", message, retry_after=seconds)


def too_large(name: str, max_bytes: int) -> FetchError:
    message = f"The document from {name} is larger than {max_bytes / 1_000_000:g} MB; look for a shorter feed or page."
    return FetchError("too_large", message)


def too_many_redirects(name: str, most: int) -> FetchError:
    message = (
        f"{name} redirects more than {most} times; open the address in a browser and use the one that it ends up at."
    )
    return FetchError("redirects", message)


def form_sent_elsewhere(name: str, other: str) -> FetchError:
    message = f"{name} passes this request on to {other}, where its form may not go; use the address at {other}."
    return FetchError("redirects", message)


def disallowed(name: str) -> FetchError:
    message = f"The robots.txt of {name} asks crawlers to stay away from this address; ask the site to allow Fieldmark."
    return FetchError("robots", message)


def disallowed_target(name: str, target: str) -> FetchError:
    message = (
        f"{name} redirects to an address that the robots.txt of {target} asks crawlers to stay away from; "
        "open it in a browser and use the address that it ends up at, or ask the site to allow Fieldmark."
    )
    return FetchError("robots", message)


def robots_unavailable(status: int, name: str) -> FetchError:
    message = f"{name} cannot say what crawlers may read (error {status} for its robots.txt); try again later."
    return FetchError("server", message)
