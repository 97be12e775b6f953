"""What a person has taught a crawler. It is the truth from which its extractor can always be rebuilt."""

from crawlers.training.editing import add_mark
from crawlers.training.storage import (
    row_from_data,
    row_to_data,
    sample_to_data,
    teaching_to_data,
    training_set_from_data,
)
from crawlers.training.teaching import detail_extractor_of, extractor_of, list_extractor_of, training_set_of
from crawlers.training.training_set import AUTOMATIC, SAMPLE_ROWS, Snapshot, TrainingSet

__all__ = [
    "AUTOMATIC",
    "SAMPLE_ROWS",
    "Snapshot",
    "TrainingSet",
    "add_mark",
    "detail_extractor_of",
    "extractor_of",
    "list_extractor_of",
    "row_from_data",
    "row_to_data",
    "sample_to_data",
    "teaching_to_data",
    "training_set_from_data",
    "training_set_of",
]
