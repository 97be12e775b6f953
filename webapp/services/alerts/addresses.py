"""From a receiver's address to the Apprise service that reaches it."""

from typing import TYPE_CHECKING
from urllib.parse import SplitResult, unquote, urlsplit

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
