"""Reads one text as a number or a price, in every way that it allows, with its currency, multiplier and unit."""

import re
import unicodedata
from collections.abc import Container
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from crawlers.values import grammar, multipliers, spellings
from crawlers.values.currencies import currencies_named, currency_codes, locale_of_currency, signs_of
from crawlers.values.locales import LETTER, UNSPACED, cldr, fold, language_of, locale_of, sign_key

_LONGEST_AMOUNT = 80
DECIMAL_MARKS = (".", ",")

# A digit that ends a unit, as in ft2 and m^3, is no number.
NUMBER = re.compile(
    r"((?<!\^)(?!(?<=[mt])[23](?![0-9.,]))(?:[0-9]+|(?<![0-9.,])(?<![^\W\d])(?=[.,][0-9]))"
    r"(?:[.,'][0-9]+| [0-9]{3}(?![0-9]))*)"
)
_WELL_GROUPED = {
    mark: re.compile(
        r"([0-9]*"
        rf"|[1-9][0-9]{{0,2}}([{group}' ])(?:[0-9]{{3}}\2)*[0-9]{{3}}"
        rf"|[1-9][0-9]?([{group}])(?:[0-9]{{2}}\3)+[0-9]{{3}})"  # India's 12,34,567
        rf"(?:[{mark}]([0-9]+))?"
    )
    for mark, group in ((".", ","), (",", "."))
}
# A raised digit after a unit is a power, and so is one after 10 or a single digit.
_NOTE_SIGN = re.compile(
    r"(?<=[0-9€$£])(?: ?(?:[*†‡]{1,3}|\[[0-9a-z]{1,2}\]|※[0-9]?))(?= ?[€$£]?$)"
    r"|(?:(?<=[€$£])|(?<=[0-9]{2})(?<!\b10))[¹²³⁴-⁹]⁾?$"
)
_RAISED_CENTS = re.compile(r"(?<=[0-9])(?<![.,][0-9]{2})([⁰¹²³⁴-⁹]{2})(?= ?€$)")
# A letter by itself is too often something else.
_NEXT_WORDS = re.compile(r"( ?[^\W\d_][^\s\d.,;:()/|-]{1,15}\.?)(?: [^\s\d.,;:()/|-]{1,15})?")
_CODE_START = re.compile(r"[a-z]-\Z")
_NO_CENTS = re.compile(r"(?<=[0-9])[.,:][-–]{1,2}(?![0-9])")
# Latin America writes $1'200.000.
_MILLIONS_MARK = re.compile(r"(?<=[0-9])'(?=[0-9]{3}([.,])[0-9]{3})")
_PIECE = re.compile(rf"[{UNSPACED}]|(?:(?![{UNSPACED}])(?:{LETTER}|[$.]))+|[^ ]")
# In pieces, of which each letter of an unspaced script is one.
_LONGEST_SIGN = 8
_WORD = re.compile(rf"(?:{LETTER}|\$)+")
_OF = re.compile("^(?:de |di |d'|of )")
# What makes a letter part of something else: m2, m², T-shirt, B&B.
_REST_OF_NAME = re.compile(rf"[0-9^]|[-'&]{LETTER}| & {LETTER}(?!{LETTER})")
_ROUGHLY = re.compile(r"(?:~|#|ca\.?|approx\.?|about|n[or]\.?)? ?")
_FROM = re.compile(r"(?:from|von|van|de|da|od|от|fra|fran)? ?")


class Scale(Enum):
    """How sure it is that the number is read at its full size."""

    PLAIN = auto()
    MULTIPLIED = auto()
    # "45M" is read as millions, which holds only if other values of its column have multipliers.
    LETTER = auto()
    # An unknown word follows, and is read as a unit. The column may show that it is more.
    OPEN = auto()
    NOT_UNDERSTOOD = auto()


class Amount(NamedTuple):
    by_mark: dict[str, tuple[str, ...]]  # for each decimal mark that the text allows, the number or the range's ends
    currency: str | None = None  # "" for a sign that the language does not settle
    unit: str = ""
    is_tight: bool = True  # nothing stands beside the value
    scale: Scale = Scale.PLAIN


