"""Reads numbers and prices: every way to read one text, with its currency and unit, and the one that is meant."""

import re
from collections.abc import Container, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from crawlers.values import grammar, spellings
from crawlers.values.column import Column, ColumnVerdict, ValueDoubt, ask, gather, settle, settled_choice, two_ways
from crawlers.values.locales import (
    LETTER,
    UNSPACED,
    cldr,
    cldr_table,
    fold,
    language_of,
    likely_region,
    locale_of,
    stated_region,
    usual_decimal_mark,
)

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
_NO_CENTS = re.compile(r"(?<=[0-9])[.,:][-–]{1,2}(?![0-9])")
_PIECE = re.compile(rf"[{UNSPACED}]|(?:(?![{UNSPACED}])(?:{LETTER}|[$.]))+|[^ ]")
_LONGEST_SIGN = 5
_ROUGHLY = re.compile(r"(?:~|#|ca\.?|approx\.?|about|n[or]\.?)? ?")
_FROM = re.compile(r"(?:from|von|van|de|da|od|от|fra|fran)? ?")

# Babel has each of these only in the locales that use it, yet each means one currency anywhere.
_OWN_SIGNS = {
    "EUR": "euro euros eur евро ευρώ",
    "GBP": "gbp",
    "USD": "usd $us u$s",
    "CHF": "chf sfr",
    "AUD": "au$",
    "SGD": "s$",
    "PLN": "zł",
    "CZK": "kč",
    "RUB": "₽",
    "UAH": "₴ грн",
    "TRY": "₺",
    "THB": "฿ บาท",
    "KZT": "₸",
    "NGN": "₦",
    "GEL": "₾",
    "AZN": "₼",
    "BDT": "৳",
    "JPY": "円",
    "KRW": "원",
    "CNY": "rmb",
    "IDR": "rp",
}
_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP CUP BRL JMD TTD BBD BSD BZD FJD NAD XCD BND"
# These mean the local one of several currencies.
_SHARED_SIGNS = {
    "$ dollar dollars": _DOLLARS,
    "peso pesos": "MXN ARS CLP COP UYU DOP CUP PHP",
    "kr kroner kronor": "SEK NOK DKK ISK",
    "¥": "JPY CNY",
    "元": "CNY TWD HKD",
    "rs rupees": "INR PKR LKR NPR MUR",
    "fr franken francs": "CHF",
    "pound pounds": "GBP",
    "lei": "RON MDL",
    "руб": "RUB BYN",
}
# These count only at home: elsewhere they are feet, teaspoons and the like.
_HOME_SIGNS = {"TRY": "tl", "RUB": "р", "VND": "đ", "BGN": "лв", "RSD": "din дин", "KRW": "won", "JPY": "yen"}
_LANGUAGES_OF_MANY_COUNTRIES = ("en", "es", "pt", "ar")
_CODES_THAT_ARE_WORDS = {"ALL", "TOP", "CUP", "BOB", "MOP", "SOS", "GEL", "AMD", "PHP", "PEN", "MAD", "TRY"}

_POWERS_EVERYWHERE = {
    3: "k 千 천",
    4: "万 萬 만",
    5: "lakh lakhs",
    6: "m mn mln mio million millions",
    7: "crore crores",
    8: "亿 億 억",
    9: "bn mld mrd",
}


class Amount(NamedTuple):
    by_mark: dict[str, tuple[str, ...]]  # for each decimal mark that the text allows, the number or the range's ends
    currency: str | None = None  # "" for a sign that the language does not settle
    unit: str = ""
    is_tight: bool = True  # nothing stands beside the value


class Affixes(NamedTuple):
    """What the text around the numbers says. A column has few of these, so each is worked out once."""

    signs: list[str]
    powers: list[int]
    currency: str | None
    unit: str
    is_tight: bool


