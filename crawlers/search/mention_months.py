"""Which month a word of running text names."""

from collections.abc import Iterable
from functools import cache, lru_cache

from crawlers.values import grammar, spellings
from crawlers.values.locales import cldr, fold, language_of
from crawlers.values.vocabulary import cldr_names

_WIDESPREAD = "ar bg ca cs da de el es et fi fr he hi hr hu id it lt lv nl no pl pt ro ru sk sl sv tr uk"
# "In December" takes a case there that CLDR does not list.
_INFLECTING = frozenset(("be", "cs", "et", "fi", "hr", "hu", "lt", "lv", "pl", "ru", "sk", "sl", "sr", "uk"))
_LONGEST_ENDING = 3


@lru_cache(maxsize=4096)
def month_in(word: str, locale: str | None) -> int | None:
    """By the language's own names and the English ones."""
    key = fold(word)
    return (locale and _names(locale).get(key)) or _names("en").get(key)


@lru_cache(maxsize=4096)
def month_anywhere(word: str) -> int | None:
    """For a text whose language is not known, or wrongly declared."""
    return _widespread_names().get(fold(word))


@lru_cache(maxsize=4096)
def inflected_month(word: str, locale: str | None) -> int | None:
    if not locale or language_of(locale) not in _INFLECTING:
        return None
    key, stems = fold(word), _stems(locale)
    cuts = range(1, _LONGEST_ENDING + 1) if len(key) > 7 else (1,)
    return next((stems[key[:-cut]] for cut in cuts if key[:-cut] in stems), None)


@cache
def _names(locale: str) -> dict[str, int]:
    others = [(name, *meaning) for name, meaning in spellings.OTHER_NAMES.get(language_of(locale), {}).items()]
    names = [(name, month) for name, kind, month in (*cldr_names(cldr(locale)), *others) if kind == grammar.MONTH]
    names += [(name.replace("ä", "ae"), month) for name, month in names] + [("sept", 9)]
    # Catalan lists "de desembre" and "d’abril".
    return _undisputed((fold(name).rstrip(".").removeprefix("de ").removeprefix("d'"), month) for name, month in names)


@cache
def _stems(locale: str) -> dict[str, int]:
    wide = [pair for context in cldr(locale)["months"].values() for pair in context["wide"].items()]
    return _undisputed((stem, month) for month, name in wide for stem in (fold(name), fold(name)[:-1]))


@cache
def _widespread_names() -> dict[str, int]:
    return _undisputed(pair for locale in _WIDESPREAD.split() for pair in _names(locale).items())


def _undisputed(names: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Listopad is November in Czech and October in Croatian."""
    months: dict[str, int] = {}
    disputed = {name for name, month in names if months.setdefault(name, month) != month}
    return {name: month for name, month in months.items() if name not in disputed}
