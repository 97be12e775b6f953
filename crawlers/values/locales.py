"""Language tags, the habits of the locale that a tag names, and the folding of any script to a plain spelling."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from crawlers.errors import FieldmarkError

# Of day, month and year, in a date in digits.
ORDERS = ("dmy", "mdy", "ymd")

_MAIN_VARIANTS = (
    "de_AT de_CH en_AU en_CA en_GB en_IE en_IN en_NZ en_SG en_US en_ZA es_AR es_CL es_CO es_ES es_MX es_US "
    "fr_BE fr_CA fr_CH it_CH nl_BE pt_BR pt_PT sr_Latn sv_FI zh_Hant zh_Hant_HK zh_Hant_TW"
)

# Scripts without spaces between words: Thai, Lao, Myanmar, Khmer, kana, Han, Yi and Hangul.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\ua4cf\uac00-\ud7af"
# Not \w, which leaves out the vowel signs of Indian scripts. Punctuation has been folded to ASCII or "–".
LETTER = "[^\x00-\x60\x7b-\x7f–]"

_SPELLED_OUT = {
    **dict.fromkeys("’‘ʼʻ`´׳٬", "'"),
    **dict.fromkeys("‐‑−", "-"),
    **dict.fromkeys("〜～∼→", "~"),
    **dict.fromkeys("་\u200b", " "),
    **dict.fromkeys("、،፣⹁", ","),
    **dict(zip("łøđðıħæœ٫∶⁄॰٪", ["l", "o", "d", "d", "i", "h", "ae", "oe", ".", ":", "/", ".", "%"], strict=True)),
    **dict.fromkeys("°º", "o"),
}
# Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, the nukta, and emoji style selectors.
_OPTIONAL_MARK = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0640\u093c\ufe00-\ufe0f]")
_TOKEN = re.compile(
    rf"([0-9]+|[{UNSPACED}]|(?:(?![{UNSPACED}]){LETTER})+| ?[-–] ?|[.:] |\.,|'(?=[0-9])|[^ '])(?:(?<={LETTER})\.)?"
)


@cache
def locale_names() -> frozenset[str]:
    from babel import localedata

    return frozenset(localedata.locale_identifiers())


def cldr(locale: str) -> Any:
    """Give a locale's CLDR data. `babel.Locale` has no property for some of it, such as "3 days ago"."""
    from babel import localedata

    return localedata.get_locale_data(locale)


def cldr_table(name: str) -> Any:
    from babel import core

    return core.get_global(name)  # type: ignore[arg-type]


