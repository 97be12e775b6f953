"""The text in which a repair looks for known values. That is what a visitor sees, as the values were."""

from collections.abc import Sequence
from functools import cached_property

from crawlers.facts import Haystack
from crawlers.formats import Page
from crawlers.formats.document import Change
from crawlers.repair.meanings import Meanings, Stretch, ValueIndex
from crawlers.visible.text import VisibleText, complete_text, is_unseen, searchable_text, visible_text


class SearchedText:
    """Every place that it takes or gives is one in `text`, which for a page is the flattened one."""

    def __init__(
        self, text: str, page: Page | None, changes: Sequence[Change], meanings: Meanings, reads_unseen: bool
    ) -> None:
        """`changes` make a feed's text read as it is seen.

        With `reads_unseen`, some field is for hidden or struck text, so values are looked for there too.
        """
        self.text = text
        self._page = page
        self._meanings = meanings
        self._seen = VisibleText(text, 0, len(text), () if reads_unseen else changes)
        readings = [VisibleText(text, 0, len(text))]
        if page and not reads_unseen:
            readings = [searchable_text(page)]
        elif page:
            readings += [searchable_text(page), complete_text(page)]
        elif not reads_unseen:
            readings = [self._seen]
        distinct = {reading.text: reading for reading in readings}
        self._haystacks = [(reading, Haystack(reading.text)) for reading in distinct.values()]

    def find_text(self, text: str) -> list[Stretch]:
        return sorted({reading.to_page(*place) for reading, words in self._haystacks for place in words.find(text)})

    def find_meaning(self, name: str, value: str) -> list[Stretch]:
        found = {reading.to_page(*place) for reading, index in self._indexes for place in index.find(name, value)}
        return sorted(found)

    def text_at(self, place: Stretch) -> str:
        start, end = place
        if self._page:
            return visible_text(self._page, start, end).text
        start, end = self._seen.from_page(start, end)
        return self._seen.text[start:end]

    def is_unseen(self, place: Stretch) -> bool:
        return self._page is not None and is_unseen(self._page, *place)

    @cached_property
    def _indexes(self) -> list[tuple[VisibleText, ValueIndex]]:
        return [(reading, ValueIndex(reading.text, self._meanings)) for reading, _ in self._haystacks]
