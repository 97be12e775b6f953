"""A local newspaper on the loopback server."""

import random
from datetime import UTC, datetime, timedelta
from hashlib import sha256

HTML = "text/html; charset=utf-8"
SECTIONS = ("local", "sport", "business")
_WHO = ("Council", "Harbour board", "School", "Rowing club", "Bakery", "Library", "Choir", "Fire brigade", "Market")
_DOES = ("approves", "delays", "celebrates", "questions", "reopens", "plans", "wins")
_WHAT = ("the new bridge", "a winter fair", "its old hall", "longer opening hours", "the river path")
_WORDS = [
    "residents",
    "said",
    "that",
    "the",
    "plan",
    "would",
    "change",
    "how",
    "people",
    "travel",
    "through",
    "town",
    "while",
    "officials",
    "promised",
    "more",
    "money",
    "for",
    "repairs",
    "after",
    "a",
    "long",
    "meeting",
    "on",
    "the",
    "budget",
    "and",
    "several",
    "neighbours",
    "asked",
    "why",
    "work",
    "had",
    "not",
    "started",
    "before",
    "spring",
    "because",
    "costs",
    "keep",
    "rising",
    "every",
    "year",
    "although",
    "volunteers",
    "have",
    "offered",
    "their",
    "help",
    "with",
    "it",
]


def page(title, body, head=""):
    menu = "".join(f'<li><a href="/{section}/">{section.title()}</a></li>' for section in SECTIONS)
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>{head}</head><body>'
        f'<header><nav><ul><li><a href="/">Home</a></li>{menu}</ul></nav></header><main>{body}</main>'
        '<footer><a href="https://press.example/code">Press code</a></footer></body></html>'
    )


def title_of(number):
    return f"{_WHO[number % 9]} {_DOES[number % 7]} {_WHAT[number % 5]} in ward {number}"


def text_of(number, paragraphs=6):
    choose = random.Random(number).choices
    return [" ".join(f"{' '.join(choose(_WORDS, k=16)).capitalize()}." for _ in range(3)) for _ in range(paragraphs)]


def story_page(number, day, head="", after=""):
    title, text = title_of(number), "".join(f"<p>{paragraph}</p>" for paragraph in text_of(number))
    dated = f'<time datetime="{day}">{day.day} {day:%B %Y}</time>'
    about = f'<meta property="og:type" content="article"><meta property="article:published_time" content="{day}">'
    return page(title, f"<article><h1>{title}</h1>{dated}{text}</article>{after}", about + head)


def locked_story_page(number, day):
    """A story's first paragraph, and a paywall."""
    whole = story_page(number, day)
    return (
        whole[: whole.index("</p>")] + "</p><p>Subscribe to continue reading.</p>" + whole[whole.index("</article>") :]
    )


class Newspaper:
    """Stories are numbered from 0, oldest first. The front page has the latest, and three sections page through all.

    `style` is "dated" for paths with a date and the title's words, or "id" for a site with only `?id=` addresses.
    `extra` is markup for the end of the front page, and `head` for its head.
    """

    def __init__(self, server, count, style="dated", per_page=10, per_day=3, extra="", head=""):
        self.server, self.style, self.per_page, self.extra, self.head = server, style, per_page, extra, head
        self.url, self.today = server.url("/"), datetime.now(UTC).date()
        self.days = []
        server.route("/", lambda exchange: self.respond(exchange, self.front()))
        for section in SECTIONS:
            server.route(f"/{section}/", lambda exchange, section=section: self._list(exchange, section))
        for number in range(count):
            self._add(self.today - timedelta(days=1 + (count - 1 - number) // per_day))

    @property
    def titles(self):
        return [title_of(number) for number in range(len(self.days))]

    @property
    def story_paths(self):
        return [self.path(number) for number in range(len(self.days))]

    def publish(self, count):
        """Adds stories of today, and gives their titles."""
        return [title_of(self._add(self.today)) for _ in range(count)]

    def path(self, number):
        if self.style == "id":
            return f"/show.php?id={1000 + number}"
        return f"/{self.days[number]:%Y/%m/%d}/{title_of(number).lower().replace(' ', '-')}"

    def teasers(self, numbers):
        return "".join(f'<li><h3><a href="{self.path(number)}">{title_of(number)}</a></h3></li>' for number in numbers)

    def front(self):
        latest = self.teasers(range(len(self.days))[::-1][: self.per_page])
        body = f'<section class="latest"><h2>Latest</h2><ul>{latest}</ul></section>{self.extra}'
        return page("The Town Courier", body, self.head)

    def story(self, number):
        return story_page(number, self.days[number])

    def respond(self, exchange, markup):
        etag = f'"{sha256(markup.encode()).hexdigest()[:16]}"'
        if exchange.headers["If-None-Match"] == etag:
            exchange.respond(status=304)
        else:
            exchange.respond(markup, HTML, headers={"ETag": etag})

    def _add(self, day):
        number = len(self.days)
        self.days.append(day)
        self.server.route(self.path(number), lambda exchange: self.respond(exchange, self.story(number)))
        return number

    def _list(self, exchange, section):
        at = int(exchange.path.partition("?page=")[2] or 1)
        left = range(SECTIONS.index(section), len(self.days), len(SECTIONS))[::-1][(at - 1) * self.per_page :]
        older = f'<a href="/{section}/?page={at + 1}">Older</a>' if len(left) > self.per_page else ""
        body = f"<h1>{section.title()}</h1><ul>{self.teasers(left[: self.per_page])}</ul>{older}"
        self.respond(exchange, page(section.title(), body))
