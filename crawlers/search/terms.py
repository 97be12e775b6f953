"""Turns text into the terms that the database indexes. Terms are stored, so they must not change.

Stemming is done here, because SQLite stems only English. A term is the code of the document's language followed by a
word's stem, so a query is stemmed once for each language, and one language's stem never finds another's word.
"""

import threading
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

USUAL_LANGUAGE = "en"
MAX_WORD_LENGTH = 40
# PostgreSQL refuses a document whose distinct terms, with their positions, take a megabyte.
MAX_VOCABULARY_BYTES = 800_000
BYTES_A_TERM = 6

# Letters that people type without their stroke, and that Unicode does not take apart.
_PLAINER = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ё": "е"})
# Accents go before stemming, so that it does not matter whether they are typed. The stemmers know these endings only
# by them, so they are put back, or replaced by what follows ">".
_ENDINGS = {
    "cs": "ách ám ové ých ým ými ého ému ích ím ími",
    "fr": "ée ées èrent",
    "pl": "ów",
    "pt": "ão ção ções>ção ões>ão",
    "ro": "ație ații>ație ația>ație ației>ație ațiile>ație ațiilor>ație",
}
SHORTEST_STEM = 3
_WORDS_TO_GUESS_BY = 400
_LEAST_VOTES = 2

# The scripts in which spaces do not mark off words, for the `regex` package.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"

# The names of the Snowball stemmers.
STEMMERS = {
    "ar": "arabic",
    "ca": "catalan",
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "es": "spanish",
    "et": "estonian",
    "fa": "persian",
    "fi": "finnish",
    "fr": "french",
    "hi": "hindi",
    "hu": "hungarian",
    "id": "indonesian",
    "it": "italian",
    "lt": "lithuanian",
    "nl": "dutch",
    "no": "norwegian",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sr": "serbian",
    "sv": "swedish",
    "tr": "turkish",
    "uk": "ukrainian",
}
_CODES = {name: code for code, name in STEMMERS.items()}

_COMMONEST = {
    "arabic": "في من على إلى أن عن التي الذي مع هذا هذه بعد",
    "catalan": "el la els les de del i que amb per una és als dels aquest però més ha",
    "czech": "a se na je že ve do pro ale jako podle který které byl jsou také už při",
    "danish": "og i at det er en til på af for med den ikke har som der fra blev efter sig",
    "dutch": "de het een van en in is dat op te voor met zijn niet aan ook er bij naar wordt werd uit om",
    "english": "the of and to in a is that for it on was with as at by has have from are be he she they said an "
    "this but not will his her its their we you had were been would who which or",
    "estonian": "ja on ei et kui ka oli mis aga oma ning või kes seda siis",
    "finnish": "ja on ei että oli se hän mutta myös ovat kun mukaan sekä joka kuin",
    "french": "le la les de des du un une et est en que qui dans pour pas sur au aux avec ce il elle sont par l d à",
    "german": "der die das und in den von zu mit ist im dem nicht ein eine auf für sich des auch am bei nach wird",
    "greek": "και το να του η της την ο με για από στο στην των τα οι",
    "hindi": "के में की है और से को का पर ने हैं लिए",
    "hungarian": "a az és hogy nem is egy meg volt már csak szerint még vagy ezt",
    "indonesian": "yang dan di dengan untuk dari ini itu pada tidak dalam akan ke juga",
    "italian": "il la di che e è un una per in con del della non le gli dei nel alla sono ha anche",
    "lithuanian": "ir kad yra į su iš buvo tai bet kaip apie nuo dėl",
    "norwegian": "og i å det er en til på av for med den ikke har som at fra ble etter seg",
    "persian": "و در به از که این را با است برای آن شد",
    "polish": "i w na z się nie do że jest to o jak przez od po dla oraz",
    "portuguese": "o a os as de do da dos das e que em um uma para com não no na por ao é foi",
    "romanian": "și de la în a cu pe din că un o este nu pentru au fost care",
    "russian": "и в не на что с по как это из за от для он был также к",
    "serbian": "i je u da se na za su od sa koji nije će kao је да се су од са који",
    "spanish": "el la los las de del y que en un una por con para es se no al su lo como más ha",
    "swedish": "och i att det är en till på av för med den inte har som ett från om",
    "turkish": "ve bir bu da de için ile olarak çok daha olan sonra gibi ise",
    "ukrainian": "і в у не на що з та до як це від для він був також",
}
COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMONEST.items()}
_LANGUAGES_OF = {
    word: [language for language, words in COMMON_WORDS.items() if word in words]
    for word in frozenset[str]().union(*COMMON_WORDS.values())
}
_OF_THREAD = threading.local()


