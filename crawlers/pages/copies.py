"""Finds the rows that a page has twice and a visitor sees once: a copy for small screens, or a carousel's cloned slide.

Equal texts alone make no copy, since a list may have one thing twice, and two tabs the same programme. The markup has
to say that the two are versions of one row.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from crawlers.formats import Element, Page
from crawlers.formats.html.appearance import Look, appearance_of
from crawlers.pages.links import addresses_in
from crawlers.pages.markup import Kind, without_states
from crawlers.pages.rows import FoundRow

# Two lists in different markup are one if they have the same rows, and at least this many different ones.
LEAST_TWINS = 2

_SIZE = r"(?:xx?s|sm|md|lg|x*l|small|medium|large|[sml])"
_FOR_SOME_SCREENS = re.compile(
    rf"mobile?|desktop|tablet|phone|^(?:sp|pc)(?:$|[-_])|[-_](?:sp|pc)$|^d-{_SIZE}-|^(?:max-)?{_SIZE}:(?:hidden|block|flex|grid|table)"
    rf"|(?:hidden|hide|visible|show)(?:-for|-on)?[-_@]{_SIZE}(?:$|-)|print-only|visible-print",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_CLONE = re.compile(r"clone|duplicate", re.IGNORECASE)
_CAROUSEL = re.compile(r"carousel|slide|swiper|marquee|ticker|scroller", re.IGNORECASE)
_PANEL = re.compile(r"(?<![a-z])tabs?(?![a-z])|tab-?pane|accord[ie]on|collaps|panel", re.IGNORECASE)


class _Version(NamedTuple):
    """What the markup around a row says about when it is shown. The least one is the original."""

    is_clone: bool
    is_hidden: bool
    # The classes that are meant for some screens only.
    screens: frozenset[str]


def find_copies(page: Page, rows: Sequence[FoundRow]) -> set[Element]:
    listed = [found for found in rows if found.spots]
    copies = set()
    for alike in _group(listed, lambda found: _longest_text(page, found)):
        for twins in _group(alike, lambda found: _texts(page, found)):
            copies.update(_other_versions(page, twins))
        rest = [found for found in alike if found.element not in copies]
        if _are_reworded(page, rest):
            copies.update(_other_versions(page, rest))
    originals = [found for found in listed if found.element not in copies]
    if len(_group(originals, lambda found: _texts(page, found))) >= LEAST_TWINS:
        copies.update(_in_second_list(page, originals))
        copies.update(_in_filter_tabs(page, originals))
    copies.update(_stray_copies(page, [found for found in rows if found.is_stray], originals))
    return copies


def _group(rows: Iterable[FoundRow], key: Callable[[FoundRow], Hashable]) -> list[list[FoundRow]]:
    """Give the groups of several rows with one key."""
    groups = defaultdict(list)
    for found in rows:
        groups[key(found)].append(found)
    return [group for group in groups.values() if len(group) > 1]


def _texts(page: Page, found: FoundRow) -> tuple[str, ...]:
    return tuple(sorted(page.text[spot.start : spot.end] for spot in found.spots.values()))


def _longest_text(page: Page, found: FoundRow) -> str:
    """Give the text with most letters among those without a digit, which is the likeliest to name the record."""
    texts = [page.text[spot.start : spot.end] for spot in found.spots.values()]
    return max(texts, key=lambda text: (not _DIGIT.search(text), len(text), text))


def _other_versions(page: Page, twins: list[FoundRow]) -> list[Element]:
    """Keep the rows in the version that a visitor sees, or else in the first. A copy leads where its original does."""
    versions = [_version_of(page, found) for found in twins]
    best = min(versions, key=lambda version: (version.is_clone, version.is_hidden))
    others = [found.element for found, version in zip(twins, versions, strict=True) if version != best]
    if not others:
        return []
    originals = [found.element for found, version in zip(twins, versions, strict=True) if version == best]
    addresses = {address for row in originals for address in addresses_in(page, row)}
    return [row for row in others if not _leads_elsewhere(addresses_in(page, row), addresses)]


def _leads_elsewhere(own: set[str], original: set[str]) -> bool:
    return bool(own and original) and own.isdisjoint(original)


def _are_reworded(page: Page, rows: list[FoundRow]) -> bool:
    """Tell whether rows with one name are as many in each of two layouts for different screens."""
    if len(rows) % 2 or len({_markup_of(found) for found in rows}) != 2:
        return False
    screens = [_version_of(page, found).screens for found in rows]
    return len(set(screens)) == 2 and all(screens) and 2 * screens.count(screens[0]) == len(rows)


def _version_of(page: Page, found: FoundRow) -> _Version:
    around = list(_innermost(page, found).ancestors())
    names = [name for element in around for name in [*element.classes, element.get("id")]]
    is_clone = any(map(_names_clone, names)) or any(map(_is_flagged_as_clone, around))
    if any(map(_is_muted, around)):
        is_inert = "inert" in around[0].attributes
        is_clone = is_clone or is_inert or any(map(_CAROUSEL.search, names))
    return _Version(is_clone, appearance_of(page).is_hidden(around[0]), frozenset(filter(_names_screen, names)))


def _innermost(page: Page, found: FoundRow) -> Element:
    """Give the innermost element around a row's own cells, or if it is a run of siblings, its first."""
    row = found.element
    own = [spot.place for spot in found.spots.values() if spot.start >= row.start] or [found.place]
    element = page.around(min(start for start, _ in own), max(end for _, end in own))
    if element is row.parent and row.children:
        return row.children[0]
    return element


