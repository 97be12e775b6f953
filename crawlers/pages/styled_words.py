"""Tells words that are only styled, as a composer's name in a title, from a badge or another addition to it."""

import re
from collections import Counter, defaultdict
from itertools import islice

from crawlers.formats import Element, Page
from crawlers.formats.html.parsing import BLOCKS
from crawlers.formats.page import HEADING_TAGS
from crawlers.notices.finding import status_of_notice
from crawlers.pages.markup import Kind, kind_of, language_of
from crawlers.values import fits
from crawlers.visible.struck import NUMBER, value_types_in

LONGEST_BADGE = 40
LONGEST_ACRONYM = 5
LONGEST_CURRENCY = 4
# What stands at the end of this many texts in the same markup has a place of its own in the rows.
LEAST_REPEATS = 3
_REACH = 40
_YEAR = re.compile(r"(?:19|20)\d\d")
_QUOTATION_MARKS = "\"'«„“‘「『《"

_STYLING_TAGS = frozenset(("abbr", "acronym", "bdi", "cite", "code", "dfn", "em", "i", "mark", "q", "sub", "u", "var"))
_STYLING_NAME = re.compile(
    r"caps|italic|oblique|highlight|no-?(?:wrap|break|translate)|initial|first-?letter|accent|emphas|underline|serif|ruby"
    r"|(?<![a-z])(?:amp|dquo|quo|numbers|hl|match|term|keyword|sc|em|lang)(?![a-z])"
)
# These are many on a page, and part of their titles all the same.
_NAME_NAME = re.compile(
    r"brand|marke|marque|marca|composer|komponist|(?<![a-z])(?:work|werk|opus|person|name)(?![a-z])"
)
# A class that only sets a colour or a weight, as those of CSS frameworks do.
_PLAIN_STYLE = re.compile(
    r"(?:text|has-text|font|fw|colou?r)-(?!muted|small|x?s$|sm$|gr[ae]y|secondary)[\w-]+|has-[\w-]+-color|bold|strong"
)
_SURE_BADGE_NAME = re.compile(r"badge|pill|chip|ribbon|sticker|status|sold|cancel|alert|pastille|icon|label-[dwsp]")
_BADGE_NAME = re.compile(
    rf"{_SURE_BADGE_NAME.pattern}|label(?![-_]*name)|hinweis|notice|etiquet|kicker"
    r"|(?<![a-z])(?:tags?|flag|hint|cat|age|new|neu|nieuw|hot|sale|note|btn|button|count|featured)(?![a-z])"
)
_OTHER_FIELD_NAME = re.compile(
    r"date|datum|time|zeit|price|preis|venue|location|place|room|categor|genre|type|meta|support|sub-?(?:title|head|line)"
    r"|untertitel|byline|author|info|extra|muted|small|size|duration|year|city|country|more|prefix|suffix|rubri"
)
_BADGE_WORD = re.compile(
    r"new|neu|nieuw|nouveau|nouveauté|nuev[oa]|novedad|nuov[oa]|novità|nov[oa]|nowość|novinka|ny|nyhe[dt]|uusi|új|yeni"
    r"|новинка|新着|新|hot|top|tipp?|sale|free|gratis|gratuit|live|updated?|premi[eè]re|estreno|featured|sponsored"
    r"|last tickets|few left|restkarten|laatste kaarten|video|pdf"
)
# A title does not end in one of these.
_LEADING_WORD = re.compile(
    r"(?:(?<!\S)(?:an?|the|of|about|with|and|by|in|on|at|to|for|from|plays|sings|presents|meets|feat\.?|vs\.?"
    r"|de[nmrs]?|die|das|ein|eine[nmrs]?|von|vom|mit|und|über|für|zu[mr]?|im|nach|spielt|liest"
    r"|het|een|van|met|en|over|voor|door|la|les?|du|une?|et|à|aux?|avec|sur|par|pour|el|los|las|del|y|con|sobre|por|para"
    r"|il|di|della|dei|e|su|per|d[ao]s?|com|o|och|og|av|af|med|om|i|z|w|na|ve|с|и|о|в|на"
    r"|em|n[ao]s?|oraz|dla|और|के|का|की|में|से) |[のと与和的])\Z"
)
_LEADING_SIGN = re.compile(r"(?:[&:/+«„“(¿¡] ?|\w['’]|\w-)\Z")
# Nor does it begin with one of these.
_FOLLOWING_SIGN = re.compile(r" ?[:,;&)»”'’のと]")


