"""What a person has taught a crawler. It is the truth from which its extractor can always be rebuilt."""

from crawlers.training.editing import add_mark
from crawlers.training.lesson import AUTOMATIC, SAMPLE_ROWS, Copy, Lesson
from crawlers.training.storage import (
    lesson_from_data,
    row_from_data,
    row_to_data,
    sample_to_data,
    teaching_to_data,
)
from crawlers.training.teaching import detail_extractor_of, extractor_of, lesson_of, list_extractor_of

__all__ = [
    "AUTOMATIC",
    "SAMPLE_ROWS",
    "Copy",
    "Lesson",
    "add_mark",
    "detail_extractor_of",
    "extractor_of",
    "lesson_from_data",
    "lesson_of",
    "list_extractor_of",
    "row_from_data",
    "row_to_data",
    "sample_to_data",
    "teaching_to_data",
]
