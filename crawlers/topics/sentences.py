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
from typing import TYPE_CHECKING, Protocol

from crawlers.topics import hub

if TYPE_CHECKING:
    from crawlers.topics.encoder import Encoder

SETTING = "FIELDMARK_SENTENCE_MODEL"

# A caller waits for a download only while it brings this much in each such time. The client writes 10 MB at once.
LEAST_BYTES = 5_000_000
SECONDS_OF_PATIENCE = 20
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
_starting = threading.Lock()
_download_thread: threading.Thread | None = None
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
    if not _setting() and hub.is_downloading():
        return State.FETCHING
    if failure():
        return State.FAILED
    return State.ABSENT


def failure() -> str:
    """Say why the model could not be fetched or run within the last hour, or return ""."""
    if _own_failure() or _setting():
        return _own_failure()
    with suppress(OSError):
        if time.time() - hub.failure_note().stat().st_mtime < SECONDS_BETWEEN_TRIES:
            return hub.failure_note().read_text("utf-8")
    return ""


def fetch(again: bool = False) -> bool:
    """Download the model if that is still to be done, and return whether it can be used.

    A download that is slow or stands still is not waited for, and goes on for as long as the process lives.
    """
    start_fetching(again)
    while _download_thread and _download_thread.is_alive() and not _own_failure():
        before = hub.downloaded_bytes()
        _download_thread.join(max(SECONDS_OF_PATIENCE, hub.client().constants.HF_HUB_DOWNLOAD_TIMEOUT))
        if _download_thread.is_alive() and hub.downloaded_bytes() - before < LEAST_BYTES:
            _fail_download("the download is too slow to wait for")
    return bool(fingerprint())


def start_fetching(again: bool = False) -> None:
    """Start the download if it is still to be done, in a thread that a stopping process does not wait for.

    After a failure, a process tries again only when an hour has passed, or when it is told to.
    """
    global _download_thread
    with _starting:
        if again:
            _failures.clear()
        is_running = _download_thread and _download_thread.is_alive()
        if not is_running and not _setting() and not _own_failure() and not fingerprint():
            _download_thread = threading.Thread(target=_download, daemon=True)
            _download_thread.start()


def _download() -> None:
    try:
        hub.download()
        _failures.pop("", None)
        hub.failure_note().unlink(missing_ok=True)
    # The client raises errors of its own, of two HTTP libraries and of the disk.
    except Exception as error:
        _fail_download(_cause(error))


def _fail_download(cause: str) -> None:
    _fail(f"The sentence model could not be fetched from {hub.HOST}: {cause}.")
    with suppress(OSError):
        hub.failure_note().write_text(_own_failure(), "utf-8")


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
    return hub.whole_folder()


@cache
def _fingerprint_of(folder: Path) -> str:
    """Go by the end of each file, since reading them whole takes seconds."""
    ends = b""
    for name in hub.FILE_SIZES:
        with (folder / name).open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 65536))
            ends += file.read()
    return _digest(ends)


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=16).hexdigest()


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
