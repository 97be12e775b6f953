"""What raised text means. Flattened, 24⁹⁵ is 2495 and 560² is 5602, so each is written out as it is meant."""

import re
import unicodedata
from collections import Counter
from itertools import islice

from crawlers.formats import Element, Page
from crawlers.formats.document import Change
from crawlers.formats.html.appearance import Look, appearance_of
from crawlers.values.locales import locale_of, usual_decimal_mark

# How much of the line on either side is looked at.
_REACH = 24
_NEAR_LEVELS = 4
_LONGEST_SIGN = 24
_LONGEST_SYMBOL = 2
_MOST_NOTES = 40

_SUPERSCRIPTS = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
_NOTE_SIGN = re.compile(r"[*∗†‡§¶#]+\)?|\[[^\[\]]+\]|\(?(?:\d{1,3}|[a-z])\)|\d{1,2}(?: ?[,;–-] ?\d{1,2})+,?|,")
_NOTE_NAME = re.compile(r"foot-?note|fu(?:ss|ß)note|noteref|(?<![a-z])(?:fn|fnref|note|ref|reference|cite)(?![a-z])")
_NOTE_OPENING = re.compile(r"^[(\[]?(\d{1,2})(?:[.:)\]] | ?[^\W\d])", re.MULTILINE)
_FRACTION_NAME = re.compile(r"cent|decimal|fraction")
_NUMBER_BEFORE = re.compile(r"(\d(?:[\d.,'’ ]*\d)?) ?\Z")
_TWO_DIGITS = re.compile(r"(\d\d)(?: ?\D{1,4})?")
_POWER = re.compile(r"[-−+]?\d{1,3}[-−+]?")
_TIMES_TEN = re.compile(r"\d ?[x×·*] ?10\Z")
_BARE_TEN = re.compile(r"(?<![\d.,])10\Z")
_WORD_BEFORE = re.compile(r"[^\W\d_]+\Z")
_ROMAN_NUMBER = re.compile(r"[IVXLC]+")
_FUEL_PRICE = re.compile(r"(?<![\d.,])\d[.,]\d\d\Z")
_CURRENCY_WORD = re.compile(r"\b(?:[A-Z]{3}|[Kk]r|[Ff]r|zł|Kč|Ft|lei|лв|руб|грн|TL|[Ee]uros?)\b|(?<=\d)[.,]-")
_PLAIN_PRICE = re.compile(r"(?:[€$£]|CHF) ?\d+([.,])\d\d(?![\d.,])|\d([.,])\d\d ?(?:€|CHF|zł|Kč|kr)")
_PRICE_NAME = re.compile(r"pri(?:ce|x|js|s)|preis|pre[cç]i?o|prezzo|cena|amount|cost|tarif|money|cent")
_CLOCK_BEFORE = re.compile(r"\b(?:um|om|kl|klo|godz|ore|at|à|às|las|einlass|beginn)\W*\Z", re.IGNORECASE)
_CLOCK_AFTER = re.compile(r"[\d\s–-]*(?:uhr|uur|h|hrs?|hod|óra|[ap]\.?m)\b", re.IGNORECASE)
_CLOCK_NAME = re.compile(r"time|hour|zeit|tijd|heure|hora|godzin")
# In these, a raised "a" ends an ordinal.
_ROMANCE = ("es", "pt", "it", "gl", "ca")


class _Notes:
    """The numbers that a page's footnotes go by, as far as they show."""

    def __init__(self, page: Page) -> None:
        raised = [element for element, look in appearance_of(page).looks.items() if look is Look.RAISED]
        self._raised = {page.text_of(element) for element in raised}
        self._opening_lines = {page.text_of(element) for element in raised if not _line_before(page, element)}
        self._has_many_fractions = sum(len(text) == 2 and text.isdecimal() for text in map(page.text_of, raised)) > 2
        self._numbered_lines = set(_NOTE_OPENING.findall(page.text))

    def has(self, sign: str) -> bool:
        if sign in self._opening_lines:
            return True
        if len(sign) == 1:
            return sign in self._numbered_lines
        number = int(sign)
        if sign.startswith("0"):
            return False
        # Footnotes count up, whereas cents and minutes stand in most rows, and are mostly round.
        is_odd_one = not self._has_many_fractions and number < _MOST_NOTES and number % 5 != 0
        return is_odd_one or {"9", str(number - 1)} <= self._raised


class _Prices:
    """How a page writes the prices whose cents are not raised. One column must not have both marks."""

    def __init__(self, page: Page) -> None:
        marks = Counter(before or after for before, after in _PLAIN_PRICE.findall(page.text))
        locale = locale_of(page.root.get("lang") or None)
        self.decimal_mark = "."
        if marks:
            [(self.decimal_mark, _)] = marks.most_common(1)
        elif locale and usual_decimal_mark(locale) == ",":
            self.decimal_mark = ","


def read_raised(page: Page, element: Element) -> list[Change]:
    """Give the changes that make a raised element's text read as it is meant. An ordinal's ending needs none."""
    sign = page.text_of(element)
    before = _line_before(page, element)
    if not before.strip() or len(sign) > _LONGEST_SIGN:
        return []
    left_out = [Change(element.start, element.end)]
    if _is_named_note(element):
        return left_out
    number = _NUMBER_BEFORE.search(before)
    if number and _TWO_DIGITS.fullmatch(sign) and not _TIMES_TEN.search(before):
        if sign.isdecimal() and not _is_money(page, element) and page.derive(_Notes).has(sign):
            return left_out
        return _join_fraction(page, element, number)
    # Such a class names a part of a price, which need not be raised at all.
    if element.tag != "sup" and _FRACTION_NAME.search(element.get("class").lower()):
        return []
    # "15⁻" is a price without cents.
    if number and sign in ("-", "–", "—") and _is_money(page, element):
        return left_out
    if _POWER.fullmatch(sign):
        return _read_digits(page, element, before)
    if _NOTE_SIGN.fullmatch(sign) or _is_note_letter(page, element, before) or _is_badge(sign, before):
        return left_out
    return []


