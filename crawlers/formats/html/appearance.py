"""How a visitor at a desktop sees the elements of a page: which are hidden, folded away, struck out or raised.

This stands beside the page's text, which has all of them alike. It is worked out when it is first asked for.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from enum import StrEnum
from functools import cached_property
from itertools import islice

from crawlers.formats.html import styles
from crawlers.formats.html.class_names import NO_HINTS, ClassHints, read_classes
from crawlers.formats.html.parsing import BLOCKS
from crawlers.formats.html.styles import Switch, Switches
from crawlers.formats.masked import MASK_ATTRIBUTE, unmask
from crawlers.formats.page import Element, Page, elements_with_text


class Look(StrEnum):
    # Not for a visitor's eyes: a badge that does not apply, a sort key, a copy for phones.
    HIDDEN = "hidden"
    # Content that a click or a script brings out: a closed tab or accordion, further rows.
    FOLDED = "folded"
    STRUCK = "struck"
    RAISED = "raised"
    # A ruby annotation, which says how the word under it is pronounced.
    READING = "reading"
    # A placeholder, in whose place a script puts an e-mail address.
    MASKED = "masked"


_LOOKS_OF_TAGS = {
    "s": Look.STRUCK,
    "del": Look.STRUCK,
    "strike": Look.STRUCK,
    "sup": Look.RAISED,
    "rt": Look.READING,
    "noscript": Look.HIDDEN,
}
_OFF = Switch(is_on=False)

_LONGEST_RAISED = 5
_PRICE_REACH = 14
_NOTE_SIGN = re.compile(r"\[\w{1,3}\]|\d{1,2}\)?|[*†‡]+")
_CENTS = re.compile(r"\d\d(?: ?\D{1,3})?")
_WHOLE_AMOUNT = re.compile(r"(?<![\d.,:])\d+(?:[.,'’ ]\d\d\d)*\Z")
_CURRENCY = re.compile(r"[€$£₽₺₴₹]|\b(?:EUR|CHF|USD|Kč|zł|kr|lei|лв|руб)\b")

# A hidden block with this much text is no badge and no sort key.
_SHORTEST_PASSAGE = 60
_VARYING_SHARE = 0.6
_LONGEST_NOTICE = 200
_ACCORDION_NAME = re.compile(r"accord[ie]on|akkordeon|collaps|(?<![a-z])tabs?(?![a-z])|tab-?(?:pane|content|item)")
_PANEL_NAME = re.compile(
    rf"{_ACCORDION_NAME.pattern}|panel|toggle|expand|spoiler"
    r"|drawer|(?<![a-z])(?:more|faq|answer|details?|wow)(?![a-z])|readmore|showmore|cloak"
)
_BADGE_NAME = re.compile(r"badge|label|(?<![a-z])tag|status|sold|flag|ribbon|sticker|pill|chip")
_REGULAR_PRICE = re.compile(r"(?:regular|normal|list)[-_]*price|price[-_]*(?:item[-_]+)?(?:regular|normal|list)")
_SALE_PRICE = re.compile(r"(?:sale|special|promo)[-_]*price|price[-_]*(?:item[-_]+)?(?:sale|special|promo)")
# Joomla's stand-in for an e-mail address, which a script puts together.
_CLOAK_ID = re.compile(r"cloak[0-9a-f]+")
_CONTROL_ATTRIBUTES = ("aria-controls", "data-target", "data-bs-target", "data-tab", "data-toggle-target")
_TOGGLE_ATTRIBUTES = frozenset(("aria-expanded", "onclick", "data-toggle", "data-bs-toggle", "@click"))


class Appearance:
    def __init__(self, page: Page) -> None:
        self._root = page.root
        self._text = page.text
        # The elements that have text and a look of their own, in the page's order. Those within them share it.
        self.looks: dict[Element, Look] = {}
        # Those of the hidden ones that a narrow screen shows.
        self.narrow_only: set[Element] = set()
        # The hidden blocks that have no like on the page, and are more often a dialog or a warning than a panel.
        self.closed_alone: set[Element] = set()
        # By tag and classes: the elements that are hidden now, of which only their text can tell why.
        self._closed_blocks: dict[tuple[str, frozenset[str]], list[Element]] = defaultdict(list)
        rules = styles.rules_of(page)
        for element in page.derive(elements_with_text):
            look = self._judge(element, rules)
            if look is None and element.end - element.start <= _LONGEST_RAISED and self._is_surely_raised(element):
                look = Look.RAISED
            if look:
                self.looks[element] = look
        self._judge_closed_blocks(page)
        self._elements = sorted(self.looks, key=lambda element: element.start)
        self._starts = [element.start for element in self._elements]

    def is_hidden(self, element: Element) -> bool:
        """Tell whether it is hidden, by itself or by an element around it. What is only folded away is not."""
        return Look.HIDDEN in self.looks_around(element)

    def is_shown_at_first(self, element: Element) -> bool:
        """Tell whether it is neither hidden nor folded away."""
        return self.looks_around(element).isdisjoint((Look.HIDDEN, Look.FOLDED))

    def looks_around(self, element: Element) -> set[Look]:
        """Give the looks of an element and of those around it."""
        return {self.looks[above] for above in element.ancestors() if above in self.looks}

    def starting_in(self, start: int, end: int) -> list[Element]:
        """Give the elements with a look of their own that start within a stretch of the text, outer ones first."""
        return self._elements[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def _judge(self, element: Element, rules: styles.StyleRules) -> Look | None:
        attributes = element.attributes
        is_ruled = rules.may_affect(element)
        if not attributes and not is_ruled:
            return _LOOKS_OF_TAGS.get(element.tag)
        if MASK_ATTRIBUTE in attributes and unmask(element.get(MASK_ATTRIBUTE)):
            return Look.MASKED
        if element.tag == "span":
            look = _look_of_span(element)
            if look:
                return look
        hints = read_classes(attributes.get("class") or "")
        if hints is NO_HINTS and not (is_ruled or "style" in attributes or "hidden" in attributes):
            return _LOOKS_OF_TAGS.get(element.tag)

        inline = styles.read_declarations(element.get("style"))
        switches = styles.cascade(rules.switches_of(element), inline)
        if _is_narrow_only(hints, switches):
            self.narrow_only.add(element)
            return Look.HIDDEN
        if hints.is_never_seen or (switches.get(styles.OFF_SCREEN, _OFF).is_on and not hints.is_shown_when_wide):
            return Look.HIDDEN
        zeros = styles.zero_properties(element.get("style"))
        if _is_faded_out(element, hints, zeros):
            return Look.HIDDEN
        if "height" in zeros or _is_hidden_now(element, hints, switches, inline):
            if hints.is_shown_on_demand or self._is_panel(element):
                return Look.FOLDED
            if _looks_like_panel(element):
                self._closed_blocks[element.tag, element.classes].append(element)
                return Look.FOLDED
            if _may_be_panel(element):
                self._closed_blocks[element.tag, element.classes].append(element)
            return Look.HIDDEN
        by_tag = _LOOKS_OF_TAGS.get(element.tag)
        is_struck_by_name = Switch(hints.is_struck or by_tag is Look.STRUCK)
        # An old price that is not struck out is an old price still.
        if hints.is_struck or switches.get(styles.LINE_THROUGH, is_struck_by_name).is_on:
            return Look.STRUCK
        if hints.is_raised or switches.get(styles.SUPERSCRIPT, _OFF).is_on:
            return Look.RAISED
        return None if by_tag is Look.STRUCK else by_tag

    def _judge_closed_blocks(self, page: Page) -> None:
        """Hidden badges say the same in every row, whereas an accordion's panels each have words of their own."""
        for blocks in self._closed_blocks.values():
            if len(blocks) == 1:
                self.closed_alone.update(blocks)
                continue
            wordings = {"".join(filter(str.isalpha, page.text_of(block))) for block in blocks}
            if len(wordings) >= max(2, _VARYING_SHARE * len(blocks)):
                self.looks.update(dict.fromkeys(blocks, Look.FOLDED))
            elif len(set(map(page.text_of, blocks))) == 1:
                self.looks.update(dict.fromkeys(blocks, Look.HIDDEN))

    def _is_surely_raised(self, element: Element) -> bool:
        """Tell a price's cents, or a link to a footnote, where a linked sheet does the raising."""
        start = element.start
        if not start or self._text[start - 1].isspace() or (element.parent and element.parent.start == start):
            return False
        text = self._text[start : element.end]
        if element.tag == "a":
            return element.get("href").startswith("#") and _NOTE_SIGN.fullmatch(text) is not None
        before = self._text[max(0, start - _PRICE_REACH) : start]
        if not (_CENTS.fullmatch(text) and _WHOLE_AMOUNT.search(before)):
            return False
        # It may be a value that follows its sort key, or the one that it has replaced.
        last = next(reversed(self.looks), None)
        if last and last.end == start and self.looks[last] is not Look.RAISED:
            return False
        return _CURRENCY.search(before + self._text[start : element.end + _LONGEST_RAISED]) is not None

    def _is_panel(self, element: Element) -> bool:
        """Tell whether an element that is hidden now is there to be opened."""
        if element.get("hidden") == "until-found" or (element.get("id") and element.get("id") in self._controlled_ids):
            return True
        if element.get("role") in ("tabpanel", "region"):
            return True
        names = _names_of(element)
        if _BADGE_NAME.search(names):
            return False
        return bool(_ACCORDION_NAME.search(names)) or (element.tag in BLOCKS and _follows_toggle(element))

    @cached_property
    def _controlled_ids(self) -> set[str]:
        """The ids of the elements that a tab or a button names."""
        ids = set()
        for element in self._root.descendants():
            attributes = element.attributes
            if element.tag == "a" and element.get("href").startswith("#"):
                ids.add(element.get("href")[1:])
            if not attributes.keys().isdisjoint(_CONTROL_ATTRIBUTES):
                targets = " ".join(map(element.get, _CONTROL_ATTRIBUTES))
                ids.update(targets.replace("#", " ").split())
        return ids


