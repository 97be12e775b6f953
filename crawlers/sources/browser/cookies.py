"""Carries a session's cookies into the browser and back, so that a visit is one visit by either way."""

from http.cookiejar import Cookie, CookieJar
from typing import Any

from playwright.async_api import BrowserContext, Error
from requests.cookies import create_cookie

from crawlers.sources.address import Address
from crawlers.sources.headers import cookie_port, is_hidden_from_scripts

# A jar adds this to a host name without a dot.
_LOCAL = ".local"


async def copy_to_browser(jar: CookieJar, context: BrowserContext, page: Address) -> None:
    for cookie in list(jar):
        described: Any = {
            "name": cookie.name,
            "value": cookie.value or "",
            "domain": page.name if cookie.domain == page.name + _LOCAL else cookie.domain,
            "path": cookie.path,
            "secure": cookie.secure,
            "httpOnly": is_hidden_from_scripts(cookie),
            "expires": cookie.expires or -1,
        }
        try:
            await context.add_cookies([described])
        except Error:
            # Chromium would have refused it from the site too.
            continue


async def copy_to_jar(context: BrowserContext, jar: CookieJar, page: Address) -> None:
    """Cookies that are new keep to the page's port, as the jar's own do."""
    ports = {(cookie.domain, cookie.name): cookie.port for cookie in list(jar)}
    for described in await context.cookies():
        domain = described["domain"] if "." in described["domain"] else described["domain"] + _LOCAL
        cookie: Cookie = create_cookie(  # type: ignore[no-untyped-call]
            described["name"],
            described["value"],
            domain=domain,
            path=described["path"],
            secure=described["secure"] or page.scheme == "https",
            expires=described["expires"] if described["expires"] > 0 else None,
            rest={"HttpOnly": None} if described["httpOnly"] else {},
        )
        cookie.domain_specified = domain.startswith(".")
        cookie.port = ports.get((domain, cookie.name), cookie_port(page.origin))
        jar.set_cookie(cookie)


def without_foreign_cookies(header: str, jar: CookieJar, address: Address) -> str:
    """Take from a Cookie header the jar's cookies of another port, which a browser does not tell apart."""
    own = {cookie.name for cookie in list(jar) if cookie.port == cookie_port(address.origin)}
    foreign = {cookie.name for cookie in list(jar)} - own
    return "; ".join(pair for pair in header.split("; ") if pair.partition("=")[0] not in foreign)
