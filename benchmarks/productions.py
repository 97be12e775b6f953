"""Links, lists, rules, a status and a record for each date, beside hand-written scrapers, and as pages grow.

python -m benchmarks.productions
"""

import sys
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup
from parsel import Selector

import crawlers
from benchmarks.cases import URL
from benchmarks.timing import forget_values, side_by_side
from benchmarks.venue import acts

GENRES = ("Drama", "Comedy", "Dance", "Opera", "Family")
DATE_FORMAT = "%a %d %b %Y"
SKIPPED_HALL = "Garden Stage"
SOLD_OUT_EVERY = 7
RULES: list[dict[str, Any]] = [{"if": "hall", "is": SKIPPED_HALL, "then": "skip"}, {"find": "status"}]

Values = dict[str, Any]


def main() -> None:
    extractor = learn()
    data = programme(productions=200, dates=3)
    jobs = [partial(with_soup, data), partial(with_parsel, data), partial(with_fieldmark, extractor, data)]
    if not jobs[0]() == jobs[1]() == jobs[2]():
        sys.exit("The three do not give the same records.")
    soup, parsel, ours = side_by_side(jobs, before=forget_values)
    print(f"200 productions with 3 dates each take {1000 * ours:.0f} ms")
    print(f"Against BeautifulSoup: {soup / ours:.2f} times as fast. Against parsel: {parsel / ours:.2f}")

    for name, sizes in (("productions", [(200, 3), (2000, 3)]), ("dates of one production", [(1, 200), (1, 2000)])):
        jobs = [partial(with_fieldmark, extractor, programme(*size)) for size in sizes]
        small, large = side_by_side(jobs, rounds=3, before=forget_values)
        print(f"2,000 {name} against 200: {large / small:.1f} times the time")


def programme(productions: int, dates: int) -> bytes:
    days = [day for day, *_ in acts(productions + dates)]
    cards = []
    for number, (_, _, title, hall) in enumerate(acts(productions)):
        badge = '<span class="badge">Sold out</span>' if number % SOLD_OUT_EVERY == 1 else ""
        genres = "".join(f"<li>{genre}</li>" for genre in GENRES[number % 3 : 3 + number % 2])
        own_days = "".join(f"<li>{day}</li>" for day in days[number : number + dates])
        cards.append(
            f'<article><h3><a href="/shows/{number}">{title}</a></h3>{badge}<p class="hall">{hall}</p>'
            f'<ul class="genres">{genres}</ul><ul class="dates">{own_days}</ul>'
            f'<a class="buy" href="/tickets/{number}">Tickets</a> <a href="/notes/{number}.pdf">Notes</a></article>'
        )
    return f'<!doctype html><html lang="en"><body><main>{"".join(cards)}</main></body></html>'.encode()


def learn() -> crawlers.Extractor:
    """Mark the first production."""
    _, _, title, hall = next(acts(1))
    days = [day for day, *_ in acts(3)]
    marks = {"title": title, "hall": hall, "genres": list(GENRES[:3]), "date": days, "tickets": "Tickets"}
    return crawlers.learn(
        crawlers.read(programme(productions=20, dates=3), url=URL),
        [{"marks": marks}],
        types={"date": "date", "tickets": "link"},
        many=["genres", "date"],
        rules=RULES,
        record_for_each="date",
    )


def with_fieldmark(extractor: crawlers.Extractor, data: bytes) -> list[Values]:
    records = extractor.extract(crawlers.read(data, url=URL)).records
    return [record.values | {"link": record.link} for record in records]


def with_soup(data: bytes) -> list[Values]:
    records: list[Values] = []
    for card in BeautifulSoup(data, "lxml").select("article"):
        [title], [hall], [tickets] = (card.select(selector) for selector in ("h3 a", ".hall", "a.buy"))
        values = {
            "title": title.get_text(),
            "link": urljoin(URL, str(title["href"])),
            "hall": hall.get_text(),
            "genres": [genre.get_text() for genre in card.select(".genres li")],
            "tickets": urljoin(URL, str(tickets["href"])),
        }
        days = [day.get_text() for day in card.select(".dates li")]
        records += _records(values, days, badges=[badge.get_text() for badge in card.select(".badge")])
    return records


def with_parsel(data: bytes) -> list[Values]:
    records: list[Values] = []
    for card in Selector(body=data, type="html").css("article"):
        values = {
            "title": card.css("h3 a::text").get(),
            "link": urljoin(URL, card.css("h3 a::attr(href)").get()),
            "hall": card.css(".hall::text").get(),
            "genres": card.css(".genres li::text").getall(),
            "tickets": urljoin(URL, card.css("a.buy::attr(href)").get()),
        }
        records += _records(values, card.css(".dates li::text").getall(), badges=card.css(".badge::text").getall())
    return records


def _records(values: Values, days: list[str], badges: list[str]) -> Iterator[Values]:
    if values["hall"] == SKIPPED_HALL:
        return
    if "Sold out" in badges:
        values["status"] = "sold out"
    for day in days:
        yield values | {"date": datetime.strptime(day, DATE_FORMAT).date().isoformat()}  # noqa: DTZ007


if __name__ == "__main__":
    main()
