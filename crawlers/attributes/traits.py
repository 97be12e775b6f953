"""What is compared of two attribute values: their words, icons, labels, places and the shapes of their addresses.

A value's traits are a set of texts such as `words:agenda` and `column:3`, each under one aspect.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from urllib.parse import unquote

from crawlers.formats.attributes import AttributeValue
from crawlers.formats.html.parsing import BLOCKS
from crawlers.lazy_patterns import lazy_pattern

Traits = frozenset[str]

# How much each aspect says about which of two values a third is like. A position moves when a neighbour is missing.
WEIGHTS = {
    "purpose": 6.0,
    "words": 3.0,
    "hints": 3.0,
    "label": 2.0,
    "column": 4.0,
    "class": 2.0,
    "way": 2.0,
    "address": 1.5,
    "marker": 1.0,
    "position": 0.25,
}
# The aspects by which a link says what it is.
NAMING = ("words", "hints", "label")
# A text of more words than this is about its record, and does not name a kind of link.
MOST_NAMING_WORDS = 3
# One of that many words may still mention the link's purpose, as in "Minutes of the meeting of 4 May".
MOST_PURPOSE_WORDS = 10

# Links that often stand in each other's place, by their usual names without accents.
_PURPOSES = {
    "agenda": (
        r"agend[ae]s?|tagesordnung|einladung|traktanden|ordre du jour|orden del dia|ordine del giorno|ordem do dia"
        r"|convocat\w+|convocazione|pautas?|dagsorden|dagordning|kallelse|innkalling|esityslista|porzadek obrad"
        r"|pozvanka|napirend|повестка|議事日程|次第|议程|議程"
    ),
    "minutes": (
        r"minutes|\w*proto[ck]ol\w*|niederschrift|notulen|verslag|besluitenlijst|proces verbal|pv|comptes? rendus?"
        r"|actas?|atas?|verbal[ei]|referat|poytakirja|zapis|jegyzokonyv|протокол|議事録|会議録|会议记录|會議紀錄"
    ),
    "packet": r"packets?|pack",
    "video": r"videos?|webcast|livestream|watch|recording|aufzeichnung|видео|動画|视频",
    "audio": r"audio|listen|podcast",
    "transcript": r"transcripts?",
    "tickets": r"tickets?|karten|kaarten|billets?|billetterie|billetter|biljetter|entradas|biglietti|bilety|ingressos",
}
# Chinese and Japanese have no spaces between words.
_WORD_EDGE = r"(?:\b|(?<=[\u3040-\u9fff])|(?=[\u3040-\u9fff]))"
_PURPOSE = lazy_pattern("|".join(f"{_WORD_EDGE}(?P<{name}>{words}){_WORD_EDGE}" for name, words in _PURPOSES.items()))
_ABOUT_THE_FILE = re.compile(r"pdf|docx?|word|xlsx?|excel|html?|rtf|odt|zip|mp|[kmg]i?[bot]|[кмг]б|bytes?")
_LETTERS = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_RANDOM_RUN = re.compile(r"(?=[a-z]*\d+[a-z]+\d)[a-z0-9]{4,}", re.IGNORECASE)
_ADDRESS = re.compile(r"([^:]*):(?://([^/?#]*))?([^?#]*)\??([^#]*)")
_EXTENSION = re.compile(r"\.([a-z][a-z0-9]{1,4})$", re.IGNORECASE)
_LONGEST_CODE = 12


@lru_cache(maxsize=4096)
def traits_of(value: AttributeValue) -> Traits:
    traits = [
        *_under("purpose", purposes_of(value)),
        *_under("words", words_in(value.words)),
        *_under("hints", words_in(value.hints)),
        *_under("label", words_in(value.label)),
        *_way_traits(value.way),
        *_under("address", _address_traits(value.address)),
        *_under("marker", words_in(_RANDOM_RUN.sub(" ", value.markers))),
        f"position:{value.before} before",
    ]
    if value.cell:
        traits.append(f"marker:cell {value.cell}")
    # A first value stays first when a later one is missing, as a start does without its end. Links come and go freely.
    if value.address and _tag(value.way[-1]) != "img":
        traits.append(f"position:{value.after} after")
    if value.column is not None:
        traits.append(f"column:{value.column}")
    return frozenset(traits)


def aspect_of(trait: str) -> str:
    return trait.partition(":")[0]


def of_aspects(traits: Iterable[str], aspects: Collection[str]) -> Traits:
    return frozenset(trait for trait in traits if aspect_of(trait) in aspects)


def bare(traits: Iterable[str]) -> set[str]:
    """Give traits without their aspects."""
    return {trait.partition(":")[2] for trait in traits}


@lru_cache(maxsize=4096)
def purposes_of(value: AttributeValue) -> frozenset[str]:
    """Tell what a link is for, going by the first of its descriptions that says so."""
    if not value.address:
        return frozenset()
    _, _, path, query = _split_address(value.address)
    texts = [value.words, value.hints, value.label, value.way[-1], query, *reversed(path.split("/"))]
    return next(filter(None, map(purposes_in, texts)), frozenset())


@lru_cache(maxsize=4096)
def purposes_in(text: str) -> frozenset[str]:
    words = words_in(text)
    if len(words) > MOST_PURPOSE_WORDS:
        return frozenset()
    return frozenset(str(found.lastgroup) for found in _PURPOSE().finditer(" ".join(words)))


@lru_cache(maxsize=4096)
def wording_of(value: AttributeValue) -> frozenset[str]:
    """Give the words of a link, or the description of its icon, but not those for a file's format and size."""
    words = words_in(value.words) or words_in(value.hints)
    return frozenset(word for word in words if not _ABOUT_THE_FILE.fullmatch(word))