def appearance_of(page: Page) -> Appearance:
    return page.derive(Appearance)


def _look_of_span(span: Element) -> Look | None:
    """Tell what widespread software means by a span whose look comes from a linked sheet or a script."""
    assert span.parent
    names = span.get("class")
    if names == "rt" and "ruby" in span.parent.classes:
        return Look.READING
    if "id" in span.attributes and _CLOAK_ID.fullmatch(span.get("id")) and not span.children:
        return Look.HIDDEN
    if span.attributes.get("data-a-strike") == "true":
        return Look.STRUCK
    if "price" in names and _REGULAR_PRICE.search(names) and "style" not in span.attributes:
        beside = span.parent.children_between(span.start - 2, span.end + 2)
        if any(other is not span and _is_shown_sale_price(other) for other in beside):
            return Look.STRUCK
    return None


def _is_shown_sale_price(element: Element) -> bool:
    names = element.get("class")
    if element.start == element.end or "style" in element.attributes or "hidden" in element.attributes:
        return False
    return bool(_SALE_PRICE.search(names)) and read_classes(names) is NO_HINTS


def _is_faded_out(element: Element, hints: ClassHints, zeros: frozenset[str]) -> bool:
    """Much is transparent only until it is scrolled to, and a box's children may have font sizes of their own."""
    if "font-size" in zeros and not element.children:
        return True
    is_transparent = hints.is_transparent or "opacity" in zeros
    return is_transparent and not element.children and bool(_BADGE_NAME.search(_names_of(element)))


