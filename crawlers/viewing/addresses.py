"""From the addresses in a page to those that the browser is given."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from crawlers.formats.links import is_web_address, resolve_url

Kind = Literal["style", "media"]
# Gives Fieldmark's own address for an absolute http(s) one.
Locate = Callable[[str, Kind], str]
# Whether an address can be had. It decides where a page offers several files for one image or font.
Holds = Callable[[str], bool]

_INLINE_IMAGE = re.compile(r"\s*data:image/", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Addresses:
    base: str
    locate: Locate
    holds: Holds | None = None

    def choose(self, candidates: Iterable[str]) -> str | None:
        """The first that can be had, or else the first."""
        rest = iter(candidates)
        first = next(rest, None)
        if first is None or self.holds is None or self.holds(first):
            return first
        return next(filter(self.holds, rest), first)

    def web(self, given: str) -> str | None:
        address = resolve_url(given, self.base)
        return address if address and is_web_address(address) else None

    def ours(self, given: str, kind: Kind) -> str | None:
        if kind == "media" and (given.startswith("#") or is_inline_image(given)):
            return given
        address, mark, fragment = (self.web(given) or "").partition("#")
        return self.locate(address, kind) + mark + fragment if address else None


def is_inline_image(address: str) -> bool:
    return _INLINE_IMAGE.match(address) is not None