def read_amount_column(texts: Sequence[str], kind: str, language: str | None, settled: dict[str, str]) -> Column:
    """Read a column of numbers or prices, and add the decimal mark to `settled` if the column proves it."""
    is_price = kind == "price"
    readings = {text: read_amount(text, language, is_price) for text in dict.fromkeys(texts)}
    amounts = {text: amount for text, amount in readings.items() if amount}
    possible = set(DECIMAL_MARKS).intersection(*(amount.by_mark for amount in amounts.values()))
    verdict = settle(possible, settled_choice(settled, "decimal", DECIMAL_MARKS), None)
    if verdict.is_proven and verdict.choice:
        settled["decimal"] = verdict.choice
    results: dict[str, str | ValueDoubt] = {}
    question = None
    for text, amount in amounts.items():
        ends = _choose_reading(amount, verdict, language)
        if ends and is_price and amount.currency:
            results[text] = "/".join([f"{end} {amount.currency}" for end in ends])
        elif ends:
            results[text] = "/".join(ends)
        else:
            labels = {mark: " to ".join(map(_label, reading)) for mark, reading in amount.by_mark.items()}
            results[text] = two_ways(text, labels.values(), verdict.remark)
            if verdict.can_ask and not question:
                question = ask("decimal", labels, text, settled)
    return gather([results.get(text) for text in texts], settled, question)


def _choose_reading(amount: Amount, verdict: ColumnVerdict, language: str | None) -> tuple[str, ...] | None:
    readings = set(amount.by_mark.values())
    if len(readings) == 1:
        return readings.pop()
    mark = verdict.choice
    if not mark and not verdict.remark:
        mark = _likely_mark(amount, language)
    if not mark:
        return None
    return amount.by_mark[mark]


def _likely_mark(amount: Amount, language: str | None) -> str | None:
    """Guess the mark of a 1.234 about which the column says nothing."""
    locale = locale_of(language)
    habit = locale and usual_decimal_mark(locale)
    marks_for_whole = [mark for mark, ends in amount.by_mark.items() if not any("." in end for end in ends)]
    if amount.currency is None or len(marks_for_whole) != 1 or _decimals_of(amount.currency) > 2:
        return habit
    # Money seldom has three decimals. Fuel does, but in the local currency.
    if habit in (None, marks_for_whole[0]):
        return marks_for_whole[0]
    if amount.currency and amount.currency == _home_currency(language) and _decimals_of(amount.currency):
        return habit
    return None


def _label(number: str) -> str:
    """Say which mark is meant, since the person who is asked may read 1.234 either way too."""
    return number.replace(".", " point ")


@lru_cache(maxsize=8192)
def read_amount(text: str, language: str | None, is_price: bool) -> Amount | None:
    """Give every way to read one text as a number or a price, before its column is consulted."""
    if len(text) > _LONGEST_AMOUNT:
        return None
    folded = fold(text)
    if "-" in folded or "–" in folded:
        folded = _NO_CENTS.sub("", folded)
    # Texts and numbers alternate.
    pieces = NUMBER.split(folded)
    if len(pieces) == 5:
        before, first, between, last, after = pieces
        if between == "€" and len(last) == 2 and first.isdigit():  # 12€50
            pieces = [before, f"{first},{last}", f"€{after}"]
        elif re.match("0[0-9]", first) or re.match("0[0-9]", last):
            return None  # 2023-0213 is a code.
    elif len(pieces) != 3:
        return None
    affixes = _affixes(tuple(pieces[::2]), tuple(re.findall("[A-Z]+", text)), language, is_price)
    if affixes is None:
        return None
    by_mark = _by_mark(pieces[1::2], affixes.powers, affixes.signs)
    if not by_mark:
        return None
    return Amount(by_mark, affixes.currency, affixes.unit, affixes.is_tight)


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
        key = _sign_key(text[: piece.end()])
        if key in keys:
            return key, text[piece.end() :].strip()
    return "", text.strip()


def _take_from_end(text: str, keys: Container[str]) -> tuple[str, str]:
    for piece in list(_PIECE.finditer(text))[-_LONGEST_SIGN:]:
        key = _sign_key(text[piece.start() :])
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


