"""Finds the items of a known record. It is looked for with one item of each list, and the others stand beside that."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from crawlers.facts import Facts, letters
from crawlers.formats import Page
from crawlers.list_fields import pair_items
from crawlers.repair.meanings import Meanings, Stretch
from crawlers.repair.searched_text import SearchedText
from crawlers.values.shared_parts import with_shared_parts

# Learning finds the rest of a list from so many items.
MOST_MARKED_ITEMS = 6
# How far an item may be from the one before it.
ITEM_REACH = 300
# Only elements up to this length are looked at as tags.
LONGEST_TAG = 80


def with_one_item_each(known: Facts, meanings: Meanings, in_markup: Collection[str]) -> Facts:
    """Cut each list in the text down to the item by which it is looked for."""
    text = dict(known.text)
    values = dict(known.values)
    for name in text.keys() & set(meanings.many).difference(in_markup):
        items = pair_items(text[name], values.pop(name, None))
        text[name], form = items[_first_complete(known, name, meanings)]
        if form:
            values[name] = form
    return Facts(text, values)


def _first_complete(known: Facts, name: str, meanings: Meanings) -> int:
    """Of "3, 4 and 10 May", only the last says anything by itself."""
    items = [item for item, _ in pair_items(known.text[name], None)]
    completed = with_shared_parts(items, meanings.types.get(name, "text"), meanings.language)
    return next((number for number, item in enumerate(items) if item == completed[number]), 0)


class ItemFinder:
    def __init__(self, text: SearchedText, page: Page | None, meanings: Meanings) -> None:
        self._text = text
        self._page = page
        self._meanings = meanings
        self._places: dict[str, list[Stretch]] = {}

    def find_text(self, item: str) -> list[Stretch]:
        """Find an item as whole words, or as a whole element: tags may follow each other without a space."""
        if item not in self._places:
            self._places[item] = sorted({*self._text.find_text(item), *self._tags.get(letters(item), ())})
        return self._places[item]

    def beside(self, known: Facts, name: str, found: Stretch, within: Stretch) -> list[Stretch]:
        """Follow a list both ways from the item that was found, for as long as the next one is near."""
        items = pair_items(known.text[name], known.values.get(name))
        first = _first_complete(known, name, self._meanings)
        places = []
        for others, is_later in ((items[first + 1 :], True), (items[:first][::-1], False)):
            last: Stretch | None = found
            for item, form in others[: MOST_MARKED_ITEMS - 1]:
                last = last and self._next(name, item, form, last, is_later)
                if last and within[0] <= last[0] and last[1] <= within[1]:
                    places.append(last)
        return places

    def _next(self, name: str, item: str, form: str | None, last: Stretch, is_later: bool) -> Stretch | None:
        """Take the nearest place. In a new spelling the old text may be a mere part of it, as 4 is of 4 May."""
        last_start, last_end = last
        reach = (last_end, last_end + ITEM_REACH) if is_later else (last_start - ITEM_REACH, last_start)
        by_meaning = _within(self._text.find_meaning(name, form), reach) if form else []
        by_text = [
            (start, end)
            for start, end in _within(self.find_text(item), reach)
            if not any(first <= start and end <= past for first, past in by_meaning)
        ]
        return min([*by_meaning, *by_text], key=lambda place: (abs(place[0] - last_start), -place[1]), default=None)

    @cached_property
    def _tags(self) -> dict[str, list[Stretch]]:
        tags = defaultdict(list)
        if self._page:
            for element in self._page.root.descendants():
                if 0 < element.end - element.start <= LONGEST_TAG:
                    tags[letters(self._page.text_of(element))].append((element.start, element.end))
        return tags


def _within(places: list[Stretch], reach: Stretch) -> list[Stretch]:
    first, last = reach
    near = places[bisect_left(places, (first, 0)) : bisect_left(places, (last, 0))]
    return [(start, end) for start, end in near if end <= last]
