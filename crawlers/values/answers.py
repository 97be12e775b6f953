"""What a person can answer, or a run can prove, about how a field's values are written."""

from crawlers.values import hours, years, zones
from crawlers.values.amounts import DECIMAL_MARKS
from crawlers.values.order import ORDERS

ANSWERS = {
    "order": ORDERS,
    "decimal": tuple(DECIMAL_MARKS),
    "years": years.ANSWERS,
    "clock": hours.ANSWERS,
    "eleven": hours.ELEVEN,
    **{name: tuple(meaning.offset for meaning in meanings) for name, meanings in zones.AMBIGUOUS.items()},
}
_PROVEN = {"years": (years.UNSURE,), "clock": (hours.TWENTY_FOUR, hours.TWELVE)}


def is_answer(key: str, choice: object) -> bool:
    """Whether a column's `settled` may hold this."""
    if key == "reach":
        return isinstance(choice, str) and bool(years.REACH.fullmatch(choice))
    return choice in ANSWERS.get(key, ()) or choice in _PROVEN.get(key, ())