_NOT_UNDERSTOOD = Amount({}, is_tight=False, scale=Scale.NOT_UNDERSTOOD)


class Affixes(NamedTuple):
    """What the text around the numbers says. A column has few of these, so each is worked out once."""

    signs: list[str]
    powers: list[int]
    currency: str | None
    unit: str
    is_tight: bool
    scale: Scale


class Suffix(NamedTuple):
    """What follows a number."""

    power: int
    multiplier: str
    sign: str
    rest: str
    is_doubtful: bool = False


@lru_cache(maxsize=8192)
def read_amount(text: str, language: str | None, is_price: bool) -> Amount | None:
    """Give every way to read one text as a number or a price, before its column is consulted."""
    if len(text) > _LONGEST_AMOUNT:
        return None
    folded = fold(_without_raised_signs(text))
    if "-" in folded or "–" in folded:
        folded = _NO_CENTS.sub("", folded)
    if "'" in folded and "$" in folded:
        folded = _MILLIONS_MARK.sub(r"\1", folded)
    # Texts and numbers alternate.
    pieces = NUMBER.split(folded)
    is_compound = False
    if len(pieces) > 3:
        joined = _join_compounds(pieces, language)
        if joined is None:
            return _NOT_UNDERSTOOD
        is_compound = joined != pieces
        pieces = joined
    if len(pieces) == 5:
        before, first, between, last, after = pieces
        if between == "€" and len(last) == 2 and first.isdigit():  # 12€50
            pieces = [before, f"{first},{last}", f"€{after}"]
        elif re.match("0[0-9]", first) or re.match("0[0-9]", last) or (between == "-" and _CODE_START.search(before)):
            return None  # 2023-0213 and CVE-2027-1234 are codes.
    elif len(pieces) != 3:
        return None
    affixes = _affixes(tuple(pieces[::2]), tuple(re.findall("[A-Z]+", text)), language, is_price)
    if affixes is None:
        return None
    if affixes.scale is Scale.NOT_UNDERSTOOD:
        return _NOT_UNDERSTOOD
    by_mark = _by_mark(pieces[1::2], affixes.powers, affixes.signs)
    if not by_mark:
        return None
    if len(pieces) == 5 and _lacks_first_multiplier(by_mark, affixes.powers):
        return _NOT_UNDERSTOOD
    scale = Scale.MULTIPLIED if is_compound else affixes.scale
    return Amount(by_mark, affixes.currency, affixes.unit, affixes.is_tight, scale)


def is_multiplied(text: str, language: str | None) -> bool:
    """Tell whether a text is an amount with a multiplier, and nothing else."""
    amount = read_amount(text, language, False)
    return amount is not None and amount.is_tight and amount.scale is Scale.MULTIPLIED


def multiplier_after(amount: str, following: str, language: str | None) -> str:
    """Give the start of the text after an amount that multiplies it, or may do so. Mostly that is nothing."""
    words = _NEXT_WORDS.match(following)
    if words is None or not amount[-1].isdecimal():
        return ""
    for candidate in (words[0], words[1]):
        if is_multiplied(amount + candidate, language):
            return candidate
    read = read_amount(amount + words[1], language, False)
    if read and read.scale is Scale.NOT_UNDERSTOOD:
        return words[1]
    return ""


def _without_raised_signs(text: str) -> str:
    """Take out the signs of footnotes, and write raised cents with their mark."""
    if not text.isascii():
        text = _RAISED_CENTS.sub(lambda cents: "," + unicodedata.normalize("NFKC", cents[1]), text)
    return _NOTE_SIGN.sub("", text)


def _lacks_first_multiplier(by_mark: dict[str, tuple[str, ...]], powers: list[int]) -> bool:
    """Tell whether a range's start is too small to be meant as written, as in "$950-1.2M"."""
    is_start_bare = not powers[0] and powers[1] > 3
    return is_start_bare and any(0 < Decimal(start) * 1000 < Decimal(end) for start, end in by_mark.values())


