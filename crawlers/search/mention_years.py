"""Whether four digits are a year, by the words around them. In doubt they are not."""

import re

# Words that put a time, and hardly anything else, before a bare number.
_SURE = {
    "en": "in since during circa year early late mid spring summer autumn winter",
    "de": "jahr jahre jahres seit anno anfang ende mitte frühjahr frühling sommer herbst winter",
    "nl": "in sinds jaar anno begin eind medio voorjaar zomer najaar",
    "fr": "en depuis année l'année l'an début fin printemps l'été l'automne l'hiver",
    "es": "en desde año",
    "ca": "en l'any",
    "pt": "em desde ano",
    "it": "nel dal l'anno nell'anno",
    "ro": "în anul",
    "sv": "år sedan under våren sommaren hösten vintern",
    "da": "i år siden",
    "no": "i år siden",
    "nb": "i år siden",
    "fi": "vuonna vuoden vuodesta vuoteen",
    "cs": "roce roku",
    "sk": "roku",
    "pl": "roku",
    "sl": "leta letu",
    "id": "tahun",
    "vi": "năm",
    "el": "το έτος",
    "ar": "عام سنة",
    "he": "בשנת שנת",
}
# Words that stand as readily before an amount.
_LIKELY = {
    "en": "by from of for until till before after between through the its his her their",
    "de": "ab bis von vor nach zwischen erst bereits schon",
    "nl": "van vanaf tot voor na uit tussen",
    "fr": "de dès avant après entre jusqu'en",
    "es": "de del hasta entre",
    "pt": "de até entre",
    "it": "del al",
}
_SURE_WORDS = {language: frozenset(row.split()) for language, row in _SURE.items()}
_LIKELY_WORDS = {language: frozenset(row.split()) for language, row in _LIKELY.items()}
_SURE_ANYWHERE = frozenset().union(*_SURE_WORDS.values()) - {"i", "under", "fin", "begin", "το"}

# No count is followed by one of these.
_SMALL = """a after also and are as at before because but by for from had has have he his i in is it its on or she so
    that the their there they this to until was we were when where which while who will with would
    als am auf bis das der die ein eine er gab hat im ist mit sie sind und von war wird wurde wurden
    een en het hij is kwam met naar op tot van was werd werden zijn
    à au avec dans elle est et il la le les lors par pour sur un une
    al com con e el em foi fu fue los o os para por se y"""
_SMALL_WORDS = frozenset(_SMALL.split())
_UNIT = re.compile(
    r""" [ \xa0]?[%€$£¥°×+] | [ \xa0-] (?:
        k?m|[cm]m|k?g|mg|ml|cc|ft|[kmg]b|[kmg]?hz|[km]?wh?|rpm|dpi|px|x|mph|sq|h|hrs|gmt|utc|bst|[ce][ce]?s?t|uhr|uur
      | bce?|b\.c|v\.\ ?chr|av|a\.\ ?c|a\.?m\.|p\.?m|usd|eur|gbp|chf|kr|euros?|dollars?|pounds?|yen|per\ ?cent
      | [mb]illions?|miles?|met(?:er|re)s?|feet|tons?|tonnes|acres|hours?|minutes?|seconds?|days?|years?|times
      | people|men|women|children|words|pages|pieces|points|votes|cases|steps|units|copies|pixels|homes|places
      | different|other|more|jahren?|menschen|personen|fällen|mensen|jaar|gevallen|ans|personnes|cas|años|anos|anni
      | personas|pessoas|casos|casi ) \b""",
    re.IGNORECASE | re.VERBOSE,
)
_YEAR_WORD = re.compile(
    r"\.? ?(?:год[ауе]?\b|року\b|році\b|рік\b|roku\b|r\.|godin[ea]\b|yılı|aasta|gad[aā]\b|metais\b)|-b[ae]n\b"
)
_NEXT_WORD = re.compile(r"[ \xa0]+(\w+)")
_COPYRIGHT = re.compile(r"©|copyright|\(c\) ?\d|rights reserved", re.IGNORECASE)
_LINE_REACH = 60


def is_amount(text: str, end: int) -> bool:
    """Whether the number that ends here counts or measures something."""
    return _UNIT.match(text, end) is not None


def is_in_copyright_line(text: str, start: int, end: int) -> bool:
    before = text[max(start - _LINE_REACH, 0) : start].rpartition("\n")[2]
    return _COPYRIGHT.search(before + text[start : end + _LINE_REACH // 2].partition("\n")[0]) is not None


def is_year(text: str, start: int, end: int, cue: str, language: str | None) -> bool:
    """`cue` is the word before the number, in lower case. `end` is that of the last year, if it opens a range."""
    if _YEAR_WORD.match(text, end):
        return True
    is_sure = cue in _SURE_WORDS.get(language or "", _SURE_ANYWHERE) or cue in ("in", "since")
    if not (is_sure or cue in _LIKELY_WORDS.get(language or "en", ())) or is_amount(text, end):
        return False
    year = int(text[start : start + 4])
    following = found[1] if (found := _NEXT_WORD.match(text, end)) else ""
    stands_alone = not following or following.lower() in _SMALL_WORDS
    is_round = year % 100 == 0
    if is_sure:
        is_usual = 1800 <= year < 2100 and not is_round
        return stands_alone or is_usual or (year == 2000 and not following.endswith(("s", "en")))
    if not 1900 <= year <= 2050 or (is_round and end - start == 4):
        return False
    # "The 2004 election", but not "a total of 2004 ballots".
    return stands_alone or (language in ("en", None) and (following.istitle() or not following.endswith("s")))
