"""The words that multiply a number, such as k, Mio., lakh and 万: those that are understood, and those that may be one.

A language's own come from CLDR's compact numbers. Words are spelled as `sign_key` gives them.
"""

import re
from collections.abc import Container, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from crawlers.values.locales import LETTER, cldr, cldr_table, is_national, language_of, locale_names, sign_key

# These mean the same in any language.
_EVERYWHERE = {
    2: "hundred 百 백",
    3: """k 千 천 仟 thousands thous tsd tsnd tausend tuusig dausend duizend dzd tusen tusind tusund þúsund tuhat
        tys tyś tysiąc tysiące tysięcy tysiąca tisíc tisíce tisíca tisoč tisuća tisuće hiljada hiljade hilj tūkst
        tuhatta tūkstantis tūkstančiai tūkstančių tūkstoši tūkstošu ezer ribu nghìn ngàn hazar hazaar тыс тис""",
    4: "万 萬 만",
    5: "lakh lakhs lac lacs lkh laks laakh lpa",
    6: "m mn mln mlns mio juta triệu",
    7: "crore crores cr crs karod karor",
    8: "亿 億 억",
    9: "bn mld mrd mlrd mljrd billions",
    12: "trn trln trillions",
}
# In daily use beside CLDR's, by language.
_INDIAN = {"l": 5, "arab": 9}
_OWN = {
    "ar": {"الف": 3, "الاف": 3, "ملايين": 6, "مليارات": 9},
    "bn": _INDIAN | {"কো": 7},
    "da": {"mill": 6},
    "de": {"mill": 6, "mia": 9, "t": 3, "hundert": 2},
    "el": {"εκατ": 6},
    "en": {"mm": 6, "tn": 12, "bln": 9},
    "es": {"mill": 6, "mdp": 6},
    "fr": {"mds": 9, "mrds": 9},
    "he": {"אלפים": 3},
    "hi": _INDIAN,
    "hu": {"ezr": 3},
    "ne": {"करोड": 7},  # CLDR has two sizes for it.
    "nl": {"milj": 6},
    "ru": {"тыщ": 3, "т": 3, "к": 3},
    "sv": {"milj": 6, "mdr": 9, "t": 3},
    "ur": _INDIAN,
    "vi": {"tỉ": 9},
    "zh": {"w": 4},
}
# Millions and milliards are spelled much alike everywhere. Billions differ in size, so only a language's own count.
_MILLION = re.compile(r"mh?il[lhijy]*(?:[oõ]e?n|un|ao|oes|oon|oun|oan)[a-z]{0,3}|millio")
_MILLIARD = re.compile(r"mil[lijy]+ar(?:d[a-z]{0,3})?")
_LARGE = re.compile(
    r"(?:m|b|tr|z)h?il[lhijy]*[oau]+[nre][a-z]{0,4}|[a-z]+illions?|[bt]r?illio|bilhao|trilhao|bilio|milio|tirilyan|tirilionu|[mbt]r?ion|[pt]iliona"
)
_NOT_LARGE = re.compile(r"milan|milor|bilan|billar|miller|milho$")
# Multipliers of some language that are no common word in another.
_POSSIBLE = """mil mill mils milj mlr mdr mds mdp mde mdd bln bil bill bilj bio tril trilj tis tus tuh tsg dsd mila
    mille millier milliers miler milers mii mije libo ming milyan dozen dozens dutzend douzaine douzaines docena
    docenas dozzine dozijn hundreds hundert honderd kharab koti laksa grand tkm
    elfu laki mhile egberun tukstancio tukstotis tisica"""