def _join_compounds(pieces: list[str], language: str | None) -> list[str] | None:
    """Make one number of each that is written in parts, as 1億2000万 is. None if such parts do not add up."""
    locales = (locale_of(language) or "en",)
    joined = pieces[:1]
    terms: list[multipliers.Term] = []
    for place in range(1, len(pieces), 2):
        number, after = pieces[place : place + 2]
        words, rest = _take_multipliers(after, locales)
        powers = [multipliers.power_of(word, locales) for word in words]
        is_last = place == len(pieces) - 2
        if words and not rest and not is_last and not _may_be_unit(words[-1]):
            terms.append(multipliers.Term(number, powers))
        elif terms:
            total = multipliers.add_up([*terms, multipliers.Term(number, powers)])
            if total is None:
                return None
            joined += [str(total), rest]
            terms = []
        else:
            joined += [number, after]
    # The start of "3000-1億2000万" is a count of 万, or of nothing.
    if len(joined) == 5 < len(pieces) and not _take_multipliers(pieces[2], locales)[0] and len(joined[1]) < 5:
        return None
    return joined


def _ungrouped(number: str, mark: str) -> str | None:
    """Write a number without its grouping, or give None if it cannot have this decimal mark."""
    if number.isdigit():
        return number.lstrip("0") or "0"
    match = _WELL_GROUPED[mark].fullmatch(number)
    if not match:
        return None
    grouped, separator, indian_separator, fraction = match.groups()
    whole = grouped.replace(separator or indian_separator or " ", "").lstrip("0") or "0"
    if fraction:
        return f"{whole}.{fraction}"
    return whole


def _by_mark(numbers: list[str], powers: list[int], signs: list[str]) -> dict[str, tuple[str, ...]]:
    found = {}
    for mark in DECIMAL_MARKS:
        ends = [end for number in numbers if (end := _ungrouped(number, mark))]
        if len(ends) < len(numbers):
            continue
        scales = powers
        if len(ends) == 2 and not powers[0] and Decimal(ends[0]) <= Decimal(ends[1]):
            scales = [powers[1], powers[1]]  # 80-110k
        ends = [sign + _scaled(end, power) for end, power, sign in zip(ends, scales, signs, strict=True)]
        if len(ends) == 1 or Decimal(ends[0]) < Decimal(ends[1]):
            found[mark] = tuple(ends)
    return found


def _scaled(number: str, power: int) -> str:
    if not power:
        return number
    return format(Decimal(f"{number}e{power}"), "f")


def _take_from_start(text: str, keys: Container[str]) -> tuple[str, str]:
    """Split the longest of the keys off the text's start, and give it or "", and the rest."""
    for piece in reversed(list(_PIECE.finditer(text))[:_LONGEST_SIGN]):
        key = sign_key(text[: piece.end()])
        if key in keys:
            return key, text[piece.end() :].strip()
    return "", text.strip()


def _take_from_end(text: str, keys: Container[str]) -> tuple[str, str]:
    for piece in list(_PIECE.finditer(text))[-_LONGEST_SIGN:]:
        key = sign_key(text[piece.start() :])
        if key in keys:
            return key, text[: piece.start()].strip()
    return "", text.strip()


def _until_words(language: str | None) -> set[str]:
    own = spellings.small_words(language_of(locale_of(language) or "en"))[grammar.UNTIL]
    return {
        "-",
        "–",
        "~",
        *(fold(word).replace("+", " ") for word in f"{spellings.EVERYWHERE[grammar.UNTIL]} {own}".split()),
    }


def _read_prefix(text: str, signs: dict[str, str]) -> tuple[str, str, str]:
    """Read what precedes a number, and give the label, the currency sign and the minus."""
    is_negative = text.endswith(("-", "–")) and not re.search(rf"{LETTER}-$", text.removesuffix(" "))
    unsigned = text
    if is_negative or text.endswith("+"):
        unsigned = text[:-1]
    sign, label = _take_from_end(unsigned, signs)
    if not sign and not is_negative and text.endswith("-"):  # EUR-5
        sign, label = _take_from_end(text[:-1], signs)
        is_negative = bool(sign)
    if sign and label in ("-", "–") and not text.startswith(f"{label} "):  # -€5
        return "", sign, "-"
    return label, sign, "-" if is_negative else ""


