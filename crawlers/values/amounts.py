"""Reads numbers and prices: every way to read one text, with its currency and unit, and the one that is meant."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from crawlers.values import grammar, spellings
from crawlers.values.column import Column, ColumnVerdict, ValueDoubt, ask, gather, settle, two_ways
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


def read_amount_column(texts: Sequence[str], kind: str, language: str | None, settled: dict[str, str]) -> Column:
    is_price = kind == "price"
    amounts = {text: amount for text in dict.fromkeys(texts) if (amount := read_amount(text, language, is_price))}
    given = settled.get("decimal") if settled.get("decimal") in DECIMAL_MARKS else None
    verdict = settle(set(DECIMAL_MARKS).intersection(*(amount.by_mark for amount in amounts.values())), given, None)
    if verdict.is_proven and verdict.choice:
        settled["decimal"] = verdict.choice
    results: dict[str, str | ValueDoubt] = {}
    question = None
    for text, amount in amounts.items():
        currency = f" {amount.currency}" if is_price and amount.currency else ""
        if ends := _choose(amount, verdict, language):
            results[text] = f"{currency}/".join(ends) + currency
            continue
        labels = {mark: " to ".join(map(_label, ends)) for mark, ends in amount.by_mark.items()}
        results[text] = two_ways(text, labels.values(), verdict.remark)
        if verdict.can_ask and not question:
            question = ask("decimal", labels, text, settled)
    return gather([results.get(text) for text in texts], settled, question)


def _choose(amount: Amount, verdict: ColumnVerdict, language: str | None) -> tuple[str, ...] | None:
    readings = set(amount.by_mark.values())
    if len(readings) == 1:
        return readings.pop()
    mark = verdict.choice or (None if verdict.remark else _likely_mark(amount, language))
    return amount.by_mark[mark] if mark else None


def _likely_mark(amount: Amount, language: str | None) -> str | None:
    """The mark for a 1.234 about which the column says nothing."""
    locale = locale_of(language)
    habit = usual_decimal_mark(locale) if locale else None
    whole = [mark for mark, ends in amount.by_mark.items() if not any("." in end for end in ends)]
    if amount.currency is None or len(whole) != 1 or decimals_of(amount.currency) > 2:
        return habit
    # Money seldom has three decimals. Fuel does, but in the local currency.
    if habit in (None, whole[0]):
        return whole[0]
    return (
        habit
        if amount.currency and amount.currency == home_currency(language) and decimals_of(amount.currency)
        else None
    )


def _label(number: str) -> str:
    """Says which mark is meant, since the person who is asked may read 1.234 either way too."""
    whole, _, fraction = number.partition(".")
    return f"{whole} point {fraction}" if fraction else whole


def _plain(number: str, mark: str) -> str | None:
    if number.isdigit():
        return number.lstrip("0") or "0"
    match = _WELL_GROUPED[mark].fullmatch(number)
    if not match:
        return None
    whole = match[1].replace(match[2] or match[3] or " ", "").lstrip("0") or "0"
    return f"{whole}.{match[4]}" if match[4] else whole


def _by_mark(numbers: list[str], powers: list[int], signs: list[str]) -> dict[str, tuple[str, ...]]:
    found = {}
    for mark in DECIMAL_MARKS:
        ends = [end for number in numbers if (end := _plain(number, mark))]
        if len(ends) < len(numbers):
            continue
        scales = powers
        if len(ends) == 2 and not powers[0] and Decimal(ends[0]) <= Decimal(ends[1]):
            scales = [powers[1]] * 2  # 80-110k
        ends = [
            sign + (f"{Decimal(f'{end}e{power}'):f}" if power else end)
            for end, power, sign in zip(ends, scales, signs, strict=True)
        ]
        if len(ends) == 1 or Decimal(ends[0]) < Decimal(ends[1]):
            found[mark] = tuple(ends)
    return found


class Affixes(NamedTuple):
    """What the text around the numbers says. A column has few of these, so each is worked out once."""

    signs: list[str]
    powers: list[int]
    currency: str | None
    unit: str
    is_tight: bool


def _take(text: str, table: dict[str, str] | dict[str, int], *, from_end: bool = False) -> tuple[str, str]:
    """Splits the longest key of `table` off one end of the text: (the key or "", the rest)."""
    pieces = list(_PIECE.finditer(text))
    for size in range(min(len(pieces), _LONGEST_SIGN), 0, -1):
        cut = pieces[-size].start() if from_end else pieces[size - 1].end()
        taken, rest = (text[cut:], text[:cut]) if from_end else (text[:cut], text[cut:])
        if (key := sign_key(taken)) in table:
            return key, rest.strip()
    return "", text.strip()


def _until_words(language: str | None) -> set[str]:
    own = spellings.small_words(language_of(locale_of(language) or "en"))[grammar.UNTIL]
    return {
        "-",
        "–",
        "~",
        *(fold(word).replace("+", " ") for word in f"{spellings.EVERYWHERE[grammar.UNTIL]} {own}".split()),
    }


def _before(text: str, signs: dict[str, str]) -> tuple[str, str, str]:
    """Reads what precedes a number: (the rest, the currency sign, the minus)."""
    minus = text.endswith(("-", "–")) and not re.search(rf"{LETTER}-$", text.removesuffix(" "))
    sign, rest = _take(text[:-1] if minus or text.endswith("+") else text, signs, from_end=True)
    if not sign and not minus and text.endswith("-"):
        sign, rest = _take(text[:-1], signs, from_end=True)
        minus = bool(sign)
    if sign and rest in ("-", "–") and not text.startswith(f"{rest} "):
        minus, rest = True, ""
    return rest, sign, "-" * minus


def _after(text: str, signs: dict[str, str], powers: dict[str, int]) -> tuple[str, str, str]:
    """Reads what follows a number: (the multiplier, the currency sign, the rest)."""
    sign, rest = _take(text, signs)
    if sign:
        return "", sign, rest
    multiplier, rest = _take(text, powers)
    if multiplier:
        sign, after_sign = _take(re.sub("^(?:de |di |d')", "", rest), signs)
        rest = after_sign if sign else rest
    return multiplier, sign, rest


@lru_cache(maxsize=2048)
def _affixes(
    around: tuple[str, ...], capitals: tuple[str, ...], language: str | None, is_price: bool
) -> Affixes | None:
    locale = locale_of(language) or "en"
    signs = signs_of(language) | {code.lower(): code for code in capitals if code in currency_codes()}
    powers = powers_of(locale)
    label, first_sign, minus = _before(around[0], signs)
    multiplier, last_sign, unit = _after(around[-1], signs, powers)
    found, minuses, multipliers = [first_sign, last_sign], [minus], [multiplier]
    if len(around) == 3:
        early_multiplier, early_sign, rest = _after(around[1], signs, powers)
        late_sign, rest = _take(rest, signs, from_end=True)
        if rest not in _until_words(language):
            return None
        found += [early_sign, late_sign]
        minuses, multipliers = [minus, ""], [early_multiplier, multiplier]
        label = _FROM.sub("", label, count=1) if _FROM.fullmatch(label) else label
    if is_price and last_sign:  # "$5 CAD"
        more, rest = _take(unit, signs)
        found, unit = [*found, more], rest
    codes = _currencies([sign for sign in found if sign], signs)
    if len(codes) > 1:
        return None
    currency = codes.pop() if codes else None
    if currency is None and not is_price and multiplier != "k" and multiplier.isascii() and len(multiplier) in (1, 2):
        # 5 m is metres; 5M may be anything.
        if multiplier.upper() in capitals:
            return None
        multipliers, unit = [""] * len(multipliers), around[-1].strip()
    if not _can_skip(label, unit, currency, is_price):
        return None
    is_tight = not label and (not unit or (not is_price and sign_key(unit).replace("^", "") in units_of(locale)))
    return Affixes(minuses, [powers.get(each, 0) for each in multipliers], currency, unit, is_tight)


def _currencies(found: list[str], signs: dict[str, str]) -> set[str]:
    """A code says more than a sign: "$5 CAD" is Canadian on any site."""
    codes = {signs[sign] for sign in found if sign == signs[sign].lower()}
    return codes if codes and "$" in found else {signs[sign] for sign in found} - ({""} if codes else set())


def _can_skip(label: str, unit: str, currency: str | None, is_price: bool) -> bool:
    """Whether the words beside a value leave it as it is."""
    if re.match(r"\^|mil+[ij]?[oa]|bil+[ij]?o|[-–]$", unit) or (label.endswith("(") and unit.startswith(")")):
        return False  # A power, a multiplier of another language, or a bookkeeper's minus.
    if currency is not None:
        return not label.endswith(("<", ">"))
    return not (label or unit) if is_price else bool(_ROUGHLY.fullmatch(label)) and not unit.startswith((":", "="))


@lru_cache(maxsize=8192)
def read_amount(text: str, language: str | None, is_price: bool) -> Amount | None:
    if len(text) > _LONGEST_AMOUNT:
        return None
    folded = fold(text)
    parts = NUMBER.split(_NO_CENTS.sub("", folded) if "-" in folded or "–" in folded else folded)
    if len(parts) == 5 and parts[2] == "€" and len(parts[3]) == 2 and parts[1].isdigit():  # 12€50
        parts = [parts[0], f"{parts[1]},{parts[3]}", f"€{parts[4]}"]
    if len(parts) not in (3, 5):
        return None
    numbers = parts[1::2]
    if len(numbers) == 2 and any(re.match("0[0-9]", number) for number in numbers):
        return None  # 2023-0213 is a code.
    affixes = _affixes(tuple(parts[::2]), tuple(re.findall("[A-Z]+", text)), language, is_price)
    by_mark = affixes and _by_mark(numbers, affixes.powers, affixes.signs)
    return Amount(by_mark, affixes.currency, affixes.unit, affixes.is_tight) if affixes and by_mark else None


def _currencies_of(region: str) -> list[str]:
    return [
        code for code, _, end, is_tender in cldr_table("territory_currencies").get(region, ()) if is_tender and not end
    ]


@cache
def currency_codes() -> frozenset[str]:
    """The ISO 4217 codes of money that is in use or was within the last years."""
    spells = (spell for region in cldr_table("territory_currencies").values() for spell in region)
    return frozenset(code for code, _, end, is_tender in spells if is_tender and (not end or end[0] > 2020))


def is_also_a_word(code: str) -> bool:
    return code in _CODES_THAT_ARE_WORDS


def decimals_of(code: str) -> int:
    return int(cldr_table("currency_fractions").get(code, (2,))[0])


@lru_cache(maxsize=512)
def home_currency(language: str | None) -> str:
    """The currency of the stated region, or of the language's main one; "" for a language of many countries."""
    locale = locale_of(language)
    if locale is None:
        return ""
    region = stated_region(language) or ("" if locale in ("en", "es", "pt", "ar") else likely_region(locale))
    return next(iter(_currencies_of(region)), "")