@cache
def word_pattern() -> Any:
    """Return the pattern of a word.

    Where a script has no spaces, each character is a word, and so a word of it is found as a phrase.
    """
    import regex

    letter = r"[\p{L}\p{M}\p{N}]"
    spaced = f"[{letter}--{UNSPACED}]"
    # Soft hyphens and joiners stand inside words.
    return regex.compile(rf"(?V1){spaced}+(?:[\xad\u200c\u200d\u2060]+{spaced}+)*|{letter}")


def composed(text: str) -> str:
    """Join letters and their accents, so that both ways of writing them give the same words."""
    return unicodedata.normalize("NFC", text)


def words_of(text: str) -> list[str]:
    return list(word_pattern().findall(text))


def language_for(words: Sequence[str], declared: str | None) -> str:
    """Choose the code of the language in which a text is stemmed.

    The words count for more than the declaration, which many sites leave at their template's.
    """
    guessed = guess_language(word.lower() for word in words[:_WORDS_TO_GUESS_BY])
    if guessed:
        return _CODES[guessed]
    code = (declared or "").lower().replace("_", "-").partition("-")[0]
    if code in ("nb", "nn"):
        return "no"
    if code in STEMMERS:
        return code
    return USUAL_LANGUAGE


@lru_cache(maxsize=100_000)
def term_of(word: str, language: str) -> str:
    plain = _plain(word)[:MAX_WORD_LENGTH]
    spelled = _with_vowel_harmony(plain) if language == "tr" else _with_ending(plain, language)
    return language + _plain(stem(spelled, STEMMERS[language]))


def _with_vowel_harmony(plain: str) -> str:
    """Give a word's vowels their dots back, since the Turkish stemmer takes off only endings whose vowels agree."""
    has_front_vowels = plain.rfind("e") > plain.rfind("a")
    if has_front_vowels:
        return plain.replace("o", "ö").replace("u", "ü")
    return plain.replace("i", "ı")


def _with_ending(plain: str, language: str) -> str:
    for ending, spelled in _endings(language):
        if plain.endswith(ending) and len(plain) >= len(ending) + SHORTEST_STEM:
            return plain.removesuffix(ending) + spelled
    return plain


@cache
def _endings(language: str) -> list[tuple[str, str]]:
    """List each ending without accents and as the stemmer knows it, the longest first."""
    endings = []
    for entry in _ENDINGS.get(language, "").split():
        written, _, replacement = entry.partition(">")
        endings.append((_plain(written), replacement or written))
    return sorted(endings, key=lambda ending: -len(ending[0]))


def _plain(word: str) -> str:
    """Put a word into small letters, without accents."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKC", word).casefold()
    # Cyrillic begins here. From there on, marks make other letters.
    letters = "".join(unicodedata.normalize("NFD", each)[0] if each < "\u0400" else each for each in letters)
    return "".join(filter(_is_spelled, letters.translate(_PLAINER)))


def _is_spelled(character: str) -> bool:
    is_accent = "\u0300" <= character <= "\u036f" or "\u0591" <= character <= "\u05c7"
    is_arabic_vowel = "\u064b" <= character <= "\u0652"
    return unicodedata.category(character)[0] in "LMN" and not (is_accent or is_arabic_vowel)


def terms_of(words: Iterable[str], language: str) -> str:
    """Join the terms of some words, with a space on both sides of each, so that a phrase is a substring."""
    terms = [term_of(word, language) for word in words]
    if len(terms) * (4 * MAX_WORD_LENGTH + BYTES_A_TERM) > MAX_VOCABULARY_BYTES:
        terms = terms[: _fitting(terms)]
    return f" {' '.join(terms)} "


def _fitting(terms: list[str]) -> int:
    """Count the terms at the start whose vocabulary fits the database's limit."""
    room = MAX_VOCABULARY_BYTES
    for term in dict.fromkeys(terms):
        room -= len(term.encode()) + BYTES_A_TERM
        if room < 0:
            return terms.index(term)
    return len(terms)


def guess_language(words: Iterable[str]) -> str | None:
    """Name a language by its commonest words, or return None where they do not tell, as in many a headline."""
    votes: Counter[str] = Counter()
    for word in _LANGUAGES_OF.keys() & words:
        votes.update(_LANGUAGES_OF[word])
    most = max(votes.values(), default=0)
    leaders = [language for language, count in votes.items() if count == most]
    if most < _LEAST_VOTES or len(leaders) > 1:
        return None
    return leaders[0]


def stem(word: str, language: str) -> str:
    # A stemmer has state, so each thread has its own.
    stemmers = vars(_OF_THREAD)
    if language not in stemmers:
        stemmers[language] = _new_stemmer(language)
    return str(stemmers[language].stemWord(word))


def _new_stemmer(language: str) -> Any:
    if language == "ukrainian":
        # PyStemmer, which is Snowball compiled, does not have it yet.
        from snowballstemmer.ukrainian_stemmer import UkrainianStemmer

        return UkrainianStemmer()
    from Stemmer import Stemmer

    # Without its cache, since the callers have theirs.
    return Stemmer(language, 0)