def _subtags(tag: str) -> tuple[str, str, str]:
    """Split a tag into language, script and region, each "" if the tag has none."""
    parts = re.match(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?(?![a-z0-9])", tag.strip().lower())
    if not parts:
        return "", "", ""
    language, script, region = parts.groups("")
    if language not in locale_names():
        language = cldr_table("language_aliases").get(language, language).partition("_")[0]
    if region == "uk":
        region = "gb"
    return language, script.title(), region.upper()


@lru_cache(maxsize=512)
def locale_of(tag: str | None) -> str | None:
    """Give the closest locale to a tag as sources write it ("nl_NL", "en-us", "zh-TW"), or None for junk."""
    language, script, region = _subtags(tag or "")
    if language not in locale_names():
        return None
    if not script:
        script = _subtags(cldr_table("likely_subtags").get(f"{language}_{region}", ""))[1]
    likely_script = _subtags(cldr_table("likely_subtags").get(language, ""))[1]
    choices = [(script, region), (region,), (script or likely_script, region), (script,)]
    names = ("_".join((language, *choice)) for choice in choices)
    return next((name for name in names if name in locale_names()), language)


def language_of(locale: str) -> str:
    return locale.partition("_")[0]


def stated_region(tag: str | None) -> str:
    return _subtags(tag or "")[2]


def likely_region(locale: str) -> str:
    likely = cldr_table("likely_subtags")
    return stated_region(locale) or stated_region(likely.get(locale) or likely.get(language_of(locale)))


@cache
def is_national(locale: str) -> bool:
    """Tell whether the locale's language is an official language of some country."""
    uses = (spoken.get(language_of(locale), {}) for spoken in cldr_table("territory_languages").values())
    return any(use.get("official_status") in ("official", "de_facto_official") for use in uses)


def is_language(code: str) -> bool:
    return locale_of(code) is not None


def languages() -> list[tuple[str, str]]:
    """List (code, English name) for a settings menu, sorted by name."""
    english = cldr("en")
    choices = []
    for locale in {name for name in locale_names() if "_" not in name}.union(_MAIN_VARIANTS.split()):
        language, script, region = _subtags(locale)
        name = english["languages"].get(language)
        if not name:
            continue
        detail = english["territories"].get(region) or english["scripts"].get(script)
        if detail:
            name += f" ({detail})"
        choices.append((locale.replace("_", "-"), name))
    return sorted(choices, key=lambda choice: choice[1].casefold())


def _order_of(pattern: Any) -> str:
    return "".join(re.findall(r"%\(([dmy])", pattern.format.lower()))


@lru_cache(maxsize=512)
def usual_order(locale: str, separator: str) -> str | None:
    """Give the order in which a locale writes a date in digits with this separator, if it has just one."""
    short = cldr(locale)["date_formats"]["short"]
    order = _order_of(short)
    # Bare English spans both orders, and so do the English regions whose official order is year-first.
    if locale == "en" or (language_of(locale) == "en" and order == "ymd") or locale == "en_CA":
        return None
    if (
        order == "ymd"
        and separator not in short.pattern
        and _order_of(cldr(locale)["datetime_skeletons"]["Md"]) == "dm"
    ):
        return "dmy"  # Swedish has 2027-01-16, but 16/1.
    if order not in ORDERS:
        return None
    return order


@cache
def names_month_last(locale: str) -> bool:
    """Tell whether a day goes before the name of its month. Any English has "Oct 26" too."""
    return language_of(locale) != "en" and _order_of(cldr(locale)["datetime_skeletons"]["MMMd"]) == "dm"


@cache
def counts_24_hours(locale: str) -> bool:
    """Tell whether a plain 7:30 is the morning. In English it may be the evening, whatever a region's official form."""
    return language_of(locale) != "en" and "H" in cldr(locale)["time_formats"]["short"].pattern


@cache
def usual_decimal_mark(locale: str) -> str:
    return str(cldr(locale)["number_symbols"]["latn"]["decimal"])


def load_time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ValueError, LookupError, OSError, TypeError, RecursionError):
        raise FieldmarkError(f"{name!r} is not a time zone. Use a name such as Europe/Amsterdam or UTC.") from None


def _fold_character(character: str) -> str:
    if character in _SPELLED_OUT:
        return _SPELLED_OUT[character]
    category = unicodedata.category(character)
    if character.isspace():
        return " "
    if category[0] == "C" or _OPTIONAL_MARK.match(character):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category == "No":
        # Kept apart from the digits before it, so that 12⁵⁰ does not become 1250.
        return f"^{unicodedata.digit(character, '')}"
    if character.isascii() or "\uac00" <= character <= "\ud7af":
        return character.lower()
    plain = unicodedata.normalize("NFKD", character).casefold()
    if plain != character:
        return "".join(_fold_character(part) for part in plain)
    if category == "Pd":
        return "–"
    if category[0] in "PS" and category != "Sc":
        return "*"
    return character


class _FoldingTable(dict[int, str]):
    """A table for `str.translate` that fills as characters are met."""

    def __missing__(self, code: int) -> str:
        self[code] = _fold_character(chr(code))
        return self[code]


_TABLE = _FoldingTable()


def fold(text: str) -> str:
    """Fold away the differences that never change a value: case, accents, and kinds of digit, space and dash."""
    if text.isascii():
        return " ".join(text.lower().split())
    return " ".join(text.translate(_TABLE).split())


def sign_key(sign: str) -> str:
    """Give a currency sign, a multiplier or a unit as it is looked up: folded, without dots and spaces."""
    return fold(sign).replace(".", "").replace(" ", "")


def fold_in_place(text: str) -> tuple[str, list[int]]:
    """Fold a text, and give the place in `text` that each character came from. A line break stays one."""
    characters: list[str] = []
    places: list[int] = []
    for place, original in enumerate(text):
        folded = "\n" if original == "\n" else _TABLE[ord(original)]
        for character in folded:
            if character != " " or characters[-1:] != [" "]:
                characters.append(character)
                places.append(place)
    return "".join(characters), places


def split(folded: str) -> list[str]:
    """Split into numbers, words without their dot, and punctuation. In unspaced scripts each letter is a word.

    A dash, dot or colon keeps the spaces that tell "1-2" from "1 - 2" and "1.10" from "1. 10".
    """
    return _TOKEN.findall(folded + " ")


def split_in_place(folded: str) -> list[re.Match[str]]:
    """Split as `split` does, into matches. Group 1 of each match is the token."""
    return list(_TOKEN.finditer(folded + " "))
