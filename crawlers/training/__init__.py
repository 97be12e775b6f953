"""The examples that a person has marked, and the sample that they were marked on.

They are the truth from which a crawler's extractor can always be rebuilt.
"""

from crawlers.training.extractors import detail_extractor_of, extractor_of, list_extractor_of
from crawlers.training.from_definition import training_set_of
from crawlers.training.storage import marks_to_data, row_from_data, row_to_data, sample_to_data, training_set_from_data
from crawlers.training.training_set import AUTOMATIC, SAMPLE_ROWS, Snapshot, TrainingExample, TrainingSet

__all__ = [
    "AUTOMATIC",
    "SAMPLE_ROWS",
    "Snapshot",
    "TrainingExample",
    "TrainingSet",
    "detail_extractor_of",
    "extractor_of",
    "list_extractor_of",
    "marks_to_data",
    "row_from_data",
    "row_to_data",
    "sample_to_data",
    "training_set_from_data",
    "training_set_of",
]