def is_styled_word(page: Page, child: Element) -> bool:
    """Tell whether an element with classes is part of its parent's running text."""
    text = page.text_of(child)
    if child.tag in BLOCKS or "\n" in text or is_badge(page, child):
        return False
    before, after = _text_beside(page, child)
    if _completes_price(page, before, text, after):
        return True
    if not any(map(str.isalpha, before + after)):
        return False
    names = child.get("class").lower()
    if _STYLING_NAME.search(names) or "lang" in child.attributes:
        return True
    if child.tag in ("small", "time", "button"):
        return False
    if _LEADING_WORD.search(before.lower()):
        return True
    is_led_to = _LEADING_SIGN.search(before) is not None
    goes_on = after.lstrip()[:1].islower()
    is_plain = all(map(_PLAIN_STYLE.fullmatch, names.split()))
    if _OTHER_FIELD_NAME.search(names) and not is_plain:
        return is_led_to and goes_on
    if is_led_to or goes_on or _FOLLOWING_SIGN.match(after) or _is_between_words(before, after):
        return True
    if is_plain and (_YEAR.fullmatch(text) or _reads_as_words(page, before, text, after)):
        return not page.derive(_EdgeTexts).is_in_most_titles(child)
    return _reads_as_words(page, before, text, after) and (
        child.tag in _STYLING_TAGS or bool(_NAME_NAME.search(names)) or not page.derive(_EdgeTexts).is_usual(child)
    )


def _text_beside(page: Page, child: Element) -> tuple[str, str]:
    """Give what its parent has before it and after it on the same line."""
    assert child.parent
    before = page.text[max(child.parent.start, child.start - _REACH) : child.start].rpartition("\n")[2]
    after = page.text[child.end : min(child.parent.end, child.end + _REACH)].partition("\n")[0]
    return before, after


def _completes_price(page: Page, before: str, text: str, after: str) -> bool:
    """Tell whether it is the currency of the amount beside it."""
    if len(text) > LONGEST_CURRENCY or any(map(str.isdecimal, text)):
        return False
    return fits(before + text + after, "price", language_of(page))


def _is_between_words(before: str, after: str) -> bool:
    return any(map(str.isalnum, before)) and any(map(str.isalnum, after))


def _reads_as_words(page: Page, before: str, text: str, after: str) -> bool:
    """Tell whether what stands at a text's end is like the rest, and is no value and no shout."""
    if not (text[0].isalpha() or text[0] in _QUOTATION_MARKS):
        return False
    if text.isupper() and len(text) > LONGEST_ACRONYM and not (before + after).isupper():
        return False
    return not any(value_types_in(piece, language_of(page)) - {NUMBER} for piece in (before, text, after))


def is_badge(page: Page, child: Element) -> bool:
    """Tell whether its class or its words make it a badge. One of them alone does not if the sentence needs it."""
    if not child.classes or child.end - child.start > LONGEST_BADGE:
        return False
    names = child.get("class").lower()
    if _SURE_BADGE_NAME.search(names):
        return True
    words = page.text_of(child).strip("!*()[]¡ ").lower()
    is_status = bool(status_of_notice(words))
    has_badge_words = is_status or bool(_BADGE_WORD.fullmatch(words))
    before, after = _text_beside(page, child)
    is_inside = _is_between_words(before, after)
    is_needed = bool(_LEADING_WORD.search(before.lower())) or (is_inside and after.lstrip()[:1].islower())
    if _BADGE_NAME.search(names):
        return has_badge_words or not is_needed
    if not has_badge_words or _STYLING_NAME.search(names):
        return False
    return is_status or not (is_needed or is_inside)


def is_subtitle(child: Element) -> bool:
    """Tell whether it is small print at the end of a heading."""
    parent = child.parent
    if child.tag != "small" or parent is None or child.start == parent.start or child.end < parent.end:
        return False
    return any(element.tag in HEADING_TAGS for element in islice(parent.ancestors(), 2))


def only_styles(element: Element) -> bool:
    """Tell whether it is emphasis within a heading or a link, which another row's may have for one word only."""
    parent = element.parent
    is_in_title = parent is not None and parent.tag in ("a", *HEADING_TAGS)
    return element.tag == "ruby" or (is_in_title and element.tag in _STYLING_TAGS)


class _EdgeTexts:
    """The texts of a page's inline elements with classes, by their own kind and their parent's."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._counts = Counter(map(kind_of, page.root.descendants()))
        self._texts: dict[tuple[Kind, Kind], list[str]] = defaultdict(list)
        for element in page.root.descendants():
            if element.classes and element.parent and element.tag not in BLOCKS:
                text = page.text[element.start : min(element.end, element.start + LONGEST_BADGE)]
                self._texts[kind_of(element.parent), kind_of(element)].append(text)

    def is_usual(self, element: Element) -> bool:
        """Tell whether such elements are many, or say the same twice."""
        assert element.parent
        texts = self._texts[kind_of(element.parent), kind_of(element)]
        return len(texts) >= LEAST_REPEATS or len(set(texts)) < len(texts)

    def is_in_most_titles(self, element: Element) -> bool:
        """Tell whether such elements have a place of their own: most parents have one, or many say the same."""
        assert element.parent
        texts = self._texts[kind_of(element.parent), kind_of(element)]
        if len(texts) < LEAST_REPEATS:
            return False
        return 2 * len(texts) > self._counts[kind_of(element.parent)] or len(set(texts)) < len(texts)