# These are also units or words, so they count only after money.
_POSSIBLE_IN_MONEY = "mi mia md mr ma bi tri tr ty jt rb td th bin mie arab g l lk w ton lucas palos מלש אלש"
# Lakes, and the Scandinavian mile.
_PLAIN_WORDS = {"fr": ("lac", "lacs"), **dict.fromkeys(("sv", "no", "nb", "nn"), ("mil",))}
_ORDINARY = """a an and or per each ea pp pw pcm pm pa ph only ono obo net gross plus incl excl inc ex for in at on to
    off hourly daily weekly monthly yearly annually hr adv advance door doors entry adults adult child children
    students members concessions pro je inkl zzgl brutto netto vb par ttc ht por cada al mensual mensuales iva bruto
    brut neto nett voor vvk ak za day night week month year hour seat head pair set pack box item unit kid kids
    youth teen cash card flat total tax vat fee fees gate dos cover min max up now new used sale firm neg all tag nacht
    monat woche jahr kalt warm erm kind stk pers jour nuit mois cc hc hors tarif plein dia noche mes noite pppn"""
_HALF = re.compile(r"(?:and a half|y medi[oa]|e mei[oa]|et demie?|e mezz[oa]|ruoi|с половинои|半|반)(?![a-z])")
_SCRIPTS = (
    "Cyrl Grek Arab Hebr Deva Beng Thai Armn Geor Taml Telu Knda Mlym Gujr Guru Sinh Khmr Laoo Mymr Ethi Tibt Thaa"
)
_FIRST_WORD = re.compile(rf"{LETTER}+")

# As in k€, TEUR and MSEK.
_LETTERS_BEFORE_SIGNS = {"k": 3, "t": 3, "m": 6, "mm": 6}
_LONGEST_GLUED = 4
_MYRIAD = 4
_WHOLE_NUMBER = re.compile(r"[0-9]+|[0-9]{1,3}(?:[,. ][0-9]{3})+")


class Term(NamedTuple):
    """One part of a number that is written in parts."""

    number: str
    powers: list[int]


def powers_for(text: str, locales: tuple[str, ...]) -> Mapping[str, int]:
    """Map the multipliers with which this text may begin to their powers of ten. The first locale's own win."""
    powers = _powers_of(locales)
    first = _FIRST_WORD.match(text)
    if first is None or first[0] in powers:
        return powers
    word = first[0]
    if not word.isascii():
        return _powers_in_script(_script_of(word[0]), locales)
    if _MILLIARD.fullmatch(word):
        return {**powers, word: 9}
    if _MILLION.fullmatch(word):
        return {**powers, word: 6}
    return powers


def power_of(word: str, locales: tuple[str, ...]) -> int:
    """Give a multiplier's power of ten, or 0 for any other word."""
    return powers_for(word, locales).get(word, 0)


def split_from_sign(word: str, signs: Container[str], locales: tuple[str, ...]) -> tuple[int, str]:
    """Read a multiplier and a currency that are written as one word, such as "tkr" or "MEUR". Else give no sign."""
    if power_of(word, locales):
        return 0, ""
    for length in range(min(len(word) - 1, _LONGEST_GLUED), 0, -1):
        start = word[:length]
        sign = word[length:]
        power = _LETTERS_BEFORE_SIGNS.get(start) or _powers_of(locales).get(start)
        if power and sign in signs and not (len(sign) == 1 and "a" <= sign <= "z"):
            return power, sign
    return 0, ""


def is_disputed(word: str, locales: tuple[str, ...]) -> bool:
    """Tell whether the locales give it different sizes. An Indonesian M is a thousand English ones."""
    return len({power_of(word, (locale,)) for locale in locales} - {0}) > 1


def is_surely_one(word: str) -> bool:
    """Tell whether a word is a multiplier wherever it stands, even if its size is not known."""
    if _LARGE.fullmatch(word):
        return not _NOT_LARGE.match(word)
    return len(word) > 2 and word not in ("lac", "lacs") and power_of(word, ("en",)) > 0


def is_plain_word(word: str, locale: str) -> bool:
    """Tell whether a multiplier of other languages counts something else in this one."""
    return word in _PLAIN_WORDS.get(language_of(locale), ())


def is_shortened(word: str, locale: str) -> bool:
    """Tell whether it is the start of one of the locale's multipliers, as "Taus." is."""
    return len(word) > 2 and any(other.startswith(word) for other in _cldr_powers(locale))


