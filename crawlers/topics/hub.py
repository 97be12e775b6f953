"""The sentence model's files in Hugging Face's cache, and downloading them there. Processes share the cache."""

import logging
import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from crawlers.errors import FieldmarkError

HOST = "huggingface.co"
NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
FILE_SIZES = {"config.json": 645, "tokenizer.json": 9_081_518, "model.safetensors": 470_641_600}
MEGABYTES = round(sum(FILE_SIZES.values()) / 1e6)
# The database may be on the same disk.
SPARE_MEGABYTES = 500
SECONDS_TO_ANSWER = 10

logger = logging.getLogger(__name__)


def download() -> None:
    """Download what is missing, or wait for the process that is doing so. It raises errors of many kinds."""
    with _lock():
        if whole_folder():
            return
        # What a killed process left is never taken up again.
        for leftover in _model_folder().glob("blobs/*.incomplete"):
            leftover.unlink()
        _check_room()
        _choose_route()
        # A download would try for minutes to reach a hub that is not there.
        address = client().hf_hub_url(NAME, "config.json", revision=REVISION)
        client().get_hf_file_metadata(address, token=False, timeout=SECONDS_TO_ANSWER)
        logger.warning(
            f"Fetching a sentence model for topics, once: {NAME}, {MEGABYTES} MB from {HOST}. "
            "No text is sent. FIELDMARK_SENTENCE_MODEL=off does without it."
        )
        for name, size in FILE_SIZES.items():
            is_damaged = _size_of(_snapshot() / name) not in (None, size)
            client().hf_hub_download(NAME, name, revision=REVISION, token=False, force_download=is_damaged)
        if not whole_folder():
            raise FieldmarkError("the files are not whole")


def whole_folder() -> Path | None:
    if all(_size_of(_snapshot() / name) == size for name, size in FILE_SIZES.items()):
        return _snapshot()
    return None


def downloaded_bytes() -> int:
    files = [*_model_folder().glob("blobs/*.incomplete"), *(_snapshot() / name for name in FILE_SIZES)]
    return sum(_size_of(file) or 0 for file in files)


def is_downloading() -> bool:
    try:
        with _lock().acquire(blocking=False):
            return False
    except OSError as error:
        return isinstance(error, TimeoutError)


def failure_note() -> Path:
    """Return the file by which the other processes of this machine learn of a failed download."""
    return Path(client().constants.HF_HUB_CACHE, ".locks", "fieldmark-failure.txt")


@cache
def client() -> Any:
    # The client reads this when it is imported.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub.constants

    return huggingface_hub


def _check_room() -> None:
    """The client only warns, and then fills the disk."""
    folder = client().constants.HF_HUB_CACHE
    needed = MEGABYTES + SPARE_MEGABYTES
    if shutil.disk_usage(folder).free < needed * 1e6:
        raise FieldmarkError(f"the disk of {folder} has less than {needed} MB free")


def _choose_route() -> None:
    """Send every request through the installation's proxy, if it has one."""
    import httpx2

    from crawlers.sources.route import Proxy

    if client().is_offline_mode():
        raise FieldmarkError("HF_HUB_OFFLINE forbids it")
    # That protocol makes connections of its own, and its files do not grow steadily.
    client().constants.HF_HUB_DISABLE_XET = True
    given = os.environ.get("FIELDMARK_PROXY", "").strip()
    if given:
        proxy = Proxy.parse(given)
        route = httpx2.Proxy(proxy.address.url, headers=proxy.headers)
        client().set_client_factory(lambda: httpx2.Client(proxy=route, follow_redirects=True))


def _lock() -> Any:
    from filelock import FileLock

    return FileLock(failure_note().with_name("fieldmark.lock"))


def _model_folder() -> Path:
    return Path(client().constants.HF_HUB_CACHE, f"models--{NAME.replace('/', '--')}")


def _snapshot() -> Path:
    return _model_folder() / "snapshots" / REVISION


def _size_of(file: Path) -> int | None:
    with suppress(OSError):
        return file.stat().st_size
    return None
