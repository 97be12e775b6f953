"""What a person can answer, or a run can prove, about how a field's values are written."""

import re

from crawlers.values.amounts import DECIMAL_MARKS
from crawlers.values.order import ORDERS

ANSWERS = {
    "order": ORDERS,
    "decimal": tuple(DECIMAL_MARKS),
    "years": ("ahead", "past", "around", "heading"),
    "clock": ("as written", "after noon", "daytime"),
    "eleven": ("am", "pm"),
    "cst": ("-06:00", "+08:00", "-05:00"),
    "ist": ("+05:30", "+01:00", "+02:00"),
    "bst": ("+01:00", "+06:00"),
    "ast": ("-04:00", "+03:00"),
    "gst": ("+04:00", "+10:00"),
}
_PROVEN = {"years": ("unsure",), "clock": ("24", "12")}


def is_answer(key: str, choice: object) -> bool:
    """Whether a column's `settled` may hold this."""
    if key == "reach":
        return isinstance(choice, str) and bool(re.fullmatch(r"-?\d{1,6}/-?\d{1,6}", choice))
    return choice in ANSWERS.get(key, ()) or choice in _PROVEN.get(key, ())
