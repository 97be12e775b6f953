"""What can be told about a column: from what the source calls it, from how it is set, and from its texts."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from statistics import median

from crawlers.column_types import JUDGED_TEXTS, are_days_in_order, column_type, type_meant_by
from crawlers.data_fields import labels_of
from crawlers.field_meanings import meanings_of
from crawlers.formats import Element
from crawlers.formats.data.roles import FEWEST_ROWS_FOR_A_CONSTANT
from crawlers.formats.limits import spread
from crawlers.formats.links import is_web_address
from crawlers.formats.page import HEADING_TAGS
from crawlers.formats.parts import MAIN_PARTS
from crawlers.suggestions.naming.markup_names import telling_names
from crawlers.suggestions.naming.wording import (
    LONGEST_NAME,
    calendar_part,
    evident_meaning,
    meaning_of_numbers,
    meaning_of_texts,
)
from crawlers.suggestions.tables import Cell, Column, Table
from crawlers.values import fits
from crawlers.values.context import DATE_TYPES

# The share of a column's cells that must have a trait for the column to have it.
MOST = 0.6
# So many elements around a cell say how it is set, as in <h3><a><span>.
NEAR_ELEMENTS = 4
# So much text before and after a cell may say what it is.
NEAR_TEXT = 30
TELLING_CLASSES = 2

_LEADING_WORDS = re.compile(r"[^\W\d_]+(?: [^\W\d_]+)?(?=:| ?\W? ?\d)")
_MAY_BE_A_MOMENT = re.compile(r"(?=.{3,40}$)(?:\D*(?<!\d)(?:\d\d?|(?:19|20)\d\d)(?!\d))+\D*", re.DOTALL)
_STATED_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_WORD = re.compile(r"[^\W\d_]{2}")
_UNIT = re.compile(r" ?([^\W\d_]{2,})")


class Clues:
    """One column of a table, judged by some of its cells."""

    def __init__(self, table: Table, column: Column) -> None:
        self.table = table
        self.column = column
        self.rows = spread(list(column.cells), JUDGED_TEXTS)
        self.cells = [column.cells[row] for row in self.rows]
        self.texts = [cell.whole_text for cell in self.cells]
        if column.is_list:
            self.texts = [item.text for cell in self.cells for item in (cell, *cell.further)]
        self.fullness = len(column.cells) / table.row_count
        self.variety = len(set(self.texts)) / len(self.texts)
        self.length = median(map(len, self.texts))

    def mostly(self, has_trait: Callable[[str], object]) -> bool:
        return sum(bool(has_trait(text)) for text in self.texts) >= MOST * len(self.texts)

    @cached_property
    def is_constant(self) -> bool:
        is_long_enough = self.table.row_count >= FEWEST_ROWS_FOR_A_CONSTANT
        return is_long_enough and len(set(self.texts)) == 1 and len(set(self.column.texts)) == 1

    @cached_property
    def is_shared(self) -> bool:
        """Whether one cell serves several rows of a page, as the heading of a group does."""
        cells = self.column.cells.values()
        return self.is_on_page and len({cell.start for cell in cells}) < len(cells)

    @cached_property
    def is_piece(self) -> bool:
        """Whether it was cut out of a longer text of a feed or of data."""
        return not self.is_on_page and any([*self.texts_before, *self._texts_after])

    @cached_property
    def is_on_page(self) -> bool:
        return self.table.document.page is not None and not self.column.own_field

    @cached_property
    def is_words(self) -> bool:
        return self.type == "text" and self.mostly(
            lambda text: sum(map(str.isalpha, text)) > sum(map(str.isdigit, text))
        )

    # What it is called

    @cached_property
    def caption(self) -> str:
        """What a visitor sees it called. A label stands nearer to it than a heading."""
        caption = self.column.label or self.column.heading
        if self.is_extra_part:
            [caption] = labels_of([self.cells[0].part.replace("/", ".")]).values()
        return " ".join(caption.strip(" :：*#").split()) or caption

    @cached_property
    def has_own_caption(self) -> bool:
        """A heading that stands above several texts is the first one's."""
        first = next((one for one in self.table.columns if one.heading == self.column.heading), self.column)
        return bool(self.caption) and (self.caption != self.column.heading or first.cells is self.column.cells)

    @cached_property
    def is_extra_part(self) -> bool:
        """Whether it is a value that a feed has beside the usual ones, such as `ev:location`."""
        document = self.table.document
        is_in_feed = not (document.page or document.list_path or document.fields)
        return is_in_feed and not self.column.label and self.cells[0].part not in MAIN_PARTS

    @cached_property
    def markup_names(self) -> list[str]:
        """Its keys or its telling class names, the nearest first."""
        if not self.is_on_page:
            return list(self.column.markup_names)
        properties = self._usual(element.get("itemprop") for element in self._tight_elements)
        others = [other for other in self.table.columns if other.markup_names != self.column.markup_names]
        shared = {name for other in others for name in other.markup_names}
        names = [properties, *(name for name in self.column.markup_names if name not in shared)]
        if self.is_in("time"):
            names.append("date-time")
        return telling_names(names)

    @cached_property
    def has_telling_markup(self) -> bool:
        """Whether the source names its elements for what they hold, so that an unknown name is worth taking."""
        if not self.is_on_page:
            return not self.is_piece
        nearest = {name for column in self.table.columns for name in telling_names(column.markup_names)[:1]}
        return sum(bool(meanings_of(name)) for name in nearest) >= TELLING_CLASSES

    @cached_property
    def unit(self) -> str:
        """The word that follows each of its numbers, as in "37 points"."""
        if not all(map(str.isdecimal, self.texts)):
            return ""
        units = map(_UNIT.match, self._texts_after)
        return self._usual(unit[1] for unit in units if unit)

    @cached_property
    def stated_meanings(self) -> list[tuple[str, str]]:
        """What its names may mean, each with that name, the surest first."""
        leads = (_LEADING_WORDS.match(text) for text in self.texts)
        lead = self._usual(found[0] for found in leads if found)
        names = [self.column.own_field, self.caption, lead, *self.markup_names]
        return [(meaning, name) for name in names for meaning in meanings_of(name)]

    @cached_property
    def type(self) -> str:
        document = self.table.document
        if self.column.type:
            return self.column.type
        if self.column.is_address or all(map(is_web_address, self.texts)):
            return "link"
        if self.column.own_field in document.fields:
            return document.fields[self.column.own_field]
        surest = [meaning for meaning, name in self.stated_meanings if name == self.stated_meanings[0][1]]
        type = column_type(self.texts, surest, document.language)
        # The page gives the day for a text such as "2 hours ago".
        days = [element for element in self._tight_elements if _STATED_DAY.match(element.get("datetime"))]
        if type == "text" and len(days) == len(self.cells) and self.mostly(_MAY_BE_A_MOMENT.fullmatch):
            return "date"
        return type

    @cached_property
    def stated_meaning(self) -> str:
        """The surest of its names' meanings that its values allow. A name that it has for visitors decides alone."""
        has_own_name = self.column.label or (self.caption and self.table.document.page)
        for meaning, name in self.stated_meanings:
            is_overruled = has_own_name and name in self.markup_names and self.type in ("text", "link")
            if self._allows(meaning) and not is_overruled:
                return meaning
        return ""

    @cached_property
    def meaning(self) -> str:
        """What it holds, by its names or else by its values. Blank if nothing tells."""
        meaning = evident_meaning(self.texts) or self.stated_meaning or self.calendar_part
        if meaning:
            return meaning
        if self.type in DATE_TYPES:
            return "date"
        if self.type in ("time", "price", "link"):
            return self.type
        # An old list's weekdays suit none of the years around today, so its dates stay text.
        if self.mostly(lambda text: _WORD.search(text) and fits(text, "date", self.table.document.language)):
            return "date"
        if are_days_in_order(self.texts):
            return "date"
        return self.apparent_meaning

    @cached_property
    def apparent_meaning(self) -> str:
        """What its words say that it is."""
        if all(map(str.isdecimal, self.texts)) and meaning_of_numbers(self.texts_before):
            return meaning_of_numbers(self.texts_before)
        if self.type == "text":
            return meaning_of_texts(self.texts, self.texts_before)
        return ""

    @cached_property
    def calendar_part(self) -> str:
        return calendar_part(self.texts, self.table.document.language)

    def _allows(self, meaning: str) -> bool:
        meant = type_meant_by(meaning)
        if self.type in DATE_TYPES:
            return meant == "date"
        if self.type in ("time", "price"):
            return meant == self.type
        if self.type == "link":
            return meaning in ("image", "tickets")
        if meant in ("date", "time"):
            # A date that cannot be read is still the date, but a day's number or a weekday is not.
            return self.type == "text" and self.mostly(_MAY_BE_A_MOMENT.fullmatch) and not self.calendar_part
        if self.type == "number":
            return meaning in ("number", "docket", "age", "rating", "duration", "price", "salary")
        if meaning in ("number", "docket", "phone", "postcode") and not self.caption:
            return self.mostly(lambda text: any(map(str.isdecimal, text)))
        if meaning == "category":
            return self.length <= LONGEST_NAME or bool(self.caption)
        if meaning == "description" and self.is_piece:
            # All that is cut out of a feed's summary has that name.
            return self.length > NEAR_TEXT or bool(self.caption)
        return meaning not in ("link", "image")

    # How it is set

    @cached_property
    def texts_before(self) -> list[str]:
        return [text[max(0, cell.start - NEAR_TEXT) : cell.start] for cell, text in self._cells_in_their_texts()]

    @cached_property
    def _texts_after(self) -> list[str]:
        return [text[cell.end : cell.end + NEAR_TEXT] for cell, text in self._cells_in_their_texts()]

    def _cells_in_their_texts(self) -> Iterator[tuple[Cell, str]]:
        document = self.table.document
        for row, cell in zip(self.rows, self.cells, strict=True):
            if document.page and self.is_on_page:
                yield cell, document.page.text
            else:
                yield cell, document.rows[row].parts.get(cell.part, "")

    @cached_property
    def _elements(self) -> list[list[Element]]:
        """For each cell on a page: the elements around it, the nearest first."""
        page = self.table.document.page
        if page is None or not self.is_on_page:
            return []
        return [list(islice(page.around(cell.start, cell.end).ancestors(), NEAR_ELEMENTS)) for cell in self.cells]

    @cached_property
    def _tight_elements(self) -> list[Element]:
        """The elements that hold little more than a cell."""
        tight = []
        for cell, elements in zip(self.cells, self._elements, strict=False):
            tight += [element for element in elements if element.end - element.start <= 2 * len(cell.text)]
        return tight

    def is_in(self, *tags: str) -> bool:
        return sum(element.tag in tags for element in self._tight_elements) >= MOST * len(self.cells)

    @cached_property
    def heading_level(self) -> int:
        """1 to 6 if it stands in a heading, and otherwise 0."""
        tags = (element.tag for elements in self._elements for element in elements if element.tag in HEADING_TAGS)
        return int(self._usual(tags).lstrip("h") or 0)

    @cached_property
    def addresses(self) -> list[str]:
        """Where its cells lead, if they are links."""
        if not self.is_in("a"):
            return []
        return [element.get("href") for element in self._tight_elements if element.tag == "a"]

    def _usual(self, values: Iterable[str]) -> str:
        """Give the value that most cells have. Blank if there is none."""
        counts = Counter(filter(None, values)).most_common(1)
        return next((value for value, count in counts if count >= MOST * len(self.cells)), "")
