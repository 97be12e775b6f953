"""What a crawler keeps beside its records, and for how long."""

from dataclasses import dataclass
from typing import Any

from crawlers.errors import FieldmarkError

KEYS = ("keep_assets", "keep_days")
MOST_DAYS = 36_500


@dataclass(frozen=True, slots=True)
class Keeping:
    # The images, style sheets and fonts of its pages.
    keep_assets: bool = False
    # The retention period of its captures. None for ever.
    keep_days: int | None = None


def parse_keeping(given: dict[str, Any]) -> Keeping:
    assets, days = map(given.get, KEYS)
    if assets is not None and not isinstance(assets, bool):
        raise FieldmarkError('"keep_assets" must be true or false, without quotes.')
    if days is not None and not (type(days) is int and 1 <= days <= MOST_DAYS):
        raise FieldmarkError(
            f'"keep_days" is {days!r}, but must be a whole number from 1 to {MOST_DAYS}, or left out to keep for ever.'
        )
    return Keeping(bool(assets), days)
