"""From the addresses in a page to those that the browser is given, and the picture that an element stands for."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from crawlers.formats.links import resolve_web_url
from crawlers.formats.page import Element

AssetKind = Literal["style", "media"]
# Gives Fieldmark's own address for an absolute http(s) one.
Locate = Callable[[str, AssetKind], str]
# Whether an address can be had. It decides where a page offers several files for one image or font.
Holds = Callable[[str], bool]

_INLINE_IMAGE = re.compile(r"\s*data:image/", re.IGNORECASE)

_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-echo", "data-url")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_LAZY_BACKGROUNDS = (
    "data-bg", "data-bg-src", "data-bg-image", "data-bg-url", "data-background", "data-background-image",
    "data-background-src", "data-lazy-bg", "data-bgset",
)  # fmt: skip
# These may as well name a page or a film.
_MAYBE_BACKGROUNDS = ("data-src", "data-image", "data-img", "data-original", "data-thumb", "background", "poster")
_BACKGROUND_ATTRIBUTES = frozenset(("style", *_LAZY_BACKGROUNDS, *_MAYBE_BACKGROUNDS))
_BACKGROUND_PROPERTY = re.compile(r"(?:^|;)\s*+(?:background(?:-image)?|--[\w-]++)\s*+:[^;]*?(?=url\()", re.IGNORECASE)
_CSS_ADDRESS = re.compile(r"""url\(\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s)]*+))""", re.IGNORECASE)
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif)(?:$|[?#])", re.IGNORECASE)
# An address may hold commas, so only white space ends it.
_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|([^,]*+))")
_SIZE = re.compile(r"(\d{1,5}(?:\.\d{1,5})?)([wx])")
_PLACEHOLDER = re.compile(
    r"/(?:(?:blank|spacer|pixel|transparent|trans|clear|empty|gr[ae]y|1x1|1px|loading|loader|spinner|lazy|lazyload)"
    r"|(?:lazy[-_]?)?placeholder)\.(?:gif|png|svg|jpe?g|webp)(?:$|[?#])",
    re.IGNORECASE,
)
_TINY = re.compile(r"(?:^|[;\s])(?:width|height)\s*:\s*[01](?:px)?\s*(?:[;!]|$)", re.IGNORECASE)
# Sharp enough on a listing, without being the print original.
_WANTED = {"w": 800, "x": 1}


@dataclass(frozen=True, slots=True)
class AddressRewriter:
    """Resolves the addresses of one page or style sheet, and puts Fieldmark's own in their place."""

    base: str
    locate: Locate
    holds: Holds | None = None

    def choose(self, candidates: Iterable[str]) -> str | None:
        """Return the first candidate that can be had, or else the first."""
        rest = iter(candidates)
        first = next(rest, None)
        if first is None or self.holds is None or self.holds(first):
            return first
        return next(filter(self.holds, rest), first)

    def absolute(self, given: str) -> str | None:
        """Return the absolute http(s) address, or None if it is of another kind."""
        return resolve_web_url(given, self.base)

    def rewrite(self, given: str, kind: AssetKind) -> str | None:
        """Return the address that the browser is given, or None if it gets none."""
        if kind == "media" and (given.startswith("#") or is_inline_image(given)):
            return given
        address, mark, fragment = (self.absolute(given) or "").partition("#")
        if not address:
            return None
        return self.locate(address, kind) + mark + fragment


def is_inline_image(address: str) -> bool:
    return _INLINE_IMAGE.match(address) is not None


def image_address(element: Element, base: str) -> str | None:
    """Return the http(s) address of an <img>, which on many pages only a script would put in `src`.

    A placeholder, or a pixel that counts readers, gives None.
    """
    return next(image_addresses(element, base), None)


def image_addresses(element: Element, base: str) -> Iterator[str]:
    """Yield all the addresses that an <img> offers, the best first."""
    for given in _candidates(element):
        address = resolve_web_url(given, base)
        if address and not _PLACEHOLDER.search(address):
            yield address


def background_address(element: Element, base: str) -> str | None:
    """Return the http(s) address of the picture behind an element, which a script may have yet to put there."""
    has_background = not _BACKGROUND_ATTRIBUTES.isdisjoint(element.attributes) or "url(" in element.get("class")
    if element.tag in ("img", "source", "script") or not has_background:
        return None
    for given in _backgrounds(element):
        address = resolve_web_url(given, base)
        if address and not _PLACEHOLDER.search(address):
            return address
    return None


def _backgrounds(element: Element) -> Iterator[str]:
    for name in _LAZY_BACKGROUNDS:
        given = element.get(name).strip()
        if "url(" in given:
            yield _first_address(given)
        # Some name a colour or a theme.
        elif "/" in given or _PICTURE_FILE.search(given):
            yield from _ranked(given) if name.endswith("set") else [given]
    for name in _MAYBE_BACKGROUNDS:
        if _PICTURE_FILE.search(element.get(name)):
            yield element.get(name)
    style = element.get("style")
    for declaration in _BACKGROUND_PROPERTY.finditer(style):
        yield _first_address(style[declaration.end() :])
    # Tailwind writes bg-[url(...)].
    if "url(" in element.get("class"):
        yield _first_address(element.get("class"))


def _first_address(css: str) -> str:
    found = _CSS_ADDRESS.search(css)
    return "".join(found.groups("")) if found else ""


def _candidates(image: Element) -> Iterator[str]:
    # Beside a lazy address, the size may be that of the placeholder.
    for name in _LAZY:
        yield image.get(name)
    for name in _LAZY_SETS:
        yield from _ranked(image.get(name))
    if not _is_pixel(image):
        yield from _ranked(image.get("srcset"))
        yield image.get("src")
    if image.parent and image.parent.tag == "picture":
        for source in image.parent.children:
            if source.tag == "source":
                for name in (*_LAZY_SETS, "srcset"):
                    yield from _ranked(source.get(name))


def _is_pixel(image: Element) -> bool:
    sizes = {image.get(name).strip().removesuffix("px") for name in ("width", "height")}
    return bool(sizes & {"0", "1"} or _TINY.search(image.get("style")))


def _ranked(srcset: str) -> list[str]:
    """Return the addresses of a srcset, starting with the smallest image that is large enough, or else the largest."""
    candidates = _CANDIDATE.findall(srcset.rstrip(", \t\r\n"))
    candidates.sort(key=lambda candidate: _misfit(candidate[1]))
    return [address.rstrip(",") for address, _ in candidates]


def _misfit(descriptor: str) -> tuple[bool, float]:
    """Tell whether a size such as "480w" is too small, and how far it is from the wanted one."""
    size = _SIZE.match(descriptor.strip())
    if not size:
        return False, 0
    share = float(size[1]) / _WANTED[size[2]]
    return share < 1, abs(share - 1)
