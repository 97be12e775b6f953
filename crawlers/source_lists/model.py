import re
from dataclasses import dataclass

from crawlers.errors import FieldmarkError
from crawlers.patterns.marks import quote
from crawlers.schedule import Schedule
from crawlers.sources import clean_address


@dataclass(frozen=True, slots=True)
class Source:
    line: int
    url: str
    name: str = ""
    # A name that someone chose is refused if it is in use. A feed's own title gets a number instead.
    is_name_chosen: bool = False
    schedule: Schedule | None = None
    tags: tuple[str, ...] = ()
    # "list", "site", or blank if the line does not say.
    kind: str = ""


@dataclass(frozen=True, slots=True)
class Unusable:
    line: int
    reason: str


Line = Source | Unusable


def shown(text: str) -> str:
    """A cell for use in a sentence, without a password that it may hold."""
    return quote(re.sub(r"(?<![^\s/])[^\s/:]*+:[^\s/]*@", "", "".join(filter(str.isprintable, text[:1000]))))


def address_in(text: str) -> str:
    """Stricter than the form for one address: in a list, a stray word or a mail address is no host name."""
    if not text.strip():
        raise FieldmarkError("It has no address.")
    if len(text.split()) > 1:
        raise FieldmarkError(f"{shown(text)} is not one web address: it has a space in it.")
    try:
        if "://" in text or ("." in text and "@" not in text.partition("/")[0]):
            return clean_address(text)
    except FieldmarkError:
        pass
    raise FieldmarkError(f"{shown(text)} is not a web address; use one that starts with http:// or https://.")


def check_decoded(*texts: str) -> None:
    if any("\ufffd" in text for text in texts):
        raise FieldmarkError("Some of its letters could not be read. Save the file again as UTF-8.")
