"""What each part of a list's rows is good for, judged by its name and its values: a title, a date, a link, clutter."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from statistics import median

from crawlers.field_names import PLACES, TITLES, words_of
from crawlers.formats.data.records import family_of
from crawlers.formats.data.trees import KEY
from crawlers.formats.limits import spread

JUDGED_ROWS = 100
# A value that is the same in fewer rows than this may still differ in the next.
FEWEST_ROWS_FOR_A_CONSTANT = 3
_MOST_OF_ONE_ROLE = 3
LONG_TEXT = 120
# The share of a part's values that must look like a date, an address or a code for the part to be one.
USUAL = 0.8


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Role(IntEnum):
    """From the most useful to the least. Those from `FLAG` on are clutter."""

    TITLE = auto()
    MOMENT = auto()
    PLACE = auto()
    TEXT = auto()
    LINK = auto()
    PROSE = auto()
    PICTURE = auto()
    NUMBER = auto()
    FLAG = auto()
    CONSTANT = auto()
    ID = auto()
    TECHNICAL = auto()
    COPY = auto()


@dataclass(frozen=True, slots=True)
class DataPart:
    # Without an item's number, so it stands for all the items of a list.
    name: str
    role: Role
    # The share of the rows that have it, and the share of its values that differ.
    filled: float
    variety: float
    # Whether some row has it several times.
    is_list: bool

    @property
    def is_clutter(self) -> bool:
        return self.role >= Role.FLAG


_MOMENT = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?!\d).{0,30}|.{0,12}\b\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?\b.{0,20}|/Date\(.*"
    r"|\d\d?:\d\d.{0,20}|.{0,12}\b\d\d?\.? \w{3,10}\.?,? (?:de )?\d{4}\b.{0,20}|.{0,12}\w{3,9}\.? \d\d?, \d{4}.{0,20}"
)
_EPOCH = re.compile(r"[12]\d{9}(?:\d{3}|\.\d+)?|20\d{6}")
_ADDRESS = re.compile(r"(?:https?:/|\.{0,2})/\S+|[\w%/.-]+\.(?:pdf|html?|php|aspx?|jpe?g|png|webp)(?:\?\S*)?", re.I)
_PICTURE = re.compile(r"\.(?:avif|gif|jpe?g|png|svg|webp)\b", re.IGNORECASE)
_FOR_PROGRAMS = re.compile(r"//api\.|/(?:api|wp-json|jsonapi|odata|rest|v\d)/|\.json\b|\.svc/", re.IGNORECASE)
# Such as "add to my calendar", which carries the record's texts.
_SHARING = re.compile(r"[?&](?:text|subject|body|details)=")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_TOKEN = re.compile(r"#[0-9a-fA-F]{3,8}|(?=\S*\d\S*\d)(?=\S*[a-zA-Z])[\w+/=:.-]{20,}|data:\S+")
_WORDS = re.compile(r"[^\W\d_a-z][^{};]*? [^\W\d_]{2}[^{}]*")
# A heading such as "No. of seats" is one key.
_BETWEEN_KEYS = re.compile(r"\.(?=\S)")
_FLAGS = frozenset(("true", "false", "0", "1"))

_TITLE_WORDS = frozenset((*TITLES, "caption", "subject", "summary", "naam", "nom", "nombre", "nome", "titulo", "nazwa"))
_ABOUT_TIME = re.compile(
    r"dat[eu]|time|start|begin|door|publi|creat|modif|chang|zeit|tijd|d[eé]but|fecha|ini[cz]i|\b(?:ends?|at|on|ts|when)\b"
)
HOUSEKEEPING_WORDS = frozenset(("modified", "updated", "changed", "created", "edited", "gmt", "utc", "revision"))
_MAIN_WORDS = frozenset(("title", "name", "start", "starts", "begin", "date", "time"))
_ID_WORDS = frozenset(("id", "ids", "uuid", "guid", "uid", "nid", "pk", "objectid", "identifier", "key", "slug"))
_PICTURE_WORDS = frozenset(("image", "images", "img", "picture", "photo", "poster", "thumbnail", "cover", "bild"))
_LINK_WORDS = frozenset(("url", "urls", "link", "links", "permalink", "href", "uri", "path", "alias"))
_PAGE_WORDS = frozenset(("html", "web", "full", "canonical", "detail", "details", "page", "event", "public", "share"))
_OTHERS_WORDS = word_set("""ticket tickets buy video website author user owner venue location organizer category parent
    icon avatar logo""")
_TECHNICAL_WORDS = word_set("""width height size sizes filesize bytes mime mimetype typename hash etag token cursor
    checksum css template sort index weight ratio srcset base64 blurhash offset timezone locale langcode permissions
    highlight self curies yoast focal crop""")
_WORDS_WITH_OTHER_MEANINGS = word_set("class color colour metadata order score style version")
# Keys that only wrap a record's values or one value, and so say nothing about them.
_WRAPPERS = word_set("""node attributes fields properties source data content rendered value text processed
    acf item document event record entry post product fieldmap fielddata frontmatter""")


def ranked_parts(rows: Sequence[dict[str, str]]) -> list[DataPart]:
    """Describe the parts of rows, the most useful first."""
    rows = spread(rows, JUDGED_ROWS)
    columns: dict[str, dict[tuple[int, str], str]] = {}
    lists = set()
    for number, row in enumerate(rows):
        for numbered, text in row.items():
            name = family_of(numbered)
            columns.setdefault(name, {})[number, numbered] = text
            if name != numbered:
                lists.add(name)
    parts = []
    for name, column in columns.items():
        values = list(column.values())
        filled = len({number for number, _ in column}) / len(rows)
        role = _role_of(name, values[:JUDGED_ROWS], len(rows))
        parts.append(DataPart(name, role, filled, len(set(values)) / len(values), name in lists))
    parts.sort(key=_usefulness)

    seen = set()
    for number, part in enumerate(parts):
        content = tuple((row, text) for (row, _), text in columns[part.name].items())
        if content in seen and len(content) > 1 and not part.is_clutter and part.role is not Role.MOMENT:
            parts[number] = replace(part, role=Role.COPY)
        seen.add(content)
    # A record can have a dozen dates, which must not push its place and its link out of sight.
    counts: Counter[Role] = Counter()
    surplus = set()
    for part in parts:
        counts[part.role] += 1
        if part.role is not Role.TEXT and counts[part.role] > _MOST_OF_ONE_ROLE:
            surplus.add(part.name)
    return sorted(parts, key=lambda part: _usefulness(part, part.name in surplus))


def _usefulness(part: DataPart, is_surplus: bool = False) -> tuple[int, ...]:
    is_minor = part.is_list or part.filled < 1 / 3 or not HOUSEKEEPING_WORDS.isdisjoint(words_of(part.name))
    keys = telling_keys(part.name)
    words = words_of(part.name)
    is_minor = is_minor or is_surplus or (part.role is not Role.PICTURE and not _PICTURE_WORDS.isdisjoint(words))
    is_lesser = _MAIN_WORDS.isdisjoint(words_of(keys[-1])[:1]) and part.role in (Role.TITLE, Role.MOMENT)
    return part.is_clutter, is_minor, part.role, is_lesser, len(keys), part.variety < 1 / 2


def is_flat(parts: Sequence[DataPart]) -> bool:
    """Tell whether they are like the columns of a table."""
    return not any(part.is_list or len(keys_of(part.name)) > 1 for part in parts)


def in_source_order(parts: Sequence[DataPart], rows: Sequence[dict[str, str]]) -> list[DataPart]:
    fullest: dict[str, str] = max(rows, key=len, default={})
    places = {name: place for place, name in enumerate(fullest)}
    return sorted(parts, key=lambda part: places.get(part.name, len(places)))


def keys_of(name: str) -> list[str]:
    return _BETWEEN_KEYS.split(name)


def telling_keys(name: str) -> list[str]:
    """Give a part's keys without the wrappers, as only "title" of "node.title.rendered"."""
    keys = keys_of(name)
    return [key for key in keys if not is_wrapper(key)] or keys[-1:]


