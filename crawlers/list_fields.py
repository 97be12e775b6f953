"""Fields that are lists. Inside Fieldmark a list is one text with an item on each line, and so are its normal forms.

Identity, health, search and storage thus deal with texts alone. A list becomes a real one only where it leaves.
"""

from collections.abc import Collection, Iterable, Mapping


def join_items(items: Iterable[str]) -> str:
    """Put each item on a line of its own, without the line breaks that it had. Blank items are left out."""
    lines = (" ".join(item.split()) for item in items)
    return "\n".join(filter(None, lines))


def split_items(text: str) -> list[str]:
    return [line for line in text.split("\n") if line]


def pair_items(text: str, forms: str | None) -> list[tuple[str, str | None]]:
    """Give each item of a list with its normal form, if it has one. An item that is not understood has a blank line."""
    items = split_items(text)
    found = [form or None for form in (forms or "").split("\n")]
    if len(found) != len(items):
        return [(item, None) for item in items]
    return list(zip(items, found, strict=True))


def with_real_lists(values: Mapping[str, str], many: Collection[str]) -> dict[str, str | list[str]]:
    """Give normal forms as other programs get them. `many` names the fields that are lists."""
    return {name: split_items(value) if name in many else value for name, value in values.items()}