def _is_spoken_in_a_dollar_country(language: str) -> bool:
    return any(
        spoken.get(language, {}).get("official_status") and set(_currencies_of(region)) & set(_DOLLARS.split())
        for region, spoken in cldr_table("territory_languages").items()
    )


def _names(locale: str, code: str) -> set[str]:
    data = cldr(locale)
    return {data["currency_names"].get(code, ""), *data["currency_names_plural"].get(code, {}).values()} - {""}


def sign_key(sign: str) -> str:
    return fold(sign).replace(".", "").replace(" ", "")


@lru_cache(maxsize=128)
def signs_of(language: str | None) -> dict[str, str]:
    """For each sign or name (see `sign_key`), its currency code, or "" if the language does not settle that."""
    locale, home = locale_of(language) or "en", home_currency(language)
    signs: dict[str, str] = {}
    for source in dict.fromkeys(("root", "en", locale)):
        signs |= {
            sign: code
            for code, sign in cldr(source)["currency_symbols"].items()
            if code in currency_codes() and sign != code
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
    return {sign_key(sign): code for sign, code in signs.items() if sign_key(sign)}


@lru_cache(maxsize=128)
def powers_of(locale: str) -> dict[str, int]:
    """For each multiplier, its power of ten. The locale's own win: a German Billion is 10¹²."""
    powers = {word: power for power, row in _POWERS_EVERYWHERE.items() for word in row.split()}
    for source in dict.fromkeys(("en", locale)):
        for by_plural in cldr(source)["compact_decimal_formats"].values():
            for by_size in by_plural.values():
                for size, form in by_size.items():
                    word = sign_key(form.pattern.partition(";")[0].replace("0", "").replace("'", ""))
                    if word and form.pattern.startswith("0"):
                        powers[word] = len(size) - form.pattern.partition(";")[0].count("0")
    return powers


@lru_cache(maxsize=128)
def units_of(locale: str) -> frozenset[str]:
    units = {"%", "x", "sqft", "sqm"}
    for source in dict.fromkeys(("en", locale)):
        for by_width in cldr(source)["unit_patterns"].values():
            patterns = {pattern for by_plural in by_width.values() for pattern in by_plural.values()}
            units |= {pattern[3:] for pattern in patterns if isinstance(pattern, str) and pattern.startswith("{0}")}
    return frozenset(sign_key(unit).replace("^", "") for unit in units)
