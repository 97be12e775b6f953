"""Regular expressions that are compiled when they are first used."""

import re
from collections.abc import Callable
from functools import cache, partial


def lazy_pattern(pattern: str, flags: int = 0) -> Callable[[], re.Pattern[str]]:
    """Give a function that gives the pattern. One that lists hundreds of words would slow every command's start."""
    return cache(partial(re.compile, pattern, flags))
