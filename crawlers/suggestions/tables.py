"""A list as it looks before anything is marked: rows, and the columns that their texts line up in."""

from dataclasses import dataclass, field

from crawlers.formats import Document


@dataclass(frozen=True, slots=True)
class Cell:
    """A stretch of one part of a row. On a page the part is PAGE, and the stretch is of the page's text."""

    part: str
    start: int
    end: int
    text: str
    # The further pieces of its value, or the further items of a list. They are not in `text`.
    further: tuple["Cell", ...] = ()

    @property
    def whole_text(self) -> str:
        return " ".join(piece.text for piece in (self, *self.further))


@dataclass(frozen=True, slots=True)
class Column:
    # By row number. A row may lack one. The cells of a table's columns do not overlap.
    cells: dict[int, Cell]
    # What the source calls it: the heading of a table's column, and the words that stand before each value.
    heading: str = ""
    label: str = ""
    # Its class names, or the keys that lead to it, the nearest first.
    markup_names: tuple[str, ...] = ()
    # Whether its value is the address that its words lead to, and not the words.
    is_address: bool = False
    is_list: bool = False
    # Whether it is known to be one thing, and so is not cut.
    is_whole: bool = False
    # Its type, if the source leaves no doubt about that.
    type: str = ""
    # Whether it is one of the many values of data that are of little use, which come last.
    is_spare: bool = False
    # The field that the rows bring themselves, as a calendar's do. Under that name it needs no marks.
    own_field: str = ""

    @property
    def texts(self) -> list[str]:
        return [cell.whole_text for cell in self.cells.values()]


@dataclass(frozen=True, slots=True)
class Table:
    # Unless it is a page, the table's rows are its rows.
    document: Document
    row_count: int
    columns: list[Column]
    # How a person tells it from the source's other lists.
    label: str = ""


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    type: str
    column: Column


@dataclass(frozen=True, slots=True)
class FieldNames:
    """What a person calls their fields. Each name has its type."""

    # Those of their other crawlers, the most used first.
    known: dict[str, str] = field(default_factory=dict)
    # Those that they ask for. If there are any, no others are suggested.
    wanted: dict[str, str] = field(default_factory=dict)
