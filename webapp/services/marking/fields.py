"""The fields on offer, and the one colour that each keeps on every screen."""

from collections.abc import Iterable

OFFERED = {"title": "text", "date": "date", "time": "time", "location": "text"}
# The same hues as --field-0 to --field-9 in the style sheet, dark enough for a white drawing.
INKS = ("#1d5fc2", "#1c7a3d", "#a85a00", "#8a3fc0", "#c02a5e", "#0b7683", "#6f7000", "#b5391f", "#4f50c9", "#7a5a44")


def colours(names: Iterable[str]) -> dict[str, int]:
    """The offered fields, then the others in the order in which they were made."""
    own = [name for name in dict.fromkeys(names) if name not in OFFERED]
    spare = len(INKS) - len(OFFERED)
    offered = {name: number for number, name in enumerate(OFFERED)}
    return offered | {name: len(OFFERED) + number % spare for number, name in enumerate(own)}