def _take_multipliers(text: str, locales: tuple[str, ...]) -> tuple[list[str], str]:
    """Split the multipliers off the text's start. Each further one is larger, as in 千万 and "lakh crore"."""
    words: list[str] = []
    rest = text.strip()
    while rest:
        powers = multipliers.powers_for(rest, locales)
        word, after = _take_from_start(rest, powers)
        if not word or (len(word) == 1 and _is_start_of_name(word, rest, locales)):
            break
        if words and (powers[word] <= multipliers.power_of(words[-1], locales) or _may_be_unit(word)):
            break
        words.append(word)
        rest = after
    return words, rest


def _is_start_of_name(letter: str, text: str, locales: tuple[str, ...]) -> bool:
    if re.match(f"[{UNSPACED}]", letter):
        return text[1:2].isalpha() and text[:2] in _units_of(locales[0]) and text[1] not in "円元원"  # 千克
    return letter != "k" and bool(_REST_OF_NAME.match(text, 1))


def _may_be_unit(multiplier: str) -> bool:
    """Tell whether a multiplier is so short that, away from money, it is as likely metres, tonnes or hours."""
    is_alphabetic = multiplier < "\u0530"  # Latin, Greek and Cyrillic
    return is_alphabetic and 0 < len(multiplier) <= 2 and multiplier not in ("k", "bn", "jt", "rb", "ty")


def _read_suffix(text: str, signs: dict[str, str], locales: tuple[str, ...]) -> Suffix:
    sign, rest = _take_from_start(text, signs)
    if sign:
        return Suffix(0, "", sign, rest)
    glued = _PIECE.match(text.strip())
    if glued:
        power, sign = multipliers.split_from_sign(sign_key(glued[0]), signs, locales)
        if sign:
            return Suffix(power, glued[0], sign, text.strip()[glued.end() :].strip())
    words, rest = _take_multipliers(text, locales)
    if not words:
        return Suffix(0, "", "", rest)
    sign, after_sign = _take_from_start(_OF.sub("", rest), signs)
    if sign:
        rest = after_sign
    multiplier = "".join(words)
    # It may as well begin the words that follow: "$12 T shirt", "¥500 万能".
    is_loose = text.startswith(" ") and len(multiplier) == 1 and multiplier != "k" and not sign
    is_doubtful = is_loose and bool(_WORD.match(rest.removeprefix("/")))
    return Suffix(sum(multipliers.power_of(word, locales) for word in words), multiplier, sign, rest, is_doubtful)


@lru_cache(maxsize=2048)
def _affixes(
    around: tuple[str, ...], capitals: tuple[str, ...], language: str | None, is_price: bool
) -> Affixes | None:
    """Read the texts before, between and after the numbers. `capitals` are the original's runs of capitals."""
    codes_used = {run[-3:] for run in capitals if len(run) <= 4} & currency_codes()
    signs = signs_of(language) | {code.lower(): code for code in codes_used}
    label, first_sign, minus = _read_prefix(around[0], signs)
    locale = locale_of(language) or "en"
    # Rupees are counted in lakhs and reais in "mil", whatever language the page declares.
    locales = (locale, locale_of_currency(signs.get(first_sign, "")) or locale)
    suffixes = [_read_suffix(text, signs, locales) for text in around[1:]]
    found_signs = [first_sign, *(suffix.sign for suffix in suffixes)]
    minuses = [minus]
    if len(suffixes) == 2:
        late_sign, between = _take_from_end(suffixes[0].rest, signs)
        if between not in _until_words(language):
            return None
        found_signs.append(late_sign)
        minuses.append("")
        if _FROM.fullmatch(label):
            label = ""
    last = suffixes[-1]
    unit = last.rest
    if is_price and last.sign:  # "$5 CAD"
        second_sign, unit = _take_from_start(unit, signs)
        found_signs.append(second_sign)
    codes = currencies_named([sign for sign in found_signs if sign], signs)
    if len(codes) > 1:
        return None
    currency = next(iter(codes), None)
    powers = [suffix.power for suffix in suffixes]
    is_money = is_price or currency is not None
    scale = _scale_of(last._replace(rest=unit), is_money, signs, locale)
    if not is_money and (_may_be_unit(last.multiplier) or multipliers.is_plain_word(last.multiplier, locale)):
        # 5 m is metres, and 5M may be anything.
        if last.multiplier.upper() in capitals or last.multiplier == "cr":
            scale = Scale.LETTER
        else:
            powers = [0] * len(powers)
            unit = around[-1].strip()
            scale = Scale.OPEN
    is_disputed = any(multipliers.is_disputed(suffix.multiplier, locales) for suffix in suffixes)
    if is_disputed or (is_money and (last.is_doubtful or _ends_in_multiplier(label, signs, locales))):
        scale = Scale.NOT_UNDERSTOOD
    if scale is not Scale.NOT_UNDERSTOOD and not _can_skip(label, unit, currency, is_price):
        return None
    is_tight = not label and (not unit or (not is_price and _is_unit(unit, locale))) and scale is not Scale.LETTER
    return Affixes(minuses, powers, currency, unit, is_tight, scale)