def _read_suffix(text: str, signs: dict[str, str], powers: dict[str, int]) -> tuple[str, str, str]:
    """Read what follows a number, and give the multiplier, the currency sign and the rest."""
    sign, rest = _take_from_start(text, signs)
    if sign:
        return "", sign, rest
    multiplier, rest = _take_from_start(text, powers)
    if multiplier:
        sign, after_sign = _take_from_start(re.sub("^(?:de |di |d')", "", rest), signs)
        if sign:
            rest = after_sign
    return multiplier, sign, rest


@lru_cache(maxsize=2048)
def _affixes(
    around: tuple[str, ...], capitals: tuple[str, ...], language: str | None, is_price: bool
) -> Affixes | None:
    """Read the texts before, between and after the numbers. `capitals` are the original's runs of capitals."""
    locale = locale_of(language) or "en"
    signs = _signs_of(language) | {code.lower(): code for code in capitals if code in _currency_codes()}
    powers = _powers_of(locale)
    label, first_sign, minus = _read_prefix(around[0], signs)
    multiplier, last_sign, unit = _read_suffix(around[-1], signs, powers)
    found_signs = [first_sign, last_sign]
    minuses = [minus]
    multipliers = [multiplier]
    is_range = len(around) == 3
    if is_range:
        early_multiplier, early_sign, rest = _read_suffix(around[1], signs, powers)
        late_sign, rest = _take_from_end(rest, signs)
        if rest not in _until_words(language):
            return None
        found_signs += [early_sign, late_sign]
        minuses.append("")
        multipliers.insert(0, early_multiplier)
        if _FROM.fullmatch(label):
            label = _FROM.sub("", label, count=1)
    if is_price and last_sign:  # "$5 CAD"
        second_sign, unit = _take_from_start(unit, signs)
        found_signs.append(second_sign)
    codes = _currencies([sign for sign in found_signs if sign], signs)
    if len(codes) > 1:
        return None
    currency = next(iter(codes), None)
    may_be_unit = multiplier != "k" and multiplier.isascii() and len(multiplier) in (1, 2)
    if currency is None and not is_price and may_be_unit:
        # 5 m is metres; 5M may be anything.
        if multiplier.upper() in capitals:
            return None
        multipliers = [""] * len(multipliers)
        unit = around[-1].strip()
    if not _can_skip(label, unit, currency, is_price):
        return None
    is_tight = not label and (not unit or (not is_price and _sign_key(unit).replace("^", "") in _units_of(locale)))
    return Affixes(minuses, [powers.get(each, 0) for each in multipliers], currency, unit, is_tight)


def _currencies(found: list[str], signs: dict[str, str]) -> set[str]:
    """Give the currencies that these signs name. A code says more than a sign: "$5 CAD" is Canadian on any site."""
    meant = {signs[sign] for sign in found}
    codes = {signs[sign] for sign in found if sign == signs[sign].lower()}
    if not codes:
        return meant
    if "$" in found:
        return codes
    return meant - {""}


def _can_skip(label: str, unit: str, currency: str | None, is_price: bool) -> bool:
    """Tell whether the words beside a value leave it as it is."""
    if re.match(r"\^|mil+[ij]?[oa]|bil+[ij]?o|[-–]$", unit) or (label.endswith("(") and unit.startswith(")")):
        return False  # A power, a multiplier of another language, or a bookkeeper's minus.
    if currency is not None:
        return not label.endswith(("<", ">"))
    if is_price:
        return not label and not unit
    return bool(_ROUGHLY.fullmatch(label)) and not unit.startswith((":", "="))


def _currencies_of(region: str) -> list[str]:
    return [
        code for code, _, end, is_tender in cldr_table("territory_currencies").get(region, ()) if is_tender and not end
    ]


@cache
def _currency_codes() -> frozenset[str]:
    """Give the ISO 4217 codes of money that is in use or was within the last years."""
    spells = (spell for region in cldr_table("territory_currencies").values() for spell in region)
    return frozenset(code for code, _, end, is_tender in spells if is_tender and (not end or end[0] > 2020))


