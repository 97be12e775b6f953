"""The keys in a source's address, and their removal from what is published.

Nothing marks a parameter as a key, so each is judged by its name and by the look of its value. Fieldmark leaves out all
but plainly ordinary parameters where it gives the source's address itself. From what the source wrote, it removes only
the keys, and it alters text and paths only for a key that can be nothing else.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from string import digits
from urllib.parse import unquote

from crawlers.exports import ExportedRecord
from crawlers.sources import without_credentials

REDACTED = "REDACTED"

_KEY_NAME = re.compile(
    r"(?<!sort)(?<!meta)(?<!category)(?<!hoc)key$|token|secret(?!ar)|passw|credential|signature|(?:app|api|client)id$"
    r"|(?:access|auth|api|pass|pin|invite|invitation|security|unlock|zugangs|toegangs)code$|passphrase"
    r"|^(?:auth|authorization|pass|pwd?|pin|sig|hmac|jwt|kennwort|schluessel|sleutel|wachtwoord|clave|chiave|senha"
    r"|motdepasse|contrasena|codedacces)$"
)
# Names that are often a key's, and the values with which they are not.
_LIKELY_KEY_NAME = re.compile(r"access|acces|acceso|accesso|zugang|toegang|code|codigo|codice|invite|psk|cred")
_KIND_OF_ACCESS = re.compile(r"public|private|members?|online|restricted|everyone|guests?|wheelchair", re.IGNORECASE)
_SAYS_SECRET = re.compile("secret|token|passw", re.IGNORECASE)
# Words in the names of parameters that choose what a page shows.
_ORDINARY_WORDS = frozenset(
    """
    id ids itemid p page paged pg pageid offset limit count sort order orderby view layout mode format output feed type
    option task action module section tab show list filter q query search s tag tags cat catid category categories genre
    topic lang language locale country region city town venue location hall room artist calendar event events status
    film band isbn ean gtin since until
    court year month week day date from to start end season tz timezone
    seite ansicht kategorie rubrik ort saal jahr monat sprache pagina categorie zaal jaar maand taal
    rubrique lieu salle ville annee mois langue categoria seccion sala idioma lingua
    """.split()  # noqa: SIM905
)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_TOO_SIMPLE_FOR_A_KEY = re.compile(
    r".{0,4}|\d{5}|20\d{6}|\d{1,6}(?:,\d{1,6})+|\d{1,4}(?:[-./]\d{1,4}){1,2}(?:[T ][\d:.]+(?:Z|[+ -][\d:]+)?)?"
)
_PIECE = re.compile(r"[^\W_]+")
_WORD = re.compile(r"[^\W\dA-Z_]{0,24}+(?:[A-Z][^\W\dA-Z_]{2,24}+)*+|[A-Z][a-z]|[A-Z]{1,8}|\d{1,2}|(?:19|20)\d\d")
_ONE_SOUND = re.compile(r"sch|[cpst]h|ck|ng|pf|st|ts|[crst]z")
_UNPRONOUNCEABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}")
_ENCODED_BYTES = re.compile(r"(?=.*[a-f])(?:[\da-f]-?){16,}|[\w /-]{6,}==?", re.IGNORECASE)
_LONG_NUMBER = re.compile(r"[1-9]\d{11,}")
_LETTER_MEETS_DIGIT = re.compile(r"(?<=[A-Za-z])\d|(?<=\d)[A-Za-z]")
_ADDRESS_IN_TEXT = re.compile(r"""https?://[^\s<>"']+""", re.IGNORECASE)
_MOST_NESTED_ADDRESSES = 3
_SHORTEST_NAMED_CODE = 5
_SHORTEST_LIKELY_KEY = 6
_SHORTEST_CODE = 8
_SHORTEST_PHRASE = 10
_SHORTEST_RANDOM_LETTERS = 12
_SHORTEST_KEY_IN_A_PATH = 16
_LONGEST_NAME = 20


