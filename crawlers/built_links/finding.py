"""Finds which of a row's values are in an example address, and makes a template of that."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote, unquote_to_bytes

from crawlers.built_links.templates import MOST_VALUES, ORIGIN, PIECES_OF_DAYS, SPELLINGS, LinkTemplate, Placeholder
from crawlers.errors import FieldmarkError
from crawlers.formats.limits import MAX_ADDRESS_LENGTH

LONGEST_VALUE = 300
# A shorter value counts only as all of a folder's name or of a parameter's value, since it may be there by chance.
SHORTEST_PIECE = 3

NOT_AN_ADDRESS = "That is not a whole address. Copy it from your browser's address bar, with https:// at its start."
NO_VALUE_FOUND = (
    "No value of these rows is in that address. Paste the address of a record that is shown here. "
    "If the address has only a piece of a value, mark that piece as a field first."
)

# Ways to write a day, the fullest first.
_DAY_ORDERS = (
    ("year", "month", "day"),
    ("day", "month", "year"),
    ("month", "day", "year"),
    ("year", "month"),
    ("year",),
)
_DAY_SIGNS = ("/", "-", "", ".", "_")
_PLAIN_RUN = re.compile("[a-z0-9]+")
_BOUNDS = "/?&=#;"


@dataclass(frozen=True, slots=True)
class RowValue:
    """A text of a row, with its normal form. `name` tells it from the row's others, and is the same in every row."""

    name: str
    text: str
    form: str | None = None


@dataclass(frozen=True, slots=True)
class ValueInAddress:
    """A value at a stretch of the address, with what takes its place in the template."""

    value: RowValue
    start: int
    end: int
    pieces: tuple[str | Placeholder, ...]

    @property
    def is_respelt(self) -> bool:
        """Whether the address has other letters than the value, which each site chooses in its own way."""
        spellings = [piece.spelling for piece in self.pieces if isinstance(piece, Placeholder)]
        return any(spelling.startswith(("slug", "lower", "underscores")) for spelling in spellings)


@dataclass(frozen=True, slots=True)
class ExampleAddress:
    address: str
    # The row that the address is of.
    row: int
    # In the order of the address.
    found: list[ValueInAddress]

    def template(self, fields: Mapping[str, str]) -> LinkTemplate:
        """`fields` has by the name of each value the field that holds it."""
        text = ""
        position = 0
        for found in self.found:
            text += self.address[position : found.start]
            for piece in found.pieces:
                text += piece if isinstance(piece, str) else str(Placeholder(fields[piece.field], piece.spelling))
            position = found.end
        return LinkTemplate(text + self.address[position:])


def find_example(pasted: str, rows: Sequence[Sequence[RowValue]], fixed: Collection[str] = ()) -> ExampleAddress:
    """Find the row whose values make up most of an address. Of two that fit alike, a row's earlier value is taken.

    `fixed` names values whose place in the address is to stay as it is written.
    """
    address = _tidied(pasted)
    decoded = unquote(address)
    varying = _varying_names(rows)
    examples = []
    for number, values in enumerate(rows):
        places = [place for value in values if value.name in varying for place in _places_of(value, address, decoded)]
        examples.append(ExampleAddress(address, number, _without_overlaps(places)))
    best = max(examples, key=lambda example: sum(one.end - one.start for one in example.found), default=None)
    if best is None or not best.found:
        raise FieldmarkError(NO_VALUE_FOUND)
    return ExampleAddress(address, best.row, [one for one in best.found if one.value.name not in fixed])


def _tidied(pasted: str) -> str:
    address = pasted.strip()
    origin = ORIGIN.match(f"{address}/")
    if not origin or len(address) > MAX_ADDRESS_LENGTH:
        raise FieldmarkError(NOT_AN_ADDRESS)
    rest = quote(address[origin.end() :], safe="%/?#[]@!$&'()*+,;=:", errors="replace")
    return origin[0] + rest


