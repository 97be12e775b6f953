"""Web addresses: tidied, checked and taken apart."""

import re
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import quote, unquote_to_bytes, urljoin, urlsplit

from requests import PreparedRequest

from crawlers.formats.links import route_of
from crawlers.published_data import pasted_data_address
from crawlers.sources.dates import with_written_placeholders
from crawlers.sources.errors import FetchError

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?|[0-9a-f.]*:[0-9a-f:.]+")
_STRAY_PERCENT = re.compile(r"%(?![0-9a-fA-F]{2})")
_ESCAPED_DOT = re.compile("%2[eE]")
_UNDECODED_BYTES = re.compile("[\udc80-\udcff]+")

_PASTED_PADDING = ' \t\r\n\xa0\u200b\u200e\u200f\ufeff<>"“”'
_CREDENTIALS = re.compile(r"^([a-z][a-z0-9+.-]*+://)[^/?#]*@", re.IGNORECASE)
_SUBSCRIPTION_SCHEME = re.compile(r"^(?:feed|webcals?):(?://)?(?=https?://)|^(?:feed|webcal):(?=//)", re.IGNORECASE)
_SECURE_SUBSCRIPTION_SCHEME = re.compile(r"^webcals:(?=//)", re.IGNORECASE)
# In "example.org:8080" the colon starts a port.
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Address:
    """An http(s) address in ASCII, without its fragment."""

    scheme: str
    name: str
    port: int
    target: str
    userinfo: str = field(default="", repr=False)

    @classmethod
    def parse(cls, url: str) -> Self:
        """Take an address apart, or raise FetchError if it is no http(s) address."""
        try:
            parts = urlsplit(_to_ascii(url))
            name = parts.hostname or ""
            port = parts.port
        except ValueError:
            # The original error quotes the address, password and all.
            raise _not_an_address() from None
        if parts.scheme not in _DEFAULT_PORTS or not _HOST_NAME.fullmatch(name):
            raise _not_an_address()
        target = parts.path
        if parts.query:
            target += f"?{parts.query}"
        return cls(parts.scheme, name, port or _DEFAULT_PORTS[parts.scheme], target, parts.netloc.rpartition("@")[0])

    @property
    def host(self) -> str:
        """The host name, with the port unless that is the default."""
        name = f"[{self.name}]" if ":" in self.name else self.name
        if self.port == _DEFAULT_PORTS[self.scheme]:
            return name
        return f"{name}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}"

    @property
    def url(self) -> str:
        """The address without its user name and password."""
        return self.origin + self.target

    @property
    def credentials(self) -> tuple[bytes, bytes] | None:
        if not self.userinfo:
            return None
        user, _, password = self.userinfo.partition(":")
        return unquote_to_bytes(user), unquote_to_bytes(password)

    @property
    def url_with_credentials(self) -> str:
        if not self.userinfo:
            return self.url
        return f"{self.scheme}://{self.userinfo}@{self.host}{self.target}"

    def may_share_secrets_with(self, other: "Address") -> bool:
        return other.host == self.host and other.scheme in (self.scheme, "https")

    def with_credentials_of(self, source: "Address") -> "Address":
        """Add the source's user name and password, if this address has none and is at the same origin."""
        if self.userinfo or not source.may_share_secrets_with(self):
            return self
        return replace(self, userinfo=source.userinfo)

    def follow(self, location: str) -> "Address":
        """Return the address to which a Location header leads from here."""
        # Headers arrive as Latin-1, but most are UTF-8. Bytes that are not go back to the server unchanged.
        text = location.encode("latin-1").decode(errors="surrogateescape")
        text = _UNDECODED_BYTES.sub(lambda found: quote(found[0], errors="surrogateescape"), text)
        try:
            return self.parse(urljoin(self.url, text))
        except (FetchError, ValueError):
            message = f"{self.name} redirects to something that is not a web address; look for a newer address."
            raise FetchError("redirects", message) from None


def clean_address(text: str) -> str:
    """Turn what a person pasted into an http(s) address. A user name, a password and `{year}` in it are kept."""
    url = pasted_data_address(_with_scheme(text.strip(_PASTED_PADDING)))
    return with_written_placeholders(Address.parse(url).url_with_credentials, url) + route_of(url)


def with_credentials_of(url: str, source: str) -> str:
    """Return `url` with the source's user name and password, if it is at the same origin."""
    return Address.parse(url).with_credentials_of(Address.parse(source)).url_with_credentials + route_of(url)


def may_share_secrets(source: str, url: str) -> bool:
    """Tell whether `url` is at the source's origin, or at the same host with encryption."""
    return Address.parse(source).may_share_secrets_with(Address.parse(url))


def without_credentials(url: str) -> str:
    """Return an address as it may be shown or exported. It need not be one that can be parsed."""
    return _CREDENTIALS.sub(r"\1", url)


def _with_scheme(text: str) -> str:
    text, is_subscription = _SUBSCRIPTION_SCHEME.subn("", text)
    text = _SECURE_SUBSCRIPTION_SCHEME.sub("https:", text)
    if _SCHEME.match(text):
        return text
    rest = text.removeprefix("//")
    if is_subscription or _looks_local(Address.parse(f"http://{rest}")):
        return f"http://{rest}"
    return f"https://{rest}"


def _looks_local(address: Address) -> bool:
    """Tell whether it has a bare name, an IP address or an odd port. Such hosts rarely have a certificate."""
    if address.port == _DEFAULT_PORTS["https"]:
        return False
    return address.port != _DEFAULT_PORTS["http"] or "." not in address.name or address.name[-1].isdigit()


def _to_ascii(url: str) -> str:
    """Return the address as it will be sent, so that robots.txt and the guard judge what is really asked for."""
    # After one stray "%", requests would escape the valid escapes too.
    url = _STRAY_PERCENT.sub("%25", url)
    # It also resolves "/../" before it unescapes, which would leave a new one behind.
    url = _ESCAPED_DOT.sub(".", url)
    request = PreparedRequest()
    request.prepare_url(url, None)
    return request.url or ""


def _not_an_address() -> FetchError:
    return FetchError("address", "That is not a web address; copy one that starts with http:// or https://.")
