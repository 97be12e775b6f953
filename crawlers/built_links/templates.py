"""The template of a built link, and the addresses that it gives.

A value is always escaped for its place, so that no source can make a link lead to another host, folder or query.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from urllib.parse import quote, unquote

from crawlers.errors import FieldmarkError
from crawlers.formats.limits import MAX_ADDRESS_LENGTH
from crawlers.list_fields import join_items, pair_items
from crawlers.patterns import marks

MOST_VALUES = 8
# The scheme and the host, with the sign that ends them. No value may stand there.
ORIGIN = re.compile(r"https?://[^/?#\s{}\\@]+[/?#]", re.IGNORECASE)

_PLACEHOLDER = re.compile(r"\{([^{}|]+)(?:\|([^{}|]*))?\}")
_RESERVED_IN_NAMES = re.compile(r"[{}|%]")
_DAY = re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)")
_LONE_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_APOSTROPHE = re.compile("['’]")
_GAP = re.compile(r"[\W_]+")
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_PLAIN_LETTERS = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


def escaped(text: str, kept: str = "") -> str:
    """Percent-encode a text. What the source has encoded already stays so, as in the slugs of WordPress."""
    return quote(_LONE_PERCENT.sub("%25", text), safe=f"%!*'(),:@{kept}", errors="replace")


def _slug(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.lower().translate(_PLAIN_LETTERS))
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", decomposed))
    return escaped(_GAP.sub("-", _APOSTROPHE.sub("", plain)).strip("-"))


def _piece_of_day(name: str, form: str) -> str:
    day = _DAY.match(form)
    return day[name] if day else ""


# How a field's text is written into an address, by the word after the bar. The plainest come first.
SPELLINGS: dict[str, Callable[[str], str]] = {
    "": escaped,
    "path": lambda text: escaped(text.lstrip("/"), kept="/"),
    "path and query": lambda text: escaped(text.lstrip("/"), kept="/?&=+"),
    "plus": lambda text: escaped(text).replace("%20", "+"),
    "lower": lambda text: escaped(text.lower()),
    "underscores": lambda text: escaped(text.replace(" ", "_")),
    "slug": _slug,
    "slug with ae": lambda text: _slug(text.lower().translate(_UMLAUTS)),
    "slug with underscores": lambda text: _slug(text).replace("-", "_"),
}
# These are taken from a date's normal form.
PIECES_OF_DAYS: dict[str, Callable[[str], str]] = {name: partial(_piece_of_day, name) for name in _DAY.groupindex}


@dataclass(frozen=True, slots=True)
class Placeholder:
    field: str
    spelling: str = ""

    def __str__(self) -> str:
        name = _RESERVED_IN_NAMES.sub(lambda sign: quote(sign[0]), self.field)
        if self.spelling:
            return f"{{{name}|{self.spelling}}}"
        return f"{{{name}}}"

    def filled(self, text: str, form: str | None) -> str:
        """Write a value. Blank if nothing is left of it, or if it would lead out of its folder."""
        if self.spelling in PIECES_OF_DAYS:
            return PIECES_OF_DAYS[self.spelling](form or "")
        written = SPELLINGS[self.spelling](text)
        if {".", ".."} & set(re.split(r"[/\\?]", unquote(written))):
            return ""
        return written


@dataclass(frozen=True)
class LinkTemplate:
    text: str

    @cached_property
    def pieces(self) -> list[str | Placeholder]:
        """The fixed texts, and the placeholders between them."""
        pieces: list[str | Placeholder] = []
        position = 0
        for found in _PLACEHOLDER.finditer(self.text):
            pieces += [self.text[position : found.start()], Placeholder(unquote(found[1]), found[2] or "")]
            position = found.end()
        return [*pieces, self.text[position:]]

    @cached_property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(piece.field for piece in self.pieces if isinstance(piece, Placeholder)))

    def renamed(self, old: str, new: str) -> "LinkTemplate":
        pieces = list(self.pieces)
        for index, piece in enumerate(pieces):
            if isinstance(piece, Placeholder) and piece.field == old:
                pieces[index] = Placeholder(new, piece.spelling)
        return LinkTemplate("".join(map(str, pieces)))

    def build(self, text: Mapping[str, str], forms: Mapping[str, str], many: Collection[str] = ()) -> str:
        """Give a record's address, or one a line for the items of a list. Blank if the record lacks a value."""
        if not all(name in text for name in self.fields):
            return ""
        values = {name: (text[name], forms.get(name)) for name in self.fields}
        lists = {name: pair_items(*values[name]) for name in self.fields if name in many}
        if not lists:
            return self._address(values)
        if len({len(items) for items in lists.values()}) > 1:
            # Nothing tells which items go together.
            return ""
        together = [dict(zip(lists, items, strict=True)) for items in zip(*lists.values(), strict=True)]
        return join_items(self._address(values | items) for items in together)

    def _address(self, values: Mapping[str, tuple[str, str | None]]) -> str:
        address = ""
        for piece in self.pieces:
            if isinstance(piece, str):
                address += piece
                continue
            written = piece.filled(*values[piece.field])
            if not written:
                return ""
            address += written
        return address if len(address) <= MAX_ADDRESS_LENGTH else ""


def parse_built_links(given: object) -> dict[str, LinkTemplate]:
    """Read and check the templates as a definition has them, by the name of their field."""
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(text, str) for text in given.values()):
        raise FieldmarkError('"built_links" must be like {"page": "https://example.org/shows/{slug}"}.')
    if len(given) > marks.MAX_FIELDS:
        raise FieldmarkError(f"A crawler can have at most {marks.MAX_FIELDS} fields.")
    templates = {name: LinkTemplate(text) for name, text in given.items()}
    for name, template in templates.items():
        marks.check_field_name(name)
        problem = _problem_with(template)
        if problem:
            raise FieldmarkError(f"The built link {marks.quote(name)} {problem}.")
    return templates


def _problem_with(template: LinkTemplate) -> str:
    if len(template.text) > MAX_ADDRESS_LENGTH:
        return f"is longer than {MAX_ADDRESS_LENGTH:,} characters"
    if not ORIGIN.match(template.text):
        return "must begin with a whole site, as in https://example.org/, before any field"
    if not 0 < len(template.fields) <= MOST_VALUES:
        return f"must have 1 to {MOST_VALUES} fields in it, written as {{slug}}"
    known = [*SPELLINGS, *PIECES_OF_DAYS]
    for piece in template.pieces:
        if isinstance(piece, Placeholder) and piece.spelling not in known:
            return f"has the unknown spelling {marks.quote(piece.spelling)}. Use one of: {', '.join(known[1:])}"
        if isinstance(piece, str) and (re.search(r"[{}\s]", piece) or not piece.isprintable()):
            return "has a space, or a curly bracket that is not around a field's name"
    return ""
