"""What a page may cost, how many browsers run, and that none is left behind."""

import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from crawlers.sources import FetchError
from tests.support.scripted import SHOWS, serve_data, serve_page, text_of, visit

VISITOR = """
import sys
from types import SimpleNamespace
from pathlib import Path
from tests.support.scripted import visit

port, folder = sys.argv[1:]
server = SimpleNamespace(host="127.0.0.1", port=port)
with visit(f"http://127.0.0.1:{port}/", server, at_once=1, lock_folder=Path(folder)) as session:
    session.fetch_source()
"""


def profile_of(processes):
    arguments = (argument for process in processes for argument in process.cmdline())
    return Path(next(each for each in arguments if each.startswith("--user-data-dir=")).partition("=")[2])


def still_running(processes):
    def is_running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(200):
        if not any(map(is_running, processes)):
            break
        threading.Event().wait(0.1)
    return list(filter(is_running, processes))


@pytest.mark.parametrize(
    ("script", "limit", "words"),
    [
        ("for (;;);", {"settling_time": 4}, "did not finish loading"),
        ('(function ask() { fetch("/shows.json").then(ask); })()', {"max_requests": 5}, "more than 5 requests"),
        ('fetch("/large")', {"max_bytes": 1_000_000}, "loads more than 1 MB"),
        (
            "const kept = []; setInterval(() => kept.length < 60 && kept.push(new Uint8Array(2e7).fill(1)), 5)",
            {"max_memory": 1_000_000_000},
            "more than 1000 MB of memory",
        ),
    ],
)
def test_a_page_beyond_a_limit_fails_and_the_next_is_read(server, script, limit, words):
    serve_data(server)
    server.serve("/large", "x" * 1_100_000)
    before = set(psutil.Process().children(recursive=True))

    with visit(server.url(), server, **limit) as session:
        with pytest.raises(FetchError, match=words):
            session.render(session.fetch_plainly(serve_page(server, script)), lambda shown: 0)
        assert SHOWS[0]["title"] in text_of(session.fetch(serve_page(server, 'load("/shows.json")')))
        started = set(psutil.Process().children(recursive=True)) - before
        profile = profile_of(started)

    assert not still_running(started)
    assert not profile.exists()


def test_browsers_are_bounded_across_processes_and_a_kill_leaves_nothing(server, tmp_path):
    is_hanging = threading.Event()
    server.route("/hanging", lambda exchange: (is_hanging.set(), exchange.respond()))
    url = serve_page(server, 'fetch("/hanging"); for (;;);')
    fine = serve_page(server, f"draw({SHOWS})", path="/fine")
    with subprocess.Popen([sys.executable, "-c", VISITOR, str(server.port), tmp_path]) as visitor:
        try:
            assert is_hanging.wait(60)
            started = psutil.Process(visitor.pid).children(recursive=True)
            profile = profile_of(started)
            second = visit(url, server, at_once=1, lock_folder=tmp_path, longest_wait=0.2)
            with second as session, pytest.raises(FetchError, match="browsers are busy"):
                session.fetch(fine)
        finally:
            visitor.kill()

    assert not still_running(started)
    assert not profile.exists()
    with visit(fine, server, at_once=1, lock_folder=tmp_path) as session:
        assert SHOWS[0]["title"] in text_of(session.fetch_source())


def test_with_no_browser_one_sentence_says_how_to_get_one(server, tmp_path):
    with visit(serve_page(server, ""), server, program=str(tmp_path / "none")) as session:
        with pytest.raises(FetchError, match="install Chromium, Chrome or Edge"):
            session.fetch_source()
        assert session.fetch(serve_data(server)).data.startswith(b"[")


def test_a_site_whose_pages_keep_timing_out_is_given_up_on(server):
    server.route("/open", lambda exchange: exchange.pause())
    stuck = serve_page(server, "", '<script src="/open"></script>')
    with visit(stuck, server, settling_time=0.3) as session:
        for url in [stuck, stuck, stuck, serve_page(server, 'fetch("/telltale")', path="/fine")]:
            with pytest.raises(FetchError, match="did not finish loading"):
                session.fetch(url)
    assert "/telltale" not in server.paths
