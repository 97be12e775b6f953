"""The pretrained sentence model: fetching it, and the vectors that it gives texts, each computed once.

Topics work without it, so no failure here is raised. FIELDMARK_SENTENCE_MODEL is `off`, or a folder that has a model.
"""

import hashlib
import logging
import math
import os
import re
import threading
import time
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from crawlers.topics.encoder import Encoder

SETTING = "FIELDMARK_SENTENCE_MODEL"
HOST = "huggingface.co"
NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
FILE_SIZES = {"config.json": 645, "tokenizer.json": 9_081_518, "model.safetensors": 470_641_600}
MEGABYTES = round(sum(FILE_SIZES.values()) / 1e6)

SECONDS_TO_ANSWER = 10
SECONDS_BETWEEN_TRIES = 3600
# More than the encoder reads of any text.
OPENING_CHARACTERS = 1000
CACHED_VECTORS = 20_000

logger = logging.getLogger(__name__)


class State(StrEnum):
    OFF = "off"
    ABSENT = "absent"
    FETCHING = "fetching"
    READY = "ready"
    FAILED = "failed"


class VectorStore(Protocol):
    """Keeps vectors beyond the process. A key has 32 characters, and stands for a model and a text's opening."""

    def get(self, keys: list[str]) -> dict[str, bytes]: ...

    def put(self, vectors: dict[str, bytes]) -> None: ...


_store: ContextVar[VectorStore | None] = ContextVar("vector_store", default=None)
_cached: dict[str, bytes] = {}
_encoding = threading.Lock()
# When and why this process last failed to fetch or to run the model, by the value of the setting.
_failures: dict[str, tuple[float, str]] = {}


def vectors(texts: Sequence[str], model: str) -> list[list[float]]:
    """Return each text's unit vector, or nothing unless the model with this fingerprint is at hand."""
    if not model or model != fingerprint():
        return []
    openings = [text[:OPENING_CHARACTERS].encode(errors="replace") for text in texts]
    keys = [_digest(model.encode() + opening) for opening in openings]
    found = {key: vector for key in keys if (vector := _cached.get(key))}
    missing = {key: opening for key, opening in zip(keys, openings, strict=True) if key not in found}
    store = _store.get()
    if store and missing:
        found |= store.get(list(missing))
    new = _encoded({key: opening for key, opening in missing.items() if key not in found})
    if store and new:
        store.put(new)
    found |= new
    if len(_cached) + len(missing) > CACHED_VECTORS:
        _cached.clear()
    _cached.update(found)
    if not found.keys() >= set(keys):
        return []
    return [_unit(found[key]) for key in keys]


@contextmanager
def kept_in(store: VectorStore) -> Iterator[None]:
    """Look vectors up in a store, and add the new ones to it."""
    token = _store.set(store)
    try:
        yield
    finally:
        _store.reset(token)


def fingerprint() -> str:
    """Return what tells the model that is at hand from any other, or "" if there is none."""
    folder = _folder()
    if folder is None or _own_failure():
        return ""
    try:
        return _fingerprint_of(folder)
    except OSError as error:
        _fail(f"The sentence model in {folder} cannot be read: {error.strerror}.")
        return ""


def state() -> State:
    """Say whether the model can be used, without loading or fetching it."""
    if _setting().lower() == "off":
        return State.OFF
    if fingerprint():
        return State.READY
    if not _setting() and _is_being_fetched():
        return State.FETCHING
    if failure():
        return State.FAILED
    return State.ABSENT


def failure() -> str:
    """Say why the model could not be fetched or run within the last hour, or return ""."""
    if _own_failure() or _setting():
        return _own_failure()
    with suppress(OSError):
        if time.time() - _failure_note().stat().st_mtime < SECONDS_BETWEEN_TRIES:
            return _failure_note().read_text("utf-8")
    return ""


def fetch(again: bool = False) -> bool:
    """Download the model if that is still to be done, and return whether it can be used.

    After a failure, a process tries again only when an hour has passed, or when it is told to.
    """
    if again:
        _failures.clear()
    if not _setting() and not _own_failure() and not fingerprint():
        _download()
    return bool(fingerprint())