def _join_fraction(page: Page, element: Element, number: re.Match[str]) -> list[Change]:
    """Put a sign between a number and its raised cents or minutes. A full stop is read as either."""
    whole = number[1]
    start = element.start - len(number[0])
    mark = "."
    if _is_money(page, element):
        mark = page.derive(_Prices).decimal_mark
    elif _is_clock(page, element, whole):
        mark = ":"
    # In 1.299⁹⁵ the full stop groups thousands, whatever the page's language does.
    groups = re.search(rf"\d(?:{re.escape(mark)}\d\d\d)+\Z", whole)
    if not groups and re.search(r"\d[.,]\d\d?\Z", whole):
        # It has its decimals already.
        return [Change(element.start, element.end)]
    changes = []
    if groups:
        places = [place for place in range(groups.start(), len(whole)) if whole[place] == mark]
        changes = [Change(start + place, start + place + 1) for place in places]
    return [*changes, Change(start + len(whole), element.start, mark)]


def _read_digits(page: Page, element: Element, before: str) -> list[Change]:
    sign = page.text_of(element)
    left_out = [Change(element.start, element.end)]
    power = [Change(element.start, element.end, sign.translate(_SUPERSCRIPTS))]
    # In "24,⁹⁵" and "20h³⁰" the page has written the mark itself.
    if re.search(r"\d ?[.,:h€]\Z", before) and len(sign) == 2:
        return []
    word = _WORD_BEFORE.search(before)
    if word:
        is_symbol = len(word[0]) <= _LONGEST_SYMBOL and not _CURRENCY_WORD.fullmatch(word[0])
        is_in_word = _line_after(page, element)[:1].isalpha()
        is_spaced_script = unicodedata.east_asian_width(word[0][-1]) != "W"
        if (is_symbol or is_in_word) and is_spaced_script:
            return power
        return left_out
    if sign == "9" and _FUEL_PRICE.search(before) and not page.derive(_Notes).has(sign):
        return []
    if _TIMES_TEN.search(before) or (_BARE_TEN.search(before) and not _may_be_note(page, sign)):
        return power
    # The numerator of a fraction, or an amount after its currency.
    if _line_after(page, element).startswith(("/", "⁄")):
        if before[-1].isdecimal():
            return [Change(element.start, element.start, " ")]
        return []
    if not any(map(str.isalnum, before)):
        return []
    return left_out


def _may_be_note(page: Page, sign: str) -> bool:
    """Nobody writes ten or a hundred as a power."""
    return sign in ("1", "2") or (sign.isdecimal() and page.derive(_Notes).has(sign))


def _is_named_note(element: Element) -> bool:
    """Tell whether it is a link to a note, or is called one."""
    near = [*islice(element.descendants(), _NEAR_LEVELS)]
    parent = element.parent
    if parent and (parent.start, parent.end) == (element.start, element.end):
        near.append(parent)
    for one in near:
        names = f"{one.get('class')} {one.get('id')} {one.get('role')}".lower()
        if (one.tag == "a" and "#" in one.get("href")) or _NOTE_NAME.search(names):
            return True
    return False


def _is_note_letter(page: Page, element: Element, before: str) -> bool:
    """Tell a footnote's letter from the ending of 2ª, Mᵉ or nº."""
    if page.text_of(element) not in ("a", "b", "c", "d"):
        return False
    word = _WORD_BEFORE.search(before)
    if word:
        return len(word[0]) > _LONGEST_SYMBOL + 1
    is_romance = page.root.get("lang").lower().startswith(_ROMANCE)
    return not (is_romance or _line_after(page, element).strip())


def _is_badge(sign: str, before: str) -> bool:
    """Tell whether it is a word such as "New" on the end of another."""
    word = _WORD_BEFORE.search(before.rstrip())
    is_word = len(sign) > _LONGEST_SYMBOL and (sign[0].isupper() or (sign.isalpha() and before.endswith(" ")))
    return bool(is_word and word and not _ROMAN_NUMBER.fullmatch(word[0]))


def _is_money(page: Page, element: Element) -> bool:
    before = _NUMBER_BEFORE.sub("", _line_before(page, element))
    beside = f"{before[-5:]} {page.text_of(element)} {_line_after(page, element)[:5]}"
    if any(unicodedata.category(character) == "Sc" for character in beside) or _CURRENCY_WORD.search(beside):
        return not _CLOCK_AFTER.match(_line_after(page, element))
    return _PRICE_NAME.search(_names_around(element)) is not None


def _is_clock(page: Page, element: Element, hour: str) -> bool:
    hour = hour.rpartition(" ")[2]
    if not (hour.isdecimal() and int(hour) <= 24 and int(page.text_of(element)[:2]) < 60):
        return False
    before = _line_before(page, element).rstrip().removesuffix(hour)
    after = page.text_of(element)[2:] + _line_after(page, element)
    return bool(_CLOCK_BEFORE.search(before) or _CLOCK_AFTER.match(after) or _CLOCK_NAME.search(_names_around(element)))


def _names_around(element: Element) -> str:
    return " ".join(f"{one.tag} {one.get('class')}" for one in islice(element.ancestors(), _NEAR_LEVELS - 1)).lower()


def _line_before(page: Page, element: Element) -> str:
    return page.text[max(0, element.start - _REACH) : element.start].rpartition("\n")[2]


def _line_after(page: Page, element: Element) -> str:
    return page.text[element.end : element.end + _REACH].partition("\n")[0]