def _varying_names(rows: Sequence[Sequence[RowValue]]) -> set[str]:
    """A value that all rows share, such as the type "event", is in an address by chance. Not so a day."""
    texts: dict[str, set[str]] = {}
    days = set()
    for values in rows:
        for value in values:
            texts.setdefault(value.name, set()).add(value.text)
            if PIECES_OF_DAYS["year"](value.form or ""):
                days.add(value.name)
    is_alone = sum(map(bool, rows)) == 1
    return days | {name for name, found in texts.items() if is_alone or len(found) > 1}


def _places_of(value: RowValue, address: str, decoded: str) -> Iterator[ValueInAddress]:
    if len(value.text) > LONGEST_VALUE or not _may_be_in(value, decoded.lower()):
        return
    origin = ORIGIN.match(address)
    assert origin
    for written, pieces in _ways_to_write(value):
        if not written or unquote(written) not in decoded:
            continue
        for match in _pattern_of(written).finditer(address, origin.end()):
            if _stands_apart(address, *match.span()):
                yield ValueInAddress(value, match.start(), match.end(), pieces)


def _may_be_in(value: RowValue, lowered: str) -> bool:
    """Rule out most values quickly: every spelling keeps plain letters and digits, and a day has its year."""
    year = PIECES_OF_DAYS["year"](value.form or "")
    if year and year in lowered:
        return True
    return all(run[0] in lowered for run in _PLAIN_RUN.finditer(unquote(value.text).lower()))


def _ways_to_write(value: RowValue) -> Iterator[tuple[str, tuple[str | Placeholder, ...]]]:
    """Give each text that a value may be in an address, with the pieces of a template that write it so."""
    day = {name: piece_of(value.form or "") for name, piece_of in PIECES_OF_DAYS.items()}
    if day["year"]:
        for order in _DAY_ORDERS:
            for sign in _DAY_SIGNS:
                pieces = [piece for name in order for piece in (sign, Placeholder(value.name, name))]
                yield sign.join(day[name] for name in order), tuple(pieces[1:])
    for spelling in SPELLINGS:
        placeholder = Placeholder(value.name, spelling)
        yield placeholder.filled(value.text, value.form), (placeholder,)


def _pattern_of(written: str) -> re.Pattern[str]:
    """Sites differ in which signs they encode. Only those that part an address have a meaning of their own."""
    pattern = ""
    for token in re.findall("%..|.", written):
        code = unquote_to_bytes(token)[0]
        encoded = f"(?i:%{code:02x})"
        if chr(code) in _BOUNDS:
            pattern += encoded if token.startswith("%") else re.escape(token)
        else:
            pattern += f"(?:{re.escape(chr(code))}|{encoded})"
    return re.compile(pattern)


def _stands_apart(address: str, start: int, end: int) -> bool:
    """Tell whether a stretch is no part of a longer word or number."""
    before = unquote(address[:start])[-1]
    text = unquote(address[start:end])
    after = unquote(address[end:])[:1] or "/"
    if len(text) < SHORTEST_PIECE:
        is_whole = before in _BOUNDS and after in f"{_BOUNDS}."
        return is_whole or (text.isdecimal() and before == "-" and after in _BOUNDS)
    return not (_are_alike(before, text[0]) or _are_alike(text[-1], after))


def _are_alike(one: str, other: str) -> bool:
    return (one + other).isalpha() or (one + other).isdecimal()


def _without_overlaps(places: list[ValueInAddress]) -> list[ValueInAddress]:
    """The longest go first, and a slug that the source gives goes before one that is made of a title."""
    kept: list[ValueInAddress] = []
    for place in sorted(places, key=lambda one: (one.start - one.end, one.is_respelt)):
        is_free = all(place.end <= other.start or other.end <= place.start for other in kept)
        if is_free and len(kept) < MOST_VALUES:
            kept.append(place)
    return sorted(kept, key=lambda one: one.start)