def _is_narrow_only(hints: ClassHints, switches: Switches) -> bool:
    if hints.is_shown_when_wide:
        return False
    display = switches.get(styles.UNDISPLAYED, _OFF)
    if display.is_responsive:
        return display.is_on
    return hints.is_narrow_only


def _is_hidden_now(element: Element, hints: ClassHints, switches: Switches, inline: Switches) -> bool:
    display = switches.get(styles.UNDISPLAYED, _OFF)
    if switches.get(styles.INVISIBLE, _OFF).is_on:
        return True
    if styles.UNDISPLAYED in inline or display.is_responsive:
        return display.is_on
    # The rule that shows it again may be in a linked sheet.
    if hints.is_shown_when_wide:
        return "hidden" in element.attributes
    return display.is_on or hints.is_hidden or "hidden" in element.attributes


def _looks_like_panel(element: Element) -> bool:
    length = element.end - element.start
    names = _names_of(element)
    if _BADGE_NAME.search(names):
        return length > _LONGEST_NOTICE
    return bool(_PANEL_NAME.search(names)) or (element.tag in BLOCKS and length >= _SHORTEST_PASSAGE)


def _may_be_panel(element: Element) -> bool:
    """A sort key stands in a table's cell, or before the text that it is for."""
    parent = element.parent
    if parent is None or element.tag not in BLOCKS or _BADGE_NAME.search(_names_of(element)):
        return False
    return element.start > parent.start and element.column is None and parent.column is None


def _names_of(element: Element) -> str:
    return f"{element.get('class')} {element.get('id')}".lower()


def _follows_toggle(element: Element) -> bool:
    """Tell whether what stands before it opens something, as an accordion's heading does."""
    if element.parent is None:
        return False
    before = next(element.parent.children_between(element.start - 2, element.start), None)
    if before is None:
        return False
    for candidate in islice(before.descendants(), 3):
        if not _TOGGLE_ATTRIBUTES.isdisjoint(candidate.attributes) or _PANEL_NAME.search(_names_of(candidate)):
            return True
    return False
