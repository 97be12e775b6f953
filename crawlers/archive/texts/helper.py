"""The process that reads PDF and office files, whose cost cannot be told from their size."""

import faulthandler
import os
import threading
import time

import psutil

from crawlers.archive.texts.kinds import Format
from crawlers.archive.texts.model import Reading, Refusal
from crawlers.archive.texts.office import read_office
from crawlers.archive.texts.old_word import read_old_word
from crawlers.archive.texts.pdf import read_pdf
from crawlers.helper_process import serve

_is_reading = threading.Event()
_allowed = {"memory": 0}


def _answer(job: tuple[Format, bytes, float, int]) -> Reading | str:
    """A reading, or the cause for which there is none."""
    format, data, seconds, _allowed["memory"] = job
    # This timer needs no interpreter lock, so it also ends a call that is stuck in C.
    faulthandler.dump_traceback_later(seconds, exit=True)
    _is_reading.set()
    try:
        if format is Format.PDF:
            return read_pdf(data, seconds)
        return read_office(data) if format is Format.OFFICE else read_old_word(data)
    except Refusal as refusal:
        return refusal.cause
    except MemoryError:
        return "too_large"
    except Exception:
        return "damaged"
    finally:
        _is_reading.clear()
        faulthandler.cancel_dump_traceback_later()


def _watch_memory() -> None:
    """Polls, because Windows has no `setrlimit` and macOS does not enforce it."""
    process = psutil.Process()
    while _is_reading.wait():
        if process.memory_info().rss > _allowed["memory"]:
            os._exit(1)
        time.sleep(0.02)


if __name__ == "__main__":
    threading.Thread(target=_watch_memory, daemon=True).start()
    serve(_answer)
