"""Compares the normal forms of typed values."""

import re

_ZERO_DECIMALS = re.compile(r"(?<=\d)\.0+(?!\d)|(?<=\.\d)0+(?!\d)")
_ZERO_SECONDS = re.compile(r"(?<=\d\d:\d\d):00")


def comparable(value: str) -> str:
    """A normal form without the zeros that add nothing, so that 9.00 EUR is 9 EUR."""
    return _ZERO_SECONDS.sub("", _ZERO_DECIMALS.sub("", value))