@dataclass(frozen=True, slots=True)
class _Parameter:
    name: str
    value: str

    @classmethod
    def parse(cls, written: str) -> "_Parameter":
        name, equals, value = written.partition("=")
        if not equals:
            name = ""
            value = written
        return cls(unquote(name), unquote(value).replace("+", " "))

    @property
    def is_key(self) -> bool:
        if self.value and self.has_key_name:
            return True
        if _TOO_SIMPLE_FOR_A_KEY.fullmatch(self.value) or self.is_address:
            return False
        return _is_random(self.value) or (not self.has_ordinary_name and self._is_likely_key)

    @property
    def _is_likely_key(self) -> bool:
        if _LIKELY_KEY_NAME.fullmatch(self._letters_of_name):
            return len(self.value) >= _SHORTEST_LIKELY_KEY and not _KIND_OF_ACCESS.fullmatch(self.value)
        if _LONG_NUMBER.fullmatch(self.value) or _SAYS_SECRET.search(self.value):
            return True
        return any(len(piece) >= _SHORTEST_CODE and _changes(piece) >= 3 for piece in _PIECE.findall(self.value))

    @property
    def is_plainly_ordinary(self) -> bool:
        if self.is_key or self.is_address:
            return False
        return self.has_ordinary_name or _TOO_SIMPLE_FOR_A_KEY.fullmatch(self.value) is not None

    @property
    def is_distinctive(self) -> bool:
        """Whether the value of this key can stand for nothing else, wherever it turns up."""
        if not self.has_key_name:
            says_secret = _SAYS_SECRET.search(self.value) is not None and not _is_made_of_words(self.value)
            return says_secret or _is_random(self.value)
        if _LETTER_MEETS_DIGIT.search(self.value):
            return len(self.value) >= _SHORTEST_NAMED_CODE
        if self.value.isalpha():
            return len(self.value) >= _SHORTEST_PHRASE
        return len(self.value) >= _SHORTEST_CODE

    @property
    def is_address(self) -> bool:
        return self.value.startswith(("http://", "https://"))

    @property
    def has_key_name(self) -> bool:
        return _KEY_NAME.search(self._letters_of_name) is not None

    @property
    def _letters_of_name(self) -> str:
        return re.sub("[^a-z]", "", self.name.lower())

    @property
    def has_ordinary_name(self) -> bool:
        return any(word.lower() in _ORDINARY_WORDS for word in _NAME_WORD.findall(self.name))


@dataclass(frozen=True, slots=True)
class _SplitAddress:
    """Split without any check, and put together again letter for letter."""

    start: str
    pairs: tuple[str, ...]
    fragment: str

    @classmethod
    def parse(cls, url: str) -> "_SplitAddress":
        rest, sign, fragment = url.partition("#")
        start, _, query = rest.partition("?")
        return cls(start, tuple(query.split("&")) if query else (), sign + fragment)

    @property
    def page(self) -> tuple[str, frozenset[_Parameter]]:
        return without_credentials(self.start), frozenset(map(_Parameter.parse, self.pairs))

    def with_pairs(self, pairs: Iterable[str]) -> str:
        query = "&".join(pairs)
        if not query:
            return self.start + self.fragment
        return f"{self.start}?{query}{self.fragment}"

    def with_plainly_ordinary_pairs(self) -> str:
        return self.with_pairs(pair for pair in self.pairs if _Parameter.parse(pair).is_plainly_ordinary)


class SourceKeys:
    """The keys in the addresses that a source is read from, or was."""

    def __init__(self, *urls: str) -> None:
        self._keys: set[_Parameter] = set()
        # Addresses in which no key stands out, so that any doubtful parameter may be one.
        self._doubtful_pages: set[tuple[str, frozenset[_Parameter]]] = set()
        for url in urls:
            keys = {parameter for parameter in _parameters_of(url) if parameter.is_key}
            self._keys |= keys
            address = _SplitAddress.parse(url)
            if not keys and address.with_plainly_ordinary_pairs() != url:
                self._doubtful_pages.add(address.page)
        self._distinctive_values = {key.value for key in self._keys if key.is_distinctive}
        longest_first = sorted(self._keys, key=lambda key: -len(key.value))
        self._key_in_text = re.compile("|".join(map(_key_pattern, longest_first)))

    @property
    def names(self) -> list[str]:
        return sorted({key.name or "?" for key in self._keys})

    def strip_record(self, record: ExportedRecord) -> ExportedRecord:
        if not self._keys and not self._doubtful_pages:
            return record
        links = {name for name, type in record.types.items() if type == "link"}
        return replace(
            record,
            link=record.link and self.strip_link(record.link),
            image=record.image and self.strip_link(record.image),
            text={name: self._strip_field(text, name in links) for name, text in record.text.items()},
            values={name: self._strip_field(value, name in links) for name, value in record.values.items()},
        )

    def _strip_field(self, text: str, is_link: bool) -> str:
        """The address in a link's field is a whole line, and may have spaces and quotes in it."""
        if not is_link:
            return self.strip_text(text)
        lines = [self.strip_link(line) if _ADDRESS_IN_TEXT.match(line) else line for line in text.split("\n")]
        return self.strip_text("\n".join(lines))

    def strip_text(self, text: str) -> str:
        return self._redact(_ADDRESS_IN_TEXT.sub(lambda found: self.strip_link(found[0]), text))

    def strip_link(self, url: str) -> str:
        """Remove the keys from a link. One such as "#top" got the source's whole query, which it never published."""
        address = _SplitAddress.parse(url)
        if self._doubtful_pages and address.page in self._doubtful_pages:
            return address.with_plainly_ordinary_pairs()
        return self.strip_address(url)

    def strip_address(self, url: str) -> str:
        address = _SplitAddress.parse(url)
        kept = [pair for pair in address.pairs if not self._is_key(_Parameter.parse(pair))]
        if len(kept) < len(address.pairs):
            url = address.with_pairs(kept)
        return self._redact(url)

    def _is_key(self, parameter: _Parameter) -> bool:
        return parameter in self._keys or parameter.value in self._distinctive_values

    def _redact(self, text: str) -> str:
        if not self._keys:
            return text
        return self._key_in_text.sub(REDACTED, text)


