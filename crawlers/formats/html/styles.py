"""Reads from a page's own <style> rules and style attributes the few properties that decide how text is seen.

The rules are taken as a desktop's browser would take them. Only simple selectors are understood, and linked sheets are
not read. A scan finds the rules, since a full CSS parser takes longer than the whole rest of the page.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from crawlers.formats.page import Element, Page

DESKTOP_WIDTH = 1280
_PIXELS_IN_AN_EM = 16
# Bounds on the work for one element.
_MOST_RULES_FOR_A_NAME = 40
_MOST_LEVELS = 30
_LONGEST_SELECTOR = 200

# What a declaration can switch on or off.
UNDISPLAYED = "undisplayed"
INVISIBLE = "invisible"
OFF_SCREEN = "off screen"
LINE_THROUGH = "line through"
SUPERSCRIPT = "superscript"

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_BLOCK = re.compile(r"([^{}]*+)(?:\{([^{}]*+)\}|([{}])|\Z)")
_DECLARATION = re.compile(
    r"(?:^|;)\s*+(display|visibility|text-decoration(?:-line)?|vertical-align|clip|clip-path|left)\s*+:([^;]*+)"
)
# Sheets have too many of these to follow, so they count in a style attribute only.
_INLINE_DECLARATION = re.compile(r"(?:^|;)\s*+(opacity|font-size|(?:max-)?height|overflow)\s*+:\s*+([^;!\s]*+)")
_ZERO = re.compile(r"0(?:\.0+)?(?:px|pt|r?em|%)?")
_CLIPPED = re.compile(r"rect\(\s*+(?:[01](?:px)?[\s,]*+){4}\)|inset\((?:50|100)%\)")
_FAR_LEFT = re.compile(r"-\d{4,}px|-\d{3,}r?em")
_MEDIA_WIDTH = re.compile(
    r"\(\s*+(?:(min|max)-(?:device-)?width\s*+:|width\s*+([<>])=?)\s*+(\d+(?:\.\d+)?)(px|r?em)\s*+\)"
)
_MEDIA_FILLER = re.compile(r"\b(?:only|screen|all|and)\b|\s")
_COMBINATOR = re.compile(r"\s*+(>)\s*+|\s++")
_SIMPLE_SELECTOR = re.compile(
    r"""(?P<sign>[.\#]?)(?P<name>(?:[\w-]|\\.)++)
      | \[(?P<attribute>[\w-]++)(?:=["']?(?P<value>[^"'\]]*+)["']?)?\]
      | :not\(\.(?P<without>[\w-]++)\)
      | \*""",
    re.VERBOSE,
)
# A script takes this class off the page at once.
_WITHOUT_SCRIPTS = frozenset(("no-js", "nojs"))


class Switch(NamedTuple):
    """What the winning declaration says of one effect."""

    is_on: bool
    is_important: bool = False
    # It holds at some widths of the screen only.
    is_responsive: bool = False


# By effect.
Switches = Mapping[str, Switch]


class _Compound(NamedTuple):
    """What a selector asks of one element."""

    tag: str
    classes: frozenset[str]
    without: frozenset[str]
    # A value of None asks only that the attribute is there.
    attributes: tuple[tuple[str, str | None], ...]
    # The next compound of the selector is its child, and not just a descendant.
    is_parent: bool

    def matches(self, element: Element) -> bool:
        if self.tag and self.tag != element.tag:
            return False
        classes = element.get("class").split()
        if not self.classes.issubset(classes) or not self.without.isdisjoint(classes):
            return False
        return all(name in element.attributes and value in (None, element.get(name)) for name, value in self.attributes)


class _Rule(NamedTuple):
    compounds: tuple[_Compound, ...]
    switches: Switches
    # Its specificity, and then its place among the rules.
    rank: tuple[int, int, int, int]

    def matches(self, element: Element) -> bool:
        *outer, subject = self.compounds
        if not subject.matches(element):
            return False
        above = islice(element.ancestors(), 1, _MOST_LEVELS)
        for compound in reversed(outer):
            candidates = islice(above, 1) if compound.is_parent else above
            if not any(map(compound.matches, candidates)):
                return False
        return True


class StyleRules:
    """The rules of a page that switch an effect, filed by a name that their element must have."""

    def __init__(self, sheets: tuple[tuple[str, str], ...]) -> None:
        """Each sheet is its CSS and its media."""
        self._by_name: dict[str, list[_Rule]] = defaultdict(list)
        # The names of rules that switch something on. An element without any has no effect, whatever else applies.
        self._telling_names: set[str] = set()
        blocks = (block for css, media in sheets for block in _blocks_in(css, media))
        for number, (selectors, switches) in enumerate(blocks):
            for selector in selectors.split(","):
                self._add(selector.strip(), switches, number)

    def switches_of(self, element: Element) -> Switches:
        """Give what the rules say of an element, without its style attribute."""
        names = [element.tag, *_names_in_attributes(element)]
        rules = [rule for name in names for rule in self._by_name.get(name, ()) if rule.matches(element)]
        switches: dict[str, Switch] = {}
        for rule in sorted(rules, key=lambda rule: rule.rank):
            switches = cascade(switches, rule.switches)
        return switches

    def may_affect(self, element: Element) -> bool:
        if not self._telling_names:
            return False
        if element.tag in self._telling_names:
            return True
        return bool(element.attributes) and not self._telling_names.isdisjoint(_names_in_attributes(element))

    def _add(self, selector: str, switches: Switches, number: int) -> None:
        compounds = _parse_selector(selector)
        if not compounds:
            return
        name = _filing_name(compounds[-1])
        if not name or len(self._by_name[name]) >= _MOST_RULES_FOR_A_NAME:
            return
        self._by_name[name].append(_Rule(compounds, switches, (*_specificity(compounds), number)))
        if any(switch.is_on for switch in switches.values()):
            self._telling_names.add(name)


def rules_of(page: Page) -> StyleRules:
    sheets = []
    for element, css in page.raw.items():
        if element.tag == "style" and not any(above.tag == "noscript" for above in element.ancestors()):
            sheets.append((css, element.get("media")))
    return _shared_rules(tuple(sheets))


# The pages of one site mostly have the same sheets.
_shared_rules = lru_cache(maxsize=4)(StyleRules)


def cascade(earlier: Switches, later: Switches) -> dict[str, Switch]:
    """Let later declarations replace earlier ones, unless only the earlier is important."""
    switches = dict(earlier)
    for effect, switch in later.items():
        if switch.is_important or not (effect in switches and switches[effect].is_important):
            switches[effect] = switch
    return switches


@lru_cache(maxsize=2048)
def read_declarations(css: str, is_responsive: bool = False) -> Switches:
    switches = {}
    for name, given in _DECLARATION.findall(css.lower()):
        value, _, priority = given.partition("!")
        effect, is_on = _effect_of(name, value.strip())
        # An ordinary `left` or `clip` says nothing about being seen.
        if is_on or effect != OFF_SCREEN:
            switches[effect] = Switch(is_on, bool(priority), is_responsive)
    return switches


@lru_cache(maxsize=2048)
def zero_properties(style: str) -> frozenset[str]:
    """Tell which of opacity, font-size and height a style attribute sets to nothing. Text overflows a bare height."""
    declared = dict(_INLINE_DECLARATION.findall(style.lower()))
    zeros = {name.removeprefix("max-") for name, value in declared.items() if _ZERO.fullmatch(value)}
    if declared.get("overflow") != "hidden":
        zeros.discard("height")
    return frozenset(zeros)


def _effect_of(name: str, value: str) -> tuple[str, bool]:
    if name == "display":
        return UNDISPLAYED, value == "none"
    if name == "visibility":
        return INVISIBLE, value in ("hidden", "collapse")
    if name == "vertical-align":
        return SUPERSCRIPT, value == "super"
    if name == "left":
        return OFF_SCREEN, _FAR_LEFT.fullmatch(value) is not None
    if name in ("clip", "clip-path"):
        return OFF_SCREEN, _CLIPPED.fullmatch(value) is not None
    return LINE_THROUGH, "line-through" in value


def _blocks_in(css: str, media: str) -> Iterator[tuple[str, Switches]]:
    """Yield the selectors and switches of each rule that holds on a desktop."""
    if not _holds_on_desktop(media):
        return
    # For each open block: whether its rules hold, and whether that depends on the width.
    conditions = [(True, "width" in media)]
    for before, declarations, brace in _BLOCK.findall(_COMMENT.sub("", css)):
        holds, is_responsive = conditions[-1]
        prelude = before.rpartition(";")[2]
        if brace == "{":
            conditions.append((holds and _group_holds(prelude), is_responsive or "width" in prelude))
        elif declarations:
            switches = holds and read_declarations(declarations, is_responsive)
            if switches:
                yield prelude, switches
        elif brace and len(conditions) > 1:
            conditions.pop()


def _group_holds(prelude: str) -> bool:
    prelude = prelude.strip().lower()
    if prelude.startswith("@media"):
        return _holds_on_desktop(prelude.removeprefix("@media"))
    return prelude.startswith(("@layer", "@supports")) and not prelude.startswith("@supports not")


def _holds_on_desktop(media: str) -> bool:
    """Judge a list of media queries. One that asks for anything but a screen and its width is taken not to hold."""
    for query in media.lower().split(","):
        asks_for_more = _MEDIA_FILLER.sub("", _MEDIA_WIDTH.sub("", query))
        if not asks_for_more and all(_admits_desktop(*bound) for bound in _MEDIA_WIDTH.findall(query)):
            return True
    return False


def _admits_desktop(side: str, comparison: str, number: str, unit: str) -> bool:
    pixels = float(number)
    if unit != "px":
        pixels *= _PIXELS_IN_AN_EM
    if side == "min" or comparison == ">":
        return pixels <= DESKTOP_WIDTH
    return pixels >= DESKTOP_WIDTH


def _parse_selector(selector: str) -> tuple[_Compound, ...]:
    """Give nothing for a selector that is not simple."""
    if len(selector) > _LONGEST_SELECTOR:
        return ()
    pieces = [*_COMBINATOR.split(selector), None]
    compounds = []
    for text, combinator in zip(pieces[::2], pieces[1::2], strict=True):
        compound = _parse_compound(text or "", is_parent=combinator == ">")
        if compound is None or compound.classes & _WITHOUT_SCRIPTS:
            return ()
        compounds.append(compound)
    return tuple(compounds)


@lru_cache(maxsize=4096)
def _parse_compound(text: str, is_parent: bool) -> _Compound | None:
    if not text or _SIMPLE_SELECTOR.sub("", text):
        return None
    tag = ""
    classes = set()
    without = set()
    attributes: list[tuple[str, str | None]] = []
    for simple in _SIMPLE_SELECTOR.finditer(text):
        name = (simple["name"] or "").replace("\\", "")
        if simple["sign"] == ".":
            classes.add(name)
        elif simple["sign"] == "#":
            attributes.append(("id", name))
        elif name:
            tag = name.lower()
        elif simple["attribute"]:
            attributes.append((simple["attribute"].lower(), simple["value"]))
        elif simple["without"]:
            without.add(simple["without"])
    return _Compound(tag, frozenset(classes), frozenset(without), tuple(attributes), is_parent)


def _specificity(compounds: tuple[_Compound, ...]) -> tuple[int, int, int]:
    ids = 0
    classes = 0
    tags = 0
    for compound in compounds:
        own_ids = sum(name == "id" for name, _ in compound.attributes)
        ids += own_ids
        classes += len(compound.classes) + len(compound.without) + len(compound.attributes) - own_ids
        tags += bool(compound.tag)
    return ids, classes, tags


def _filing_name(subject: _Compound) -> str:
    if subject.classes:
        return "." + max(subject.classes)
    for name, value in subject.attributes:
        if name == "id" and value:
            return "#" + value
    if subject.attributes:
        return "[" + subject.attributes[0][0]
    return subject.tag


def _names_in_attributes(element: Element) -> tuple[str, ...]:
    attributes = element.attributes
    names = _names_of_markup(tuple(attributes), attributes.get("class") or "")
    if "id" in attributes:
        return (*names, "#" + element.get("id"))
    return names


@lru_cache(maxsize=2048)
def _names_of_markup(attribute_names: tuple[str, ...], classes: str) -> tuple[str, ...]:
    return (*("[" + name for name in attribute_names), *("." + name for name in dict.fromkeys(classes.split())))
