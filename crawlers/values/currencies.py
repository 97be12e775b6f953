"""The signs, names and codes of money, and the currency that each means in a language."""

from functools import cache, lru_cache

from crawlers.values.locales import cldr, cldr_table, language_of, likely_region, locale_of, sign_key, stated_region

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


@lru_cache(maxsize=128)
def signs_of(language: str | None) -> dict[str, str]:
    """Map each sign or name (see `sign_key`) to its currency code, or "" if the language does not settle that."""
    locale = locale_of(language) or "en"
    home = home_currency(language)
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


def currencies_named(found: list[str], signs: dict[str, str]) -> set[str]:
    """Give the currencies that these signs name. A code says more than a sign: "$5 CAD" is Canadian on any site."""
    meant = {signs[sign] for sign in found}
    codes = {signs[sign] for sign in found if sign == signs[sign].lower()}
    if not codes:
        return meant
    if "$" in found:
        return codes
    return meant - {""}


def _currencies_of(region: str) -> list[str]:
    return [
        code for code, _, end, is_tender in cldr_table("territory_currencies").get(region, ()) if is_tender and not end
    ]


@cache
def currency_codes() -> frozenset[str]:
    """Give the ISO 4217 codes of money that is in use or was within the last years."""
    spells = (spell for region in cldr_table("territory_currencies").values() for spell in region)
    return frozenset(code for code, _, end, is_tender in spells if is_tender and (not end or end[0] > 2020))


def is_also_a_word(code: str) -> bool:
    return code in _CODES_THAT_ARE_WORDS


def decimals_of(code: str) -> int:
    return int(cldr_table("currency_fractions").get(code, (2,))[0])


@lru_cache(maxsize=512)
def home_currency(language: str | None) -> str:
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


def locale_of_currency(code: str) -> str | None:
    """Give the main locale of the country whose money it is. The euro has none."""
    region = code[:2]
    if code not in _currencies_of(region) or region == "EU":
        return None
    return locale_of(cldr_table("likely_subtags").get(f"und_{region}", f"en_{region}"))
