"""How a page of records is sorted and filtered: read from its address, and offered as links and small forms.

The address has `sort`, `order` and `state`, and for each field any of `contains.NAME`, `is.NAME`, `not.NAME`,
`empty.NAME`, `from.NAME` and `to.NAME`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict

from crawlers.collections.view import FIRST_SEEN
from crawlers.patterns.marks import quote
from crawlers.values.comparing import FieldFilter
from webapp.services.exports.selection import RecordQuery

TESTS = ("contains", "is", "not", "empty", "from", "to")
EMPTINESS = {"yes": True, "no": False}
STATE_LABELS = {
    "": "All published",
    "listed": "On the source",
    "gone": "Gone from the source",
    "corrected": "Corrected",
    "withdrawn": "Withdrawn by hand",
}


@dataclass(frozen=True, slots=True)
class BoundKind:
    """What the ends of a range are entered as."""

    input_type: str
    parser: forms.Field
    example: str


_DAYS = BoundKind("date", forms.DateField(input_formats=["%Y-%m-%d"]), "2027-01-16")
_AMOUNTS = BoundKind("number", forms.DecimalField(max_digits=30), "12.5")
BOUND_KINDS = {
    "date": _DAYS,
    "datetime": _DAYS,
    "time": BoundKind("time", forms.TimeField(input_formats=["%H:%M"]), "20:30"),
    "number": _AMOUNTS,
    "price": _AMOUNTS,
}


@dataclass(frozen=True, slots=True)
class ColumnHead:
    name: str
    # None for a column of texts.
    bounds: BoundKind | None
    # "ascending", "descending", or blank if the records are not sorted by it.
    order: str
    # The address for each of those three.
    addresses: dict[str, str]
    # By test: what it is filtered by.
    filtered_by: dict[str, str]
    # What its filter's form must carry along.
    other_parameters: dict[str, str]

    @property
    def is_field(self) -> bool:
        return self.name != FIRST_SEEN

    @property
    def label(self) -> str:
        return self.name if self.is_field else "First seen"

    @property
    def order_names(self) -> dict[str, str]:
        if self.bounds is None:
            return {"ascending": "A to Z", "descending": "Z to A"}
        if self.bounds is _AMOUNTS:
            return {"ascending": "lowest first", "descending": "highest first"}
        return {"ascending": "earliest first", "descending": "latest first"}

    @property
    def next_address(self) -> str:
        """A click on the heading sorts up, then down, and then goes back to the source's order."""
        following = {"": "ascending", "ascending": "descending", "descending": ""}
        return self.addresses[following[self.order]]

    @property
    def unfiltered_address(self) -> str:
        return _address(self.other_parameters)


class RecordQueryForm:
    """What cannot be understood is left out, with a sentence in `problems`, so that an old bookmark still opens."""

    state_labels = STATE_LABELS

    def __init__(self, given: QueryDict, types: Mapping[str, str]) -> None:
        self._types = types
        self.problems: list[str] = []
        self._parameters: dict[str, str] = {}
        for parameter in given:
            try:
                value = self._cleaned(parameter, given.get(parameter, "").strip())
            except forms.ValidationError as error:
                self.problems.extend(error.messages)
                continue
            if value:
                self._parameters[parameter] = value
        self.filtered = [head for head in map(self.head, types) if head.filtered_by]
        self.query = RecordQuery(
            filters=tuple(map(_filter_of, self.filtered)),
            state=self._parameters.get("state", ""),
            sort=self._parameters.get("sort", ""),
            is_descending=self._parameters.get("order") == "descending",
        )

    @property
    def sorted_head(self) -> ColumnHead | None:
        return self.head(self.query.sort) if self.query.sort else None

    @property
    def is_narrowed(self) -> bool:
        return bool(self.query.filters or self.query.state)

    @property
    def parameters_but_state(self) -> dict[str, str]:
        return self._without("state")

    def head(self, name: str) -> ColumnHead:
        order = ""
        if self._parameters.get("sort") == name:
            order = self._parameters.get("order", "ascending")
        unsorted = self._without("sort", "order")
        addresses = {
            "": _address(unsorted),
            "ascending": _address(unsorted | {"sort": name}),
            "descending": _address(unsorted | {"sort": name, "order": "descending"}),
        }
        own = {f"{test}.{name}": test for test in TESTS}
        filtered_by = {test: self._parameters[key] for key, test in own.items() if key in self._parameters}
        bounds = BOUND_KINDS.get(self._types.get(name, "text"))
        return ColumnHead(name, bounds, order, addresses, filtered_by, self._without(*own))

    def _cleaned(self, parameter: str, value: str) -> str:
        test, _, name = parameter.partition(".")
        if not value:
            return ""
        if parameter == "sort":
            self._check_field(value, "the records are not sorted by it")
            return value
        if parameter == "state":
            return value if value in STATE_LABELS else ""
        if parameter == "order":
            return value if value == "descending" else ""
        if test not in TESTS:
            return ""
        self._check_field(name, "its filter is left out")
        if test == "empty":
            return value if value in EMPTINESS else ""
        if test in ("from", "to"):
            return self._bound(name, value)
        return value

    def _check_field(self, name: str, consequence: str) -> None:
        if name not in self._types:
            raise forms.ValidationError(f"There is no field named {quote(name)}, so {consequence}.")

    def _bound(self, name: str, value: str) -> str:
        """Give the normal form of one end of a range."""
        kind = BOUND_KINDS.get(self._types[name])
        if kind is None:
            raise forms.ValidationError(f"{quote(name)} holds no dates or numbers, so its range is left out.")
        try:
            bound = kind.parser.clean(value)
        except forms.ValidationError:
            problem = f"{quote(value)} is not a {kind.input_type} like {kind.example}, so that filter is left out."
            raise forms.ValidationError(problem) from None
        if kind.input_type == "number":
            return f"{bound:f}"
        if kind.input_type == "time":
            return f"{bound:%H:%M}"
        return str(bound)

    def _without(self, *left_out: str) -> dict[str, str]:
        return {parameter: value for parameter, value in self._parameters.items() if parameter not in left_out}


def _filter_of(head: ColumnHead) -> FieldFilter:
    given = head.filtered_by
    return FieldFilter(
        head.name,
        contains=given.get("contains", ""),
        equals=given.get("is", ""),
        is_not=given.get("not", ""),
        is_empty=EMPTINESS.get(given.get("empty", "")),
        lowest=given.get("from", ""),
        highest=given.get("to", ""),
    )


def tests_of(wanted: FieldFilter) -> dict[str, str]:
    """Give a filter as its form has it."""
    emptiness = next((word for word, is_empty in EMPTINESS.items() if is_empty == wanted.is_empty), "")
    values = (wanted.contains, wanted.equals, wanted.is_not, emptiness, wanted.lowest, wanted.highest)
    return dict(zip(TESTS, values, strict=True))


def _address(parameters: Mapping[str, str]) -> str:
    return f"?{urlencode(parameters)}"
