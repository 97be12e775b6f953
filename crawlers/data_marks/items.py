"""Which values of a row of data belong to one item of a nested list. Their numbers tell, whatever their order."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, takewhile

from crawlers.formats import Row
from crawlers.formats.data.records import family_of
from crawlers.formats.document import REPEATED


class RowItems:
    """Places are counted through the texts of all the row's parts."""

    def __init__(self, row: Row) -> None:
        self._parts = row.parts
        self._names = list(row.parts)
        self._starts = list(accumulate(map(len, row.parts.values()), initial=0))

    def together(self, places: Sequence[int], others: Sequence[int]) -> list[list[int]] | None:
        """Give for each place the positions in `others` of those in its item. None if one text has several places."""
        own_parts = list(map(self._part_at, places))
        other_parts = list(map(self._part_at, others))
        if len(set(own_parts)) < len(own_parts) or not other_parts:
            return None
        depths = [max(len(_number_of(part)) for part in parts) for parts in (own_parts, other_parts)]
        is_one_object = family_of(own_parts[0]).rpartition(".")[0] == family_of(other_parts[0]).rpartition(".")[0]
        depth = max(1, depths[0] if is_one_object else min(depths))
        by_item: dict[tuple[str, ...], list[int]] = {}
        for position, part in enumerate(other_parts):
            by_item.setdefault(_item_of(part, depth), []).append(position)
        return [by_item.get(_item_of(part, depth), []) for part in own_parts]

    def parts_of_each(self, places: Sequence[int]) -> list[dict[str, str]] | None:
        """Give for each place the row's parts without those of the list's other items. None as for `together`."""
        own_parts = list(map(self._part_at, places))
        if len(set(own_parts)) < len(own_parts) or REPEATED not in own_parts[-1]:
            return None
        list_keys = self._keys_of_list(own_parts[-1])
        outside = {}
        by_item: dict[tuple[str, ...], dict[str, str]] = {}
        for part, text in self._parts.items():
            if family_of(part).split(".")[: len(list_keys)] == list_keys:
                by_item.setdefault(_item_of(part, 1), {})[part] = text
            else:
                outside[part] = text
        return [outside | by_item.get(_item_of(part, 1), {}) for part in own_parts]

    def _keys_of_list(self, part: str) -> list[str]:
        """Give the keys that lead to a list: those that all the numbered parts around one of its parts begin with."""
        first = self._names.index(part)
        last = first
        while first and REPEATED in self._names[first - 1]:
            first -= 1
        while last + 1 < len(self._names) and REPEATED in self._names[last + 1]:
            last += 1
        keys = [family_of(name).split(".") for name in self._names[first : last + 1]]
        shared = takewhile(lambda level: len(set(level)) == 1, zip(*keys, strict=False))
        return [level[0] for level in shared] or family_of(part).split(".")

    def _part_at(self, place: int) -> str:
        return self._names[min(bisect_right(self._starts, place), len(self._names)) - 1]


def _number_of(part: str) -> list[str]:
    _, _, number = part.partition(REPEATED)
    return number.split(".") if number else []


def _item_of(part: str, depth: int) -> tuple[str, ...]:
    return tuple((_number_of(part) + ["0"] * depth)[:depth])