def may_be_one(word: str, is_money: bool) -> bool:
    """Tell whether a word that follows a number, and that the language does not explain, is a multiplier elsewhere."""
    if word in _POSSIBLE.split() or (is_money and word in _POSSIBLE_IN_MONEY.split()):
        return True
    return not word.isascii() and word in _words_in_script(_script_of(word[0])) and (is_money or len(word) > 2)


def is_ordinary(word: str) -> bool:
    """Tell whether a word is one that often follows a price."""
    return word in _ORDINARY.split()


def adds_a_half(text: str) -> bool:
    return bool(_HALF.match(text))


def add_up(terms: list[Term]) -> int | None:
    """Add up the parts of a number such as 1億2千500万. None if they do not fall in size, or may be cut short."""
    if not all(_WHOLE_NUMBER.fullmatch(term.number) for term in terms) or _is_cut_short(terms):
        return None
    # Each amount so far, with the power of its multiplier.
    parts: list[tuple[int, int]] = []
    for term in terms:
        amount = int(re.sub(r"\D", "", term.number))
        for power in term.powers:
            while parts and parts[-1][1] < power:
                amount += parts.pop()[0]
            amount *= 10**power
        if parts and amount >= 10 ** parts[-1][1]:
            return None
        parts.append((amount, max(term.powers, default=0)))
    return sum(amount for amount, _ in parts)


def _is_cut_short(terms: list[Term]) -> bool:
    """People say 1万5 for 15,000, "2 tỷ 5" for 2.5 billion, and 3억 5000 for 3억 5000만."""
    before = max(terms[-2].powers)
    last = terms[-1]
    if not last.powers:
        return before > _MYRIAD or len(last.number) < min(before, 3)
    return before == 2 * _MYRIAD and max(last.powers) < _MYRIAD


@lru_cache(maxsize=256)
def _powers_of(locales: tuple[str, ...]) -> dict[str, int]:
    powers = {sign_key(word): power for power, row in _EVERYWHERE.items() for word in row.split()}
    for locale in ("en", *(other for other in locales[1:] if language_of(other) != "en"), locales[0]):
        own = _OWN.get(language_of(locale), {})
        if locale.endswith(("_IN", "_PK")):
            own = own | _INDIAN
        powers |= _cldr_powers(locale) | {sign_key(word): power for word, power in own.items()}
    return powers


@lru_cache(maxsize=256)
def _cldr_powers(locale: str) -> dict[str, int]:
    powers = {}
    for by_plural in cldr(locale)["compact_decimal_formats"].values():
        for by_size in by_plural.values():
            for size, form in by_size.items():
                pattern = form.pattern.partition(";")[0].lstrip("\u200f")
                word = sign_key(pattern.replace("0", "").replace("'", ""))
                if word and pattern.startswith("0"):
                    powers[word] = len(size) - pattern.count("0")
    return powers


@lru_cache(maxsize=1024)
def _script_of(letter: str) -> str:
    import regex  # It is slow to load.

    return next((script for script in _SCRIPTS.split() if regex.match(rf"\p{{Script={script}}}", letter)), "")


@cache
def _words_in_script(script: str) -> dict[str, set[int]]:
    """Give the powers that each word has in the national languages that are written in a script other than Latin."""
    words: dict[str, set[int]] = {}
    if not script:
        return words
    for language, likely in cldr_table("likely_subtags").items():
        if f"_{script}_" in likely and "_" not in language and language in locale_names() and is_national(language):
            own = {sign_key(word): power for word, power in _OWN.get(language, {}).items()}
            for word, power in (_cldr_powers(language) | own).items():
                if not word.isascii():
                    words.setdefault(word, set()).add(power)
    return words


@lru_cache(maxsize=256)
def _powers_in_script(script: str, locales: tuple[str, ...]) -> dict[str, int]:
    """Add to the locales' multipliers those of a script on which its languages agree, but for the very short."""
    agreed = {word: min(powers) for word, powers in _words_in_script(script).items() if len(powers) == 1}
    return {word: power for word, power in agreed.items() if len(word) > 2} | _powers_of(locales)
