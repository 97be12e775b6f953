"""A theatre whose productions each have several performances, in the list or on their own pages."""

from datetime import datetime

from tests.support.venue import HTML, page, slug

TYPES = {"date": "date", "time": "time"}
CARD = '<article><h3><a href="/play/{slug}">{title}</a></h3><p class="hall">{hall}</p>{dates}</article>'
DATES = '<ul class="dates">{}</ul>'
PERFORMANCE = '<li><span class="day">{day}</span> <span class="hour">{time}</span>{badge}</li>'


def season():
    """By title: the hall, and each performance as "2027-03-05 20:00", which a badge may follow."""
    return {
        "The Salt Road": ("Main Stage", ["2027-03-05 20:00", "2027-03-06 19:30", "2027-03-12 20:15"]),
        "Winter Bees": ("Studio", ["2027-03-09 18:00"]),
        "A Map of Small Harbours": ("Main Stage", ["2027-03-19 20:00", "2027-03-20 15:00", "2027-03-20 20:00"]),
        "Lamplighters": ("Attic", ["2027-04-02 21:00", "2027-04-09 21:00"]),
    }


LISTS = {"date": ["5 March 2027", "6 March 2027", "12 March 2027"], "time": ["20:00", "19:30", "20:15"]}
SINGLES = {"title": "The Salt Road", "hall": "Main Stage"}


class Theatre:
    def __init__(self, server, has_dates_in_list=True):
        self.server = server
        self.has_dates_in_list = has_dates_in_list
        self.plays = season()
        self.card = CARD
        self.url = server.url("/season")
        self.publish()

    def definition(self, **more):
        marks = {"examples": [{"marks": SINGLES}], "detail": [{"marks": LISTS}]}
        if self.has_dates_in_list:
            marks = {"examples": [{"marks": SINGLES | LISTS}]}
        return {
            "name": "season",
            "url": self.url,
            "timezone": "UTC",
            "types": TYPES,
            "many": ["date", "time"],
            "record_for_each": "date",
            **marks,
            **more,
        }

    def publish(self):
        cards = []
        for title, (hall, performances) in self.plays.items():
            dates = DATES.format("".join(map(_performance, performances)))
            self.server.serve(f"/play/{slug(title)}", page(f"<h1>{title}</h1><h2>Dates</h2>{dates}"), HTML)
            listed = dates if self.has_dates_in_list else ""
            cards.append(self.card.format(slug=slug(title), title=title, hall=hall, dates=listed))
        self.server.serve("/season", page(f"<section>{''.join(cards)}</section>"), HTML)

    def performances(self):
        return sorted((title, one[:16]) for title, (_, performances) in self.plays.items() for one in performances)


def _performance(given):
    moment = datetime.fromisoformat(given[:16])
    badge = f' <b class="badge">{given[17:]}</b>' if given[17:] else ""
    return PERFORMANCE.format(day=f"{moment.day} {moment:%B %Y}", time=f"{moment:%H:%M}", badge=badge)