def _scale_of(suffix: Suffix, is_money: bool, signs: dict[str, str], locale: str) -> Scale:
    """Judge whether the words that are left over after a number may change its size."""
    understood = Scale.MULTIPLIED if suffix.power else Scale.PLAIN
    if multipliers.adds_a_half(suffix.rest):
        return Scale.NOT_UNDERSTOOD
    first = _WORD.match(suffix.rest)
    if first is None:
        return understood
    word = first[0]
    if word == "de" and not (suffix.sign or suffix.power):  # Romanian "20 de mii"
        return _scale_of(suffix._replace(rest=suffix.rest[first.end() :].strip()), is_money, signs, locale)
    if multipliers.is_surely_one(word):
        return Scale.NOT_UNDERSTOOD
    if suffix.sign or suffix.power or _REST_OF_NAME.match(suffix.rest, first.end()):
        return understood
    if not is_money and multipliers.is_plain_word(word, locale):
        return understood
    is_abbreviation = suffix.rest.startswith(".", first.end())
    if multipliers.may_be_one(word, is_money) or (is_abbreviation and multipliers.is_shortened(word, locale)):
        return Scale.NOT_UNDERSTOOD
    if multipliers.is_ordinary(word) or _is_unit(word, locale):
        return understood
    # Little else stands between a number and its currency.
    sign, _ = _take_from_start(suffix.rest[first.end() :].lstrip(". "), signs)
    if sign and is_money:
        return Scale.NOT_UNDERSTOOD
    return Scale.OPEN


def _ends_in_multiplier(label: str, signs: dict[str, str], locales: tuple[str, ...]) -> bool:
    """Tell whether the label counts the number in thousands or millions: "Mio. € 5", "T€ 350", "TEUR 350"."""
    words = _WORD.findall(label)
    if not words or not label.rstrip(".").endswith(words[-1]):
        return False
    _, sign = multipliers.split_from_sign(words[-1], signs, locales)
    return bool(sign) or multipliers.is_surely_one(words[-1])


def _can_skip(label: str, unit: str, currency: str | None, is_price: bool) -> bool:
    """Tell whether the words beside a value leave it as it is."""
    if re.match(r"\^|[-–]$", unit) or (label.endswith("(") and unit.startswith(")")):
        return False  # A power, or a bookkeeper's minus.
    if currency is not None:
        return not label.endswith(("<", ">"))
    if is_price:
        return not label and not unit
    return bool(_ROUGHLY.fullmatch(label)) and not unit.startswith((":", "="))


def _is_unit(text: str, locale: str) -> bool:
    return sign_key(text).replace("^", "") in _units_of(locale)


@lru_cache(maxsize=128)
def _units_of(locale: str) -> frozenset[str]:
    units = {"%", "x", "sqft", "sqm"}
    for source in dict.fromkeys(("en", locale)):
        for by_width in cldr(source)["unit_patterns"].values():
            patterns = {pattern for by_plural in by_width.values() for pattern in by_plural.values()}
            units |= {pattern[3:] for pattern in patterns if isinstance(pattern, str) and pattern.startswith("{0}")}
    return frozenset(sign_key(unit).replace("^", "") for unit in units)