def telling_words(name: str) -> tuple[str, ...]:
    return words_of(" ".join(telling_keys(name)))


def is_wrapper(name: str) -> bool:
    return all(key.strip("_") in _WRAPPERS for key in name.lower().split("."))


def _role_of(name: str, values: list[str], row_count: int) -> Role:
    def mostly(pattern: re.Pattern[str]) -> bool:
        return sum(pattern.fullmatch(value) is not None for value in values) >= USUAL * len(values)

    keys = telling_keys(name)
    words = words_of(keys[-1]) or ("",)
    all_words = set(words_of(name))
    is_constant = len(set(values)) == 1 and len(values) >= max(FEWEST_ROWS_FOR_A_CONSTANT, USUAL * row_count)
    is_title = len(keys) == 1 and words[-1] in _TITLE_WORDS and (len(words) == 1 or words[0] not in (*PLACES, "file"))
    is_about_time = _ABOUT_TIME.search(" ".join(words_of(name))) and words[-1] not in _ID_WORDS
    is_unset_date = is_constant and values[0].startswith("000")
    if not is_unset_date and (mostly(_MOMENT) or (is_about_time and mostly(_EPOCH))):
        return Role.MOMENT
    if is_constant and not is_title:
        return Role.CONSTANT
    if words[-1] in _ID_WORDS or keys[-1] == KEY:
        return Role.ID
    names = {words[-1], *(key.lower().strip("_") for key in keys)}
    # A court's "case style" is a name, and a gym's "class" too.
    if names & _TECHNICAL_WORDS or (names & _WORDS_WITH_OTHER_MEANINGS and not mostly(_WORDS)):
        return Role.TECHNICAL
    if mostly(_ADDRESS):
        if _PICTURE.search(values[0]) or not _PICTURE_WORDS.isdisjoint(all_words):
            return Role.PICTURE
        if (_FOR_PROGRAMS.search(values[0]) and ".pdf" not in values[0]) or _SHARING.search(values[0]):
            return Role.TECHNICAL
        return Role.LINK
    if _FLAGS.issuperset(values):
        return Role.FLAG
    if mostly(_NUMBER):
        return Role.NUMBER
    if mostly(_TOKEN):
        return Role.TECHNICAL
    if median(map(len, values)) > LONG_TEXT and words[-1] != "title":
        return Role.PROSE
    if is_title:
        return Role.TITLE
    if all_words.isdisjoint(PLACES):
        return Role.TEXT
    return Role.PLACE


