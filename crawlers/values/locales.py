"""Language tags, and the habits of the locale that a tag names."""

import re
from functools import cache, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from crawlers.errors import FieldmarkError

_MAIN_VARIANTS = (
    "de_AT de_CH en_AU en_CA en_GB en_IE en_IN en_NZ en_SG en_US en_ZA es_AR es_CL es_CO es_ES es_MX es_US "
    "fr_BE fr_CA fr_CH it_CH nl_BE pt_BR pt_PT sr_Latn sv_FI zh_Hant zh_Hant_HK zh_Hant_TW"
)


@cache
def locale_names() -> frozenset[str]:
    from babel import localedata

    return frozenset(localedata.locale_identifiers())


def cldr(locale: str) -> Any:
    """A locale's CLDR data. `babel.Locale` has no property for some of it, such as "3 days ago"."""
    from babel import localedata

    return localedata.get_locale_data(locale)


def cldr_table(name: str) -> Any:
    from babel import core

    return core.get_global(name)  # type: ignore[arg-type]


def _subtags(tag: str) -> tuple[str, str, str]:
    """Language, script and region, each "" if the tag has none."""
    parts = re.match(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?(?![a-z0-9])", tag.strip().lower())
    if not parts:
        return "", "", ""
    language, script, region = parts.groups("")
    if language not in locale_names():
        language = cldr_table("language_aliases").get(language, language).partition("_")[0]
    return language, script.title(), "GB" if region == "uk" else region.upper()


@lru_cache(maxsize=512)
def locale_of(tag: str | None) -> str | None:
    """The closest locale to a tag as sources write it ("nl_NL", "en-us", "zh-TW"), or None for junk."""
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
    """Whether the locale's language is an official language of some country."""
    uses = (spoken.get(language_of(locale), {}) for spoken in cldr_table("territory_languages").values())
    return any(use.get("official_status") in ("official", "de_facto_official") for use in uses)


def is_language(code: str) -> bool:
    return locale_of(code) is not None


def languages() -> list[tuple[str, str]]:
    """(code, English name) for a settings menu, sorted by name."""
    english = cldr("en")
    choices = []
    for locale in {name for name in locale_names() if "_" not in name}.union(_MAIN_VARIANTS.split()):
        language, script, region = _subtags(locale)
        if name := english["languages"].get(language):
            detail = english["territories"].get(region) or english["scripts"].get(script)
            choices.append((locale.replace("_", "-"), f"{name} ({detail})" if detail else name))
    return sorted(choices, key=lambda choice: choice[1].casefold())


def _order_of(pattern: Any) -> str:
    return "".join(re.findall(r"%\(([dmy])", pattern.format.lower()))


@lru_cache(maxsize=512)
def usual_order(locale: str, separator: str) -> str | None:
    """The order in which a locale writes a date in digits with this separator, if it has just one."""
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
    return order if order in ("dmy", "mdy", "ymd") else None


@cache
def counts_24_hours(locale: str) -> bool:
    """Whether a plain 7:30 is the morning. In English it may be the evening, whatever a region's official form."""
    return language_of(locale) != "en" and "H" in cldr(locale)["time_formats"]["short"].pattern


@cache
def usual_decimal_mark(locale: str) -> str:
    return str(cldr(locale)["number_symbols"]["latn"]["decimal"])


def load_time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ValueError, LookupError, OSError, TypeError, RecursionError):
        raise FieldmarkError(f"{name!r} is not a time zone. Use a name such as Europe/Amsterdam or UTC.") from None
