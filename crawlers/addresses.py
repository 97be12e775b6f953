"""One spelling for each page of a site."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

from w3lib.url import safe_url_string

from crawlers.digests import digest

LONGEST = 2000

_NOISE = re.compile(
    r"(?:utm_\w+|(?:pk|mtm)_\w+|at_(?:medium|campaign)|mc_[ce]id|_ga|_gl|_hs\w+|(?:fb|g|d|y|ms|tw|tt)cl(?:id|kid)"
    r"|[gw]braid|igshid|mkt_tok|ocid|cmpid|ito|xtor|wt[._]\w+|ref_src|replytocom"
    r"|(?:php|j|asp)?sess(?:ion)?_?id\w*|cfid|cftoken|oscsid|zenid)(?:=.*)?"
    # These also name stories, so it takes a token to make them a session, or a word to make them a campaign.
    r"|(?:sid|sess|session)=(?=\d*[a-z])(?=[a-z]*\d)[a-z0-9]{7,}|(?:sess|session)=\d{8,}"
    r"|(?:s|token)=(?=\d*[a-z])(?=[a-z]*\d)[a-z0-9]{16,}|(?:ref|referrer)=[a-z_-]+",
    re.IGNORECASE,
)
# Beside an "id", it is not what names the story.
_LONG_SID = re.compile(r"sid=\w{7,}", re.IGNORECASE)
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sessionid|sid)=[^/]*|/\(S\(\w+\)\)", re.IGNORECASE)
_ESCAPE = re.compile("%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile("[A-Za-z0-9_~-]")
_PLAIN = re.compile(r"https?://[a-z0-9.-]+(?::\d+)?/[\w/.~=&?;,+-]*", re.ASCII)
_DEFAULT_PORTS = {"http": 80, "https": 443}
_MEDIA = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|heic|mp[34g]|m4[av]|mov|avi|wmv|webm|mkv|flv|og[gv]|wav|flac|aac"
    r"|pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|csv|ics|vcf|zip|gz|tar|rar|7z|exe|dmg|apk|css|js|woff2?|ttf|swf)$",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def normalised(url: str) -> str | None:
    """Drop the fragment, password, tracking parameters and session ids. Give None if it is no web address."""
    if len(url) > LONGEST:
        return None
    try:
        if not _PLAIN.fullmatch(url):
            url = _ESCAPE.sub(_respelled, safe_url_string(url))
        parts = urlsplit(url)
        host = parts.hostname
        port = parts.port
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not host:
        return None
    if ":" in host:
        host = f"[{host}]"
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        host += f":{port}"
    path = _SESSION_IN_PATH.sub("", parts.path) or "/"
    normal = f"{parts.scheme}://{host}{path}"
    query = _without_noise(parts.query)
    if query:
        normal += f"?{query}"
    # Escaping can make it many times as long.
    if len(normal) > LONGEST:
        return None
    return normal


def _without_noise(query: str) -> str:
    pairs = [pair for pair in query.split("&") if pair and not _NOISE.fullmatch(pair)]
    if any(pair.startswith("id=") for pair in pairs):
        pairs = [pair for pair in pairs if not _LONG_SID.fullmatch(pair)]
    return "&".join(pairs)


def _respelled(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    if _UNRESERVED.match(character):
        return character
    return escape[0].upper()


def target_of(url: str) -> str:
    """Give the path and query of a normalised address."""
    return url[url.index("/", len("https://")) :]


def origin_of(url: str) -> str:
    return url.removesuffix(target_of(url))


def path_of(url: str) -> str:
    return target_of(url).partition("?")[0]


def host_of(url: str) -> str:
    """Give the host without "www.", since it is the same site either way."""
    return origin_of(url).partition("://")[2].removeprefix("www.")


def is_media(url: str) -> bool:
    return _MEDIA.search(path_of(url)) is not None


def archive_key(url: str) -> str:
    """Return the key under which an address is archived. Keys are stored, so this must not change.

    It is the same with or without "https", "www.", a fragment or tracking parameters.
    """
    address = normalised(url)
    if not address:
        return digest(url)
    return digest(host_of(address) + target_of(address))