def link_part(parts: Sequence[DataPart]) -> str:
    """Name the part that has the address of each row's own page. Blank if there is none."""

    def distance(part: DataPart) -> tuple[bool, int, bool]:
        words = set(telling_words(part.name))
        return words.isdisjoint(_LINK_WORDS), len(words - _LINK_WORDS - _PAGE_WORDS), words.isdisjoint(_PAGE_WORDS)

    links = [part for part in parts if part.role is Role.LINK and not part.is_list and part.filled > 1 / 2]
    own = [part for part in links if _OTHERS_WORDS.isdisjoint(words_of(part.name))]
    own = [part for part in own if _LINK_WORDS.issuperset(words_of(" ".join(telling_keys(part.name)[:-1])))]
    # The dates of one production share their page, but a link of few values is that of a category.
    own = [part for part in own if part.variety > 1 / 2 or distance(part)[:2] == (False, 0)]
    return min(own, key=distance).name if own else ""


def picture_part(parts: Sequence[DataPart]) -> str:
    """Name the part that has each row's picture. Blank if there is none."""
    pictures = [part.name for part in parts if part.role is Role.PICTURE]
    return next((name for name in pictures if _OTHERS_WORDS.isdisjoint(words_of(name))), "")


def id_parts(parts: Sequence[DataPart]) -> list[str]:
    """Name the parts that may tell a record from all others, the likeliest first."""

    def distance(name: str) -> tuple[int, bool, bool]:
        words = words_of(name.rpartition(".")[2])
        return len(words), words[-1:] == ("slug",), name == KEY

    names = [part.name for part in parts if part.role is Role.ID and part.filled == 1 and not part.is_list]
    return sorted((name for name in names if len(telling_keys(name)) == 1), key=distance)
