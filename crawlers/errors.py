"""The base of all errors that are meant for a user to read."""

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

Parsed = TypeVar("Parsed")

LONGEST_MESSAGE = 1_000
# What a terminal would obey, a database would refuse, or the reader could not see.
_UNSHOWABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")


class FieldmarkError(Exception):
    """A failure whose message can be shown as it is to someone who does not program."""

    def __str__(self) -> str:
        """Shorten and escape the message, which may quote any input. Its start has the cause and its end the advice."""
        message = super().__str__()
        half = LONGEST_MESSAGE // 2
        if len(message) > LONGEST_MESSAGE:
            message = f"{message[: half - 1]}…{message[-half:]}"
        return _UNSHOWABLE.sub(lambda found: ascii(found[0])[1:-1], message)


def parse_each(items: Iterable[Any], parse: Callable[[Any], Parsed], place: str) -> tuple[Parsed, ...]:
    """Parse a list. An error begins with `place`, such as "Rule {}:", which gets the number of the item."""
    parsed = []
    for number, item in enumerate(items, 1):
        try:
            parsed.append(parse(item))
        except FieldmarkError as error:
            raise FieldmarkError(f"{place.format(number)} {error}") from None
    return tuple(parsed)