def _download() -> None:
    hub = _hub()
    try:
        with _download_lock():
            # Another process may have done it meanwhile.
            if _folder():
                return
            # A download would try for minutes to reach a hub that is not there.
            address = hub.hf_hub_url(NAME, "config.json", revision=REVISION)
            hub.get_hf_file_metadata(address, token=False, timeout=SECONDS_TO_ANSWER)
            logger.warning(
                f"Fetching a sentence model for topics, once: {NAME}, {MEGABYTES} MB from {HOST}. "
                f"No text is sent. {SETTING}=off does without it."
            )
            for name, size in FILE_SIZES.items():
                is_damaged = _fetched_size(name) not in (None, size)
                hub.hf_hub_download(NAME, name, revision=REVISION, token=False, force_download=is_damaged)
            if not _folder():
                raise ValueError("the files are not whole")
            _failure_note().unlink(missing_ok=True)
    # The client raises errors of its own, of two HTTP libraries and of the disk.
    except Exception as error:
        _fail(f"The sentence model could not be fetched from {HOST}: {_cause(error)}.")
        with suppress(OSError):
            _failure_note().write_text(_own_failure(), "utf-8")


def _encoded(openings: dict[str, bytes]) -> dict[str, bytes]:
    folder = _folder()
    encoded = {}
    try:
        for key, opening in openings.items():
            with _encoding:
                encoded[key] = _encoder(folder).encode(opening.decode())
    # Damaged files fail in many ways, and the tokenizer raises no class of its own.
    except Exception as error:
        _fail(f"The sentence model in {folder} cannot be used: {_cause(error)}.")
    return encoded


@cache
def _encoder(folder: Path) -> "Encoder":
    from crawlers.topics.encoder import Encoder

    return Encoder(folder)


def _unit(vector: bytes) -> list[float]:
    values = array("b", vector)
    length = math.hypot(*values)
    return [value / length for value in values]


def _setting() -> str:
    return os.environ.get(SETTING, "").strip()


def _folder() -> Path | None:
    """Return the operator's folder, or that of a whole download."""
    if _setting().lower() == "off":
        return None
    if _setting():
        return Path(_setting())
    if all(_fetched_size(name) == size for name, size in FILE_SIZES.items()):
        return _hub_snapshot()
    return None


def _fetched_size(name: str) -> int | None:
    try:
        return (_hub_snapshot() / name).stat().st_size
    except OSError:
        return None


@cache
def _fingerprint_of(folder: Path) -> str:
    """Go by the end of each file, since reading them whole takes seconds."""
    ends = b""
    for name in FILE_SIZES:
        with (folder / name).open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 65536))
            ends += file.read()
    return _digest(ends)


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=16).hexdigest()


@cache
def _hub() -> Any:
    # The client reads this when it is imported.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub.constants

    return huggingface_hub


def _hub_snapshot() -> Path:
    return Path(_hub().constants.HF_HUB_CACHE, f"models--{NAME.replace('/', '--')}", "snapshots", REVISION)


def _failure_note() -> Path:
    """Return the file by which the other processes of this machine learn of a failed download."""
    return Path(_hub().constants.HF_HUB_CACHE, ".locks", "fieldmark-failure.txt")


def _download_lock() -> Any:
    from filelock import FileLock

    return FileLock(_failure_note().with_name("fieldmark.lock"))


def _is_being_fetched() -> bool:
    try:
        with _download_lock().acquire(blocking=False):
            return False
    except OSError as error:
        return isinstance(error, TimeoutError)


def _fail(reason: str) -> None:
    _failures[_setting()] = (time.monotonic(), reason)
    logger.warning(f"{reason} Topics go by words alone.")


def _own_failure() -> str:
    moment, reason = _failures.get(_setting(), (0, ""))
    if time.monotonic() - moment < SECONDS_BETWEEN_TRIES:
        return reason
    return ""


def _cause(error: Exception) -> str:
    """Return the first sentence of an error, without addresses, which are long and may hold a password."""
    message = re.sub(r"https?://\S*[^\s:.]", "its address", str(error).strip())
    return re.split(r"\n|\.\s|\.$", message)[0] or type(error).__name__