# The words, hints and labels of links come back in row after row.
@lru_cache(maxsize=4096)
def words_in(text: str) -> tuple[str, ...]:
    """List a text's words in lower case, without accents and numbers."""
    text = _CAMEL_HUMP.sub(" ", text).casefold()
    if not text.isascii():
        letters = unicodedata.normalize("NFD", text)
        text = "".join(letter for letter in letters if not unicodedata.category(letter).startswith("M"))
    return tuple(_LETTERS.findall(text))


def is_in_same_place(one: AttributeValue, other: AttributeValue) -> bool:
    """Tell whether two values stand in the same cell or block of their rows, whatever styles their text."""
    if one.column != other.column or _tag(one.way[-1]) != _tag(other.way[-1]):
        return False
    return one.column is not None or _lead_to_same_block(one.way, other.way)


@lru_cache(maxsize=1024)
def _lead_to_same_block(way: tuple[str, ...], other_way: tuple[str, ...]) -> bool:
    # A row's own classes tell its state or its stripe.
    own = _blocks(way)
    others = _blocks(other_way)
    if list(map(_tag, own)) != list(map(_tag, others)):
        return False
    return all(map(_have_akin_classes, [*own[1:], way[-1]], [*others[1:], other_way[-1]]))


def has_own_markup(one: AttributeValue, other: AttributeValue) -> bool:
    """Tell whether two values share a column, or classes on or just around their elements."""
    if one.column is not None:
        return one.column == other.column
    return any(" " in step and step in other.way[1:][-2:] for step in one.way[1:][-2:])


def _under(aspect: str, names: Iterable[str]) -> list[str]:
    return [f"{aspect}:{name}" for name in names]


def _tag(step: str) -> str:
    return step.partition(" ")[0]


def _blocks(way: tuple[str, ...]) -> list[str]:
    return [way[0], *(step for step in way[1:-1] if _tag(step) in BLOCKS)]


def _have_akin_classes(one: str, other: str) -> bool:
    own = set(one.split(" ")[1:])
    others = set(other.split(" ")[1:])
    return not (own and others) or bool(own & others)


@lru_cache(maxsize=1024)
def _way_traits(way: tuple[str, ...]) -> Traits:
    own_tag, *own_classes = way[-1].split(" ")
    traits = [" ".join(map(_tag, _blocks(way))), own_tag]
    for step in way[1:-1]:
        tag, *classes = step.split(" ")
        traits += [tag, *(f".{name}" for name in classes)]
    return frozenset([*_under("class", own_classes), *_under("way", traits)])


def _split_address(address: str) -> tuple[str, str, str, str]:
    found = _ADDRESS.match(address)
    if found is None:
        return "", "", address, ""
    scheme, host, path, query = found.groups("")
    return scheme.lower(), host.lower(), unquote(path), query


def _address_traits(address: str) -> list[str]:
    if not address:
        return []
    scheme, host, path, query = _split_address(address)
    if not host:
        return [f"{scheme}:"]
    traits = [f"//{host.removeprefix('www.')}"]
    extension = _EXTENSION.search(path)
    if extension:
        traits.append(extension[0].lower())
        path = path[: extension.start()]
    traits += words_in(_RANDOM_RUN.sub(" ", path))
    for pair in filter(None, query.lower().split("&")):
        name, _, given = pair.partition("=")
        traits.append(f"?{name}")
        # Such as "type=2" or "m=agenda", as against a number that names the document.
        if len(given) == 1 or (given.isalpha() and len(given) <= _LONGEST_CODE):
            traits.append(f"?{pair}")
    return traits
