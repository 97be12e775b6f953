"""The sample in a definition file: the rows and the copies of pages that its examples were marked on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from crawlers.errors import FieldmarkError
from crawlers.pages.next_link import NextLink
from crawlers.patterns.marks import check_field_name
from crawlers.training.storage import sample_to_data, teaching_to_data, training_set_from_data
from crawlers.training.training_set import AUTOMATIC, TrainingSet
from crawlers.values import TYPES

FORMAT = 2

_UNTAUGHT: dict[str, Any] = {
    "marks": [],
    "page_marks": [],
    "types": [],
    "dismissed": [],
    "next_link": None,
    "language": "",
    "answers": {},
}


@dataclass(frozen=True, slots=True)
class Sample:
    # Without marks: those come from the examples, which a person may have edited.
    training_set: TrainingSet
    next_link: NextLink | None
    # The fields whose types were taken from their values.
    guessed: tuple[str, ...]
    # Exported before rows kept their own fields, so from a crawler that had the marked ones only.
    predates_own_fields: bool


def write_sample(training_set: TrainingSet) -> dict[str, Any]:
    guessed = sorted(
        name for name in training_set.marked_fields if training_set.types.get(name, AUTOMATIC) == AUTOMATIC
    )
    next_link = teaching_to_data(training_set)["next_link"]
    return {"format": FORMAT, "guessed": guessed, "next_link": next_link, **sample_to_data(training_set)}


def read_sample(data: Mapping[str, Any]) -> Sample:
    try:
        training_set = training_set_from_data(data, _UNTAUGHT | {"next_link": data.get("next_link")})
        guessed = tuple(data.get("guessed", ()))
        sample = Sample(replace(training_set, next_link=None), training_set.next_link, guessed, "format" not in data)
        _check(sample)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise FieldmarkError(
            'The "sample" is damaged. Export the definition again, or remove "sample" to learn from the source.'
        ) from None
    return sample


def _check(sample: Sample) -> None:
    """The file may be from anywhere, and what passes here is stored."""
    document, copies = sample.training_set.sample, sample.training_set.snapshots
    texts = [document.url, document.title, document.language or "", *sample.guessed]
    texts += [sample.next_link.text, sample.next_link.name] if sample.next_link else []
    texts += [text for copy in copies for text in (copy.url, copy.source)]
    moments = [document.fetched_at, *(copy.fetched_at for copy in copies)]
    for row in document.rows:
        texts += [*row.parts, *row.parts.values(), row.doubt, *row.headings, *row.offsets, *row.offsets.values()]
        texts += [
            text for text in (row.link, row.published, row.guid, row.image, row.previous_date) if text is not None
        ]
        moments += [row.fetched_at] if row.fetched_at else []
    for name in document.fields:
        check_field_name(name)
    is_sound = (
        all(b"\0" not in text.encode() for text in texts)
        and all(moment.tzinfo and 1970 <= moment.year < 9000 for moment in moments)
        and all(kind in TYPES for kind in document.fields.values())
        and all(isinstance(copy.is_detail, bool) for copy in copies)
        and all(isinstance(offset, int) for row in document.rows for offset in row.place or ())
    )
    if not is_sound:
        raise ValueError
