"""Tells keys from ordinary values, and finds a key however it is escaped.

Nothing marks a value as a key, so each is judged by its name and by its look.
"""

import re
from dataclasses import dataclass, field, replace
from html.entities import codepoint2name
from string import digits
from urllib.parse import unquote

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
# As "topsecret" does, and "secret" and "Secretary" do not.
_SAYS_SECRET_AND_MORE = re.compile(".(?:secret(?!ar)|token|passw)|(?:secret|token|password)(?!ar)..", re.IGNORECASE)
# Of the names that may be a key's, those that also say which records are wanted, as "courtKey" and "pageToken" do.
_CHOOSING_NAME = re.compile(r".+key|.*(?:page|next|continuation|cursor|sync)token")
_CREDENTIAL_KEY_NAME = re.compile(
    r".*(?:api|app|application|access|auth|secret|private|client|consumer|licen[cs]e|subscription|user|sess|session"
    r"|developer|functions|master|admin|account)key|xkey"
)
_UNCERTAIN_NAME = re.compile(r"key|.*(?:app|api|client)id")
_WORD_AND_YEAR = re.compile(r"(?:[^\W\d_][^\W\dA-Z_]{0,14}|[A-Z]{1,15})(?:20\d\d)?")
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
_KEY_WORDS = r"(?:api|access|auth)?key|(?:access|auth)?token|secret|passw[a-z]+|pass|pwd?|pin|auth|authorization"
# What stands between a name and its value: in an address, in JSON, in a header's line and in markup.
_PADDING = r"""(?:[\s"'\\\[]|&(?:quot|#x?\w{2,4});|%2[02])*+"""
_SIGN = r"""(?:[:=]|%3[ad]|(?:</?\w+>\s*+)++|["'] value=)"""
_LONGEST_LABEL = 100
_INSIDE_WORD = re.compile(
    r"[a-z0-9](?<!%[0-9a-f]{2})(?<!%25[0-9a-f]{2})(?<!\\u[0-9a-f]{4})(?<!\\[nrt])\Z", re.IGNORECASE
)
_BEFORE_JSON_NUMBER = re.compile(r'":\s*\Z')

_SHORTEST_NAMED_CODE = 5
_SHORTEST_LIKELY_KEY = 6
_SHORTEST_CODE = 8
_SHORTEST_PHRASE = 10
_SHORTEST_RANDOM_LETTERS = 12
_SHORTEST_KEY_IN_A_PATH = 16
_LONGEST_NAME = 20


@dataclass(frozen=True, slots=True)
class Parameter:
    """A named value: of an address or a form, or a header or a cookie."""

    name: str
    value: str = field(repr=False)

    @classmethod
    def parse(cls, written: str) -> "Parameter":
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
            says_secret = _SAYS_SECRET.search(self.value) is not None and not self.is_made_of_words
            return says_secret or _is_random(self.value)
        if _LETTER_MEETS_DIGIT.search(self.value):
            return len(self.value) >= _SHORTEST_NAMED_CODE
        if self.value.isalpha():
            return len(self.value) >= _SHORTEST_PHRASE
        return len(self.value) >= _SHORTEST_CODE

    @property
    def is_credential(self) -> bool:
        """Whether its name says that it lets the sender in."""
        name = self._letters_of_name
        if not (self.value and self.has_key_name):
            return False
        if _UNCERTAIN_NAME.fullmatch(name):
            return not self.is_descriptive
        return bool(_CREDENTIAL_KEY_NAME.fullmatch(name) or not _CHOOSING_NAME.fullmatch(name))

    @property
    def could_be_text(self) -> bool:
        """Whether a record might have this value by chance: as a word, a date or a short number."""
        if _SAYS_SECRET_AND_MORE.search(self.value) or self.is_random:
            return False
        is_word = _WORD_AND_YEAR.fullmatch(self.value) is not None
        return (
            is_word or bool(_TOO_SIMPLE_FOR_A_KEY.fullmatch(self.value)) or not replace(self, name="key").is_distinctive
        )

    @property
    def is_descriptive(self) -> bool:
        """Whether it reads as a name or a date does, such as "old-tram-shed"."""
        return self.could_be_text or (self.is_made_of_words and not _SAYS_SECRET_AND_MORE.search(self.value))

    @property
    def is_random(self) -> bool:
        return _is_random(self.value)

    @property
    def is_made_of_words(self) -> bool:
        return all(_WORD.fullmatch(piece) for piece in _PIECE.findall(self.value))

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


class Secret:
    """One secret, and the places in a text that are taken for it."""

    def __init__(self, name: str, value: str, stand_in: str = REDACTED) -> None:
        key = Parameter(name, value)
        self._stand_in = stand_in
        self._is_random = key.is_random
        self._is_number = value.isdigit()
        self._needs_label = key.could_be_text
        self._value = re.compile(_in_any_escaping(value) + ("" if self._is_random else "(?![A-Za-z0-9])"))
        names = "[-_]?".join(map(re.escape, name.split("-"))) + f"|{_KEY_WORDS}"
        label = rf"(?:(?<![a-z])|(?<=%[0-9a-f]{{2}}))(?:(?:{names}){_PADDING}{_SIGN}{_PADDING}|bearer )\Z"
        self._label = re.compile(label, re.IGNORECASE)

    def hidden_in(self, text: str) -> str:
        return self._value.sub(self._replacement, text)

    def may_be_in(self, text: str) -> bool:
        """Tell whether its value stands there, under whatever name."""
        return any(self._stands_alone(found) for found in self._value.finditer(text))

    def _replacement(self, found: re.Match[str]) -> str:
        if not self._stands_alone(found) or (self._needs_label and not _follows(self._label, found)):
            return found[0]
        if self._is_number and _follows(_BEFORE_JSON_NUMBER, found):
            return "0"
        return self._stand_in

    def _stands_alone(self, found: re.Match[str]) -> bool:
        return self._is_random or not _INSIDE_WORD.search(found.string, max(found.start() - 1, 0), found.start())


def _follows(pattern: re.Pattern[str], found: re.Match[str]) -> bool:
    return pattern.search(found.string, max(found.start() - _LONGEST_LABEL, 0), found.start()) is not None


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


def is_key_in_a_path(part: str) -> bool:
    return len(part) >= _SHORTEST_KEY_IN_A_PATH and _is_random(unquote(part))


def key_pattern(key: Parameter) -> str:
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
    # In markup and in JSON, and in bytes that were read as Latin-1.
    code = ord(character)
    spellings += [f"&#0*{code};", f"(?i:&#x0*{code:x};)", rf"(?i:\\+u{code:04x})", rf"\\+{re.escape(character)}"]
    if code in codepoint2name:
        spellings.append(f"&(?:amp;)*{codepoint2name[code]};")
    if not character.isascii():
        spellings.append(character.encode(errors="replace").decode("latin-1"))
    # The longest first, or "&" would be found where "&amp;" stands.
    return f"(?:{'|'.join(reversed(spellings))})"
