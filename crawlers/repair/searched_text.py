"""The text in which a repair looks for known values. On a page that is what a visitor sees, as the values were."""

from functools import cached_property

from crawlers.facts import Haystack
from crawlers.formats import Page
from crawlers.repair.meanings import Meanings, Stretch, ValueIndex
from crawlers.visible.text import is_unseen, searchable_text, visible_text


class SearchedText:
    """Every place that it takes or gives is one in `text`, which for a page is the flattened one."""

    def __init__(self, text: str, page: Page | None, meanings: Meanings, reads_unseen: bool) -> None:
        """With `reads_unseen`, some field is for hidden or struck text, so values are looked for there too."""
        self.text = text
        self._page = page
        self._meanings = meanings
        self._visible = None
        self._haystack = Haystack(text)
        self._flattened = None
        if page and searchable_text(page).changes:
            self._visible = searchable_text(page)
            self._flattened = self._haystack if reads_unseen else None
            self._haystack = Haystack(self._visible.text)

    def find_text(self, text: str) -> list[Stretch]:
        places = self._on_page(list(self._haystack.find(text)))
        if self._flattened:
            return sorted({*places, *self._flattened.find(text)})
        return places

    def find_meaning(self, name: str, value: str) -> list[Stretch]:
        return self._on_page(self._value_index.find(name, value))

    def text_at(self, place: Stretch) -> str:
        start, end = place
        if self._page:
            return visible_text(self._page, start, end).text
        return self.text[start:end]

    def is_unseen(self, place: Stretch) -> bool:
        return self._page is not None and is_unseen(self._page, *place)

    @cached_property
    def _value_index(self) -> ValueIndex:
        return ValueIndex(self._haystack.text, self._meanings)

    def _on_page(self, places: list[Stretch]) -> list[Stretch]:
        if self._visible is None:
            return places
        return [self._visible.to_page(*place) for place in places]
