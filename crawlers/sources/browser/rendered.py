"""What a rendering may cost and what it gives. Naming these does not load the browser's libraries."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from crawlers.formats import is_bot_wall
from crawlers.formats.raw import Signature
from crawlers.sources.errors import FetchError
from crawlers.sources.fetcher import Fetched
from crawlers.sources.transport import Payload

_LANGUAGE = r"[a-z]{2,3}(?:[-_][a-z]{4})?(?:[-_][a-z]{2})?"
_PAGE_LANGUAGE = re.compile(rf"""<html\s[^>]{{0,1000}}?\blang=["']?({_LANGUAGE})\b""".encode(), re.IGNORECASE)

# Tells how many of the wanted rows a page has so far.
RowCounter = Callable[[Fetched], int]


@dataclass(frozen=True, slots=True)
class BrowserSettings:
    """Which browser is used, and its limits. Times are in seconds."""

    # A path or a command. If it is blank, the usual places are searched.
    program: str = ""
    # Processes that share the folder for their locks run no more than so many browsers between them.
    at_once: int = 4
    lock_folder: Path | None = None
    longest_wait: float = 300
    # For a page to come to rest, after it is opened and after each step.
    settling_time: float = 30
    # For one page with all its steps.
    total_time: float = 300
    # Of all the browser's processes together.
    max_memory: int = 2_000_000_000
    # These two are for one page with all its steps. What is skipped, such as pictures, does not count.
    max_requests: int = 2000
    max_bytes: int = 200_000_000


@dataclass(frozen=True, slots=True)
class DataExchange:
    """A request that a page's script made, with its answer."""

    url: str = field(repr=False)
    # As the page sent it, with its cookies and tokens. The source's own headers are not among them.
    payload: Payload
    answer: Fetched


@dataclass(frozen=True, slots=True)
class RequestFailure:
    """Something that a page asked for and did not get."""

    error: FetchError
    # It was asked of the page's own site, or of a host that gave other data.
    is_own: bool = True
    # The same request may well succeed later, as after a time-out or an error of the server.
    is_passing: bool = True
    # It is passing, and a like request succeeded, as when a list comes in parts.
    is_missing_part: bool = False


@dataclass(frozen=True, slots=True)
class Rendered(Fetched):
    """A page as it stood once its scripts had run. It has no validators, since those say nothing of its data."""

    # The page as the server gave it.
    served: Fetched | None = field(default=None, repr=False, compare=False)
    # The successful ones, in the order in which they were asked for.
    exchanges: tuple[DataExchange, ...] = field(default=(), repr=False, compare=False)
    # By a digest of the host and the path. Whether they matter depends on the list.
    failures: Mapping[str, RequestFailure] = field(default_factory=dict, repr=False, compare=False)
    # Says so if a step was repeated as often as it may be, and the list had not ended.
    cap_notice: str = ""
    # Names the button that was to be pressed until it is gone, if it was never there.
    missing_button: str = ""


def is_renderable(served: Fetched) -> bool:
    """Tell whether it is a web page, and no check against robots, which a browser might pass."""
    raw = served.as_raw()
    return raw.signature is Signature.PAGE and not is_bot_wall(raw.text)


def browser_language(chosen: str, served: Fetched) -> str:
    """Give the crawler's language, or else the page's own. The machine's would make workers differ."""
    if re.fullmatch(_LANGUAGE, chosen, re.IGNORECASE):
        return chosen.replace("_", "-")
    declared = _PAGE_LANGUAGE.search(served.data)
    return declared[1].decode().replace("_", "-") if declared else "en"