def is_also_a_word(code: str) -> bool:
    return code in _CODES_THAT_ARE_WORDS


def _decimals_of(code: str) -> int:
    return int(cldr_table("currency_fractions").get(code, (2,))[0])


@lru_cache(maxsize=512)
def _home_currency(language: str | None) -> str:
    """Give the currency of the stated region, or of the language's main one; "" for a language of many countries."""
    locale = locale_of(language)
    if locale is None:
        return ""
    region = stated_region(language)
    if not region and locale not in _LANGUAGES_OF_MANY_COUNTRIES:
        region = likely_region(locale)
    return next(iter(_currencies_of(region)), "")


def _is_spoken_in_a_dollar_country(language: str) -> bool:
    return any(
        spoken.get(language, {}).get("official_status") and set(_currencies_of(region)) & set(_DOLLARS.split())
        for region, spoken in cldr_table("territory_languages").items()
    )


def _names(locale: str, code: str) -> set[str]:
    data = cldr(locale)
    return {data["currency_names"].get(code, ""), *data["currency_names_plural"].get(code, {}).values()} - {""}


def _sign_key(sign: str) -> str:
    return fold(sign).replace(".", "").replace(" ", "")


@lru_cache(maxsize=128)
def _signs_of(language: str | None) -> dict[str, str]:
    """Map each sign or name (see `_sign_key`) to its currency code, or "" if the language does not settle that."""
    locale = locale_of(language) or "en"
    home = _home_currency(language)
    signs: dict[str, str] = {}
    for source in dict.fromkeys(("root", "en", locale)):
        signs |= {
            sign: code
            for code, sign in cldr(source)["currency_symbols"].items()
            if code in _currency_codes() and sign != code
        }
        signs |= {name: code for code in ("USD", "EUR", "GBP", "CHF", home) for name in _names(source, code)}
    if home:
        # People say "złotych" for "złotych polskich".
        signs |= {word: home for name in _names(locale, home) for word in name.split() if len(word) > 3}
        signs |= dict.fromkeys([home, *_HOME_SIGNS.get(home, "").split()], home)
    signs |= {sign: code for code, row in _OWN_SIGNS.items() for sign in row.split()}
    for row, codes in _SHARED_SIGNS.items():
        signs |= dict.fromkeys(row.split(), home if home in codes.split() else "")
    if cldr(locale)["currency_symbols"].get("USD") == "$" and not _is_spoken_in_a_dollar_country(language_of(locale)):
        signs["$"] = "USD"
    return {_sign_key(sign): code for sign, code in signs.items() if _sign_key(sign)}


@lru_cache(maxsize=128)
def _powers_of(locale: str) -> dict[str, int]:
    """Map each multiplier to its power of ten. The locale's own win: a German Billion is 10¹²."""
    powers = {word: power for power, row in _POWERS_EVERYWHERE.items() for word in row.split()}
    for source in dict.fromkeys(("en", locale)):
        for by_plural in cldr(source)["compact_decimal_formats"].values():
            for by_size in by_plural.values():
                for size, form in by_size.items():
                    pattern = form.pattern.partition(";")[0]
                    word = _sign_key(pattern.replace("0", "").replace("'", ""))
                    if word and pattern.startswith("0"):
                        powers[word] = len(size) - pattern.count("0")
    return powers


@lru_cache(maxsize=128)
def _units_of(locale: str) -> frozenset[str]:
    units = {"%", "x", "sqft", "sqm"}
    for source in dict.fromkeys(("en", locale)):
        for by_width in cldr(source)["unit_patterns"].values():
            patterns = {pattern for by_plural in by_width.values() for pattern in by_plural.values()}
            units |= {pattern[3:] for pattern in patterns if isinstance(pattern, str) and pattern.startswith("{0}")}
    return frozenset(_sign_key(unit).replace("^", "") for unit in units)
