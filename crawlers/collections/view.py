"""What a collection shows: its filters, order and columns."""

from dataclasses import dataclass, field

from crawlers.values.comparing import FieldFilter


@dataclass(frozen=True, slots=True)
class CollectionColumn:
    name: str
    type: str = "text"
    # One that is not chosen is still lined up, for filters and merging.
    is_chosen: bool = True
    # By crawler id: the field that a person put in this column, or "" for none. Other crawlers go by the proposals.
    fields: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class CollectionView:
    """It is stored with `crawlers.serialization`. By default: every record, with all its fields."""

    upcoming: bool = False
    filters: tuple[FieldFilter, ...] = ()
    sort: str = ""
    is_descending: bool = False
    # With none, the proposed ones.
    columns: tuple[CollectionColumn, ...] = ()
    shows_link: bool = True
    shows_image: bool = True
    merge: bool = True
