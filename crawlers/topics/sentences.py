"""The pretrained sentence model: where it comes from, and the vector that it gives a text.

Topics work without it. FIELDMARK_SENTENCE_MODEL switches it off, or names a folder that has it.
"""

from enum import StrEnum

SETTING = "FIELDMARK_SENTENCE_MODEL"
NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
FILES = ("tokenizer.json", "model.safetensors")
MEGABYTES = 480
SECONDS_BETWEEN_TRIES = 3600


class State(StrEnum):
    OFF = "off"
    ABSENT = "absent"
    FETCHING = "fetching"
    READY = "ready"
    FAILED = "failed"


def state() -> State:
    """Say whether the model can be used, without loading or fetching it."""
    return State.OFF


def fetch() -> bool:
    """Download the model if that is still to be done, and return whether it can be used."""
    return False
