"""Pages that scripts fill, and sessions that render them."""

import json
from contextlib import contextmanager

from crawlers.formats import read
from crawlers.sources import Fetcher, MemoryHostStore, Session, Source
from crawlers.sources.browser.rendered import BrowserSettings

SHOWS = [
    {"title": "Harbour Lights Quartet", "date": "2031-03-04", "hall": "Cellar"},
    {"title": "An Evening of Tall Tales", "date": "2031-03-11", "hall": "Main hall"},
    {"title": "Marmalade Street Band", "date": "2031-03-18", "hall": "Cellar"},
    {"title": "The Paper Kite Circus", "date": "2031-03-25", "hall": "Yard"},
    {"title": "Northern Choir Sings", "date": "2031-04-01", "hall": "Main hall"},
    {"title": "Copper Kettle Blues", "date": "2031-04-08", "hall": "Cellar"},
]
DRAW = """const draw = (shows) => document.querySelector("#shows").insertAdjacentHTML("beforeend", shows.map((show) =>
  `<li class="show"><h3>${show.title}</h3><time>${show.date}</time><p class="hall">${show.hall}</p></li>`).join(""));
const load = (path) => fetch(path).then((answer) => answer.json()).then(draw);"""


def serve_page(server, script, body='<ul id="shows"></ul>', path="/", headers=None):
    """The script may call `draw(shows)` and `load(path)`."""
    html = f"<!doctype html><html><title>Shows</title><body>{body}<script>{DRAW}\n{script}</script></body></html>"
    return server.serve(path, html, "text/html; charset=utf-8", headers=headers)


def serve_data(server, path="/shows.json", data=SHOWS, **options):
    return server.serve(path, json.dumps(data), "application/json", **options)


def text_of(fetched):
    return read(fetched.data, fetched.url, fetched.content_type, fetched.fetched_at).page.text


@contextmanager
def visit(source, *servers, timezone="UTC", **settings):
    """Open a session that may reach these servers and no others."""
    fetcher = Fetcher(MemoryHostStore(), [f"{server.host}:{server.port}" for server in servers], host_delay=0)
    source = Source(source, browser=True) if isinstance(source, str) else source
    with Session(source, fetcher, timezone, browser_settings=BrowserSettings(**settings)) as session:
        yield session
    fetcher.close()