def _is_flagged_as_clone(element: Element) -> bool:
    return any(_names_clone(name) and value != "false" for name, value in element.attributes.items())


def _is_muted(element: Element) -> bool:
    return element.get("aria-hidden") == "true" and element.get("role") != "tabpanel"


@lru_cache(maxsize=4096)
def _names_clone(name: str) -> bool:
    return bool(_CLONE.search(name))


@lru_cache(maxsize=4096)
def _names_screen(name: str) -> bool:
    return bool(_FOR_SOME_SCREENS.search(name))


def _in_second_list(page: Page, rows: list[FoundRow]) -> Iterator[Element]:
    """Find the rows of a list that repeats another in other markup. What hides it may be in a linked style sheet."""
    lists = defaultdict(list)
    for found in rows:
        lists[_is_held_back(page, found), _markup_of(found)].append(found)
    seen = set()
    for (is_held_back, _), listed in sorted(lists.items(), key=lambda item: item[0][0]):
        texts = tuple(_texts(page, found) for found in listed)
        if len(set(texts)) < LEAST_TWINS or _is_in_panel(page, listed[0].element):
            continue
        addresses = frozenset(address for found in listed for address in addresses_in(page, found.element))
        if (texts, addresses) in seen and (addresses or is_held_back):
            yield from (found.element for found in listed)
        seen.add((texts, addresses))


def _in_filter_tabs(page: Page, rows: list[FoundRow]) -> Iterator[Element]:
    """Find the rows of tabs that show some of those which another tab has, with the same links."""
    tabs: dict[Element, dict[Element, Hashable]] = defaultdict(dict)
    for found in rows:
        row = found.element
        tab = next(filter(_is_panel, islice(row.ancestors(), 1, None)), None)
        if tab:
            addresses = frozenset(addresses_in(page, row))
            tabs[tab][row] = (_texts(page, found), addresses) if addresses else row
    everything = max((set(tab.values()) for tab in tabs.values()), key=len, default=set())
    for keys in tabs.values():
        if set(keys.values()) < everything:
            yield from keys


def _is_held_back(page: Page, found: FoundRow) -> bool:
    """Tell whether it is kept from the eye at first, or from screen readers."""
    element = _innermost(page, found)
    return not appearance_of(page).is_shown_at_first(element) or any(map(_is_muted, element.ancestors()))


def _markup_of(found: FoundRow) -> tuple[Kind, ...]:
    row = found.element
    assert row.parent
    return tuple((one.tag, without_states(one.classes)) for one in [*row.children[:1], *row.parent.ancestors()])


def _is_in_panel(page: Page, row: Element) -> bool:
    """Tell whether it is in a tab or an accordion, or in a closed box with an id, by which a button can open it."""
    looks = appearance_of(page).looks
    for element in row.ancestors():
        if _is_panel(element) or (element.get("id") and looks.get(element) is Look.FOLDED):
            return True
    return False


def _is_panel(element: Element) -> bool:
    return element.tag == "details" or bool(_PANEL.search(" ".join(map(element.get, ("class", "id", "role")))))


def _stray_copies(page: Page, strays: list[FoundRow], originals: list[FoundRow]) -> Iterator[Element]:
    """Find the strays that are meant for other screens than a row, and have its name on a line or in an element."""
    if not strays:
        return
    by_name = {_longest_text(page, found): found for found in originals}
    for stray in strays:
        texts = [*page.text_of(stray.element).split("\n"), *map(page.text_of, stray.element.descendants())]
        named = [by_name[text] for text in texts if text in by_name]
        if not named or _version_of(page, stray) == _version_of(page, named[0]):
            continue
        if not _leads_elsewhere(addresses_in(page, stray.element), addresses_in(page, named[0].element)):
            yield stray.element