def public_address(url: str) -> str:
    """Give a source's address as it may be published. Its path ends before any part that looks like a key."""
    address = _SplitAddress.parse(without_credentials(url))
    pieces = address.start.split("/")
    scheme_and_host = pieces[:3]
    path = pieces[3:]
    kept = list(takewhile(lambda part: not _is_key_in_a_path(part), path))
    if kept != path:
        return "/".join([*scheme_and_host, *kept, ""])
    return address.with_plainly_ordinary_pairs()


def _parameters_of(url: str, depth: int = 0) -> Iterator[_Parameter]:
    """Yield the parameters, also those of an address that is itself one, as for a service that converts feeds."""
    pairs = _SplitAddress.parse(url).pairs
    # Some servers part parameters by semicolons.
    pieces = [piece for pair in pairs for piece in pair.split(";")]
    for parameter in map(_Parameter.parse, {*pairs, *pieces}):
        yield parameter
        if parameter.is_address and depth < _MOST_NESTED_ADDRESSES:
            yield from _parameters_of(parameter.value, depth + 1)


def _is_made_of_words(value: str) -> bool:
    return all(_WORD.fullmatch(piece) for piece in _PIECE.findall(value))


def _is_random(value: str) -> bool:
    """Tell whether no person would have chosen it as a name, as they do "bbcradio4" and "Hirschstetten"."""
    pieces = _PIECE.findall(value)
    return bool(_ENCODED_BYTES.fullmatch(value)) or any(map(_is_random_piece, pieces)) or sum(map(_changes, pieces)) > 6


def _is_random_piece(piece: str) -> bool:
    if len(piece) < _SHORTEST_CODE or piece.isdigit() or not piece.isascii():
        return False
    if len(piece) >= _SHORTEST_RANDOM_LETTERS and _UNPRONOUNCEABLE.search(_ONE_SOUND.sub("s", piece.lower())):
        return True
    if len(piece) > _LONGEST_NAME:
        return _changes(piece) >= 2
    return _changes(piece) >= 4


def _changes(piece: str) -> int:
    """Count how often it turns between letters, digits and cases, other than as words with a number or a year do."""
    if _WORD.fullmatch(piece.rstrip(digits)):
        return 0
    piece = re.sub(r"20\d\d$", "", piece)
    return len(_LETTER_MEETS_DIGIT.findall(piece)) + len(re.findall("[a-z][A-Z]|[A-Z]{2}[a-z]", piece))


def _is_key_in_a_path(part: str) -> bool:
    return len(part) >= _SHORTEST_KEY_IN_A_PATH and _is_random(unquote(part))


def _key_pattern(key: _Parameter) -> str:
    """Match the key however it is escaped. A value that could be an ordinary word counts only after its name."""
    if key.is_distinctive:
        return _in_any_escaping(key.value)
    return _in_any_escaping(f"{key.name}={key.value}") + r"(?![\w-])"


def _in_any_escaping(text: str) -> str:
    return "".join(map(_spellings, text))


def _spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    # In a query, a plus sign and a space are written for each other.
    alike = " +" if character == " " else character
    spellings = [re.escape(each) for each in alike]
    spellings += ["".join(f"%(?:25)*(?i:{byte:02x})" for byte in each.encode(errors="replace")) for each in alike]
    return f"(?:{'|'.join(spellings)})"
