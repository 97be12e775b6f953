"""How Fieldmark's long-running processes start each other, stop, and keep secrets out of their logs."""

import gc
import logging
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

# Set for a child of `up`, which holds the other end of its standard input.
_HAS_PARENT = "FIELDMARK_STARTED_BY_UP"
STOP_SECONDS = 10

HIDDEN = "[hidden]"

# The paths that work without a sign-in, also as they stand escaped in another address's query.
_SECRET_PATH = re.compile(r"((?:/|%2F)(?:out(?:(?:/|%2F)search)?|join|welcome)(?:/|%2F))([\w-]+)", re.IGNORECASE)
_SHORTEST_SECRET = 16
_PASSWORD = re.compile(r"(?<=://)[^\s/?#]*@")
_QUERY = re.compile(r"""(https?://[^\s?'"]{0,2000}+\?)[^\s'"]+""", re.IGNORECASE)


def stop_signal() -> threading.Event:
    """Return an event that is set on Ctrl-C, on SIGTERM, and when the `up` that started this process is gone."""
    stopped = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopped.set())

    def watch_parent(pipe: int) -> None:
        os.read(pipe, 1)
        stopped.set()

    if os.environ.get(_HAS_PARENT):
        threading.Thread(target=watch_parent, args=[os.dup(sys.stdin.fileno())], daemon=True).start()
        # On Windows, a read that waits on standard input itself can hang the import of a compiled module.
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    return stopped


def collect_garbage_seldom() -> None:
    """A run makes thousands of small objects, and nearly all are freed without the collector's help."""
    gc.freeze()
    gc.set_threshold(50_000, 5, 10)


def start(*arguments: str) -> subprocess.Popen[bytes]:
    # From the folder that holds this package, so that `-m` finds it and no other of the same name.
    settings = {_HAS_PARENT: "1"}
    command = [sys.executable, "-m", "webapp", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, cwd=Path(__file__).parent.parent, env=os.environ | settings)


def stop(*children: subprocess.Popen[bytes]) -> None:
    for child in children:
        if child.stdin:
            child.stdin.close()
    for child in children:
        try:
            child.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()


class SecretHidingFormatter(logging.Formatter):
    """Hides secrets in the finished text, since Django, waitress and any exception may quote an address."""

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        secrets = [secret for _, secret in _SECRET_PATH.findall(text) if len(secret) >= _SHORTEST_SECRET]
        text = _SECRET_PATH.sub(rf"\1{HIDDEN}", text)
        # A traceback may quote one without its path.
        for secret in secrets:
            text = text.replace(secret, HIDDEN)
        text = _PASSWORD.sub(f"{HIDDEN}@", text)
        return _QUERY.sub(rf"\1{HIDDEN}", text)
