"""A playhouse whose programme needs links, an attribute, lists, a record for each date, rules and a status at once."""

from dataclasses import dataclass, field
from datetime import datetime, time, timedelta

from tests.support.venue import HTML, page

FORMS = ("list", "own pages", "feed")
FIRST_WORDS = ("Salt", "Winter", "Paper", "Quiet", "Copper", "Distant", "Hollow")
SECOND_WORDS = ("Road", "Bees", "Harbour", "Orchard", "Choir", "Ferry", "Lantern", "Garden", "Bridge", "Island", "Kite")
GENRES = ("Drama", "Comedy", "Dance", "Puppetry", "Music")
HALLS = ("Main Stage", "Studio", "Attic", "Gr. Hall", "Foyer")
TIMES = ((20, 0), (19, 30), (18, 15))
RULES = [
    {"find": "status"},
    {"if": "hall", "is": "Foyer", "then": "skip"},
    {"in": "hall", "replace": "Gr. Hall", "with": "Great Hall"},
]

# For each design: a card, one genre and one performance, and what stands around the performances.
CARDS = (
    '<article data-code="{code}"><h3><a href="{link}">{title}</a></h3><p class="hall">{hall}</p>'
    '<p class="genres">{genres}</p>{dates}<a class="notes" href="{notes}">Programme</a></article>',
    '<div class="play" data-ref="{code}"><h2><a href="{link}">{title}</a></h2><ul class="tags">{genres}</ul>'
    '<i>{hall}</i><a href="{notes}"><img src="/pdf.png" alt=""></a>{dates}</div>',
)
GENRE = ('<span class="genre">{}</span> ', "<li>{}</li>")
PERFORMANCE = (
    '<li><span class="day">{day}</span> <span class="hour">{time}</span> {badge}</li>',
    "<tr><td>{day}<td>{time}<td>{badge}",
)
DATES = ('<ul class="dates">{}</ul>', "<table>{}</table>")
DESCRIPTIONS = (
    '<p data-code="{code}">Hall: {hall}</p><p>Genres: {genres}</p><p>Dates: {dates}</p><a href="{notes}">Programme</a>',
    '<p>When: {dates}</p><p data-ref="{code}">{genres} | {hall}</p><p><a href="{notes}">Read the notes</a></p>',
)


@dataclass
class Play:
    number: int
    # Each performance, with any words of its badge.
    dates: dict[datetime, str] = field(default_factory=dict)

    @property
    def title(self):
        return f"{FIRST_WORDS[self.number % 7]} {SECOND_WORDS[self.number % 11]}"

    @property
    def hall(self):
        return HALLS[self.number % 5]

    @property
    def genres(self):
        return [GENRES[(self.number + step) % 5] for step in range((self.number + 1) % 3 + 1)]

    @property
    def code(self):
        return f"P{4100 + 7 * self.number}"

    @property
    def notes(self):
        return f"/files/{900 + 13 * self.number}.pdf"


class Playhouse:
    def __init__(self, server, form, today, has_years=True):
        self.server = server
        self.form = form
        self.has_years = has_years
        self.url = server.url("/programme")
        self.design = 0
        self.own_design = 0
        self.plays = []
        self._made = 0
        for weeks in range(1, 11):
            self.announce(today + timedelta(weeks=weeks))
        self.publish()

    def announce(self, first_day, play=None):
        """Add a new play, or one that returns, with one to three performances."""
        if play is None:
            play = Play(self._made)
            self._made += 1
        for step in range(3 - play.number % 3):
            hour, minute = TIMES[(play.number + step) % 3]
            day = first_day + timedelta(days=9 * step)
            play.dates[datetime.combine(day, time(hour, minute))] = ""
        self.plays.append(play)
        return play

    def drop_past(self, today):
        for play in self.plays:
            play.dates = {moment: badge for moment, badge in play.dates.items() if moment.date() >= today}
        self.plays = [play for play in self.plays if play.dates]

    def definition(self, **more):
        examples = [self._marks(play) for play in self.plays[:2]]
        marks = {"examples": [{"marks": singles | lists} for singles, lists in examples]}
        if self.form == "own pages":
            marks = {"examples": [{"marks": singles} for singles, _ in examples], "detail": [{"marks": examples[0][1]}]}
        return {
            "name": "programme",
            "url": self.url,
            "timezone": "UTC",
            "types": {"date": "date", "time": "time", "notes": "link"},
            "many": ["genres", "date", "time"],
            "record_for_each": "date",
            "rules": RULES,
            **marks,
            **more,
        }

    def expected(self):
        """The values of each record that should be listed, by its title and date."""
        found = {}
        for play in self.plays:
            for moment, badge in play.dates.items():
                values = {"title": play.title, "hall": play.hall.replace("Gr.", "Great"), "genres": play.genres}
                values |= {"code": play.code, "notes": self.server.url(play.notes)}
                values |= {"date": f"{moment:%Y-%m-%d}", "time": f"{moment:%H:%M}"}
                if badge:
                    values["status"] = badge.lower()
                if play.hall != "Foyer":
                    found[play.title, values["date"]] = values
        return found

    def publish(self):
        if self.form == "feed":
            items = "".join(map(self._item, self.plays))
            self.server.serve("/programme", f"<rss><channel><language>en</language>{items}</channel></rss>")
            return
        for play in self.plays:
            body = f"<h1>{play.title}</h1><h2>Dates</h2>{self._dates(play, self.own_design)}"
            self.server.serve(f"/play/{play.code}", page(body), HTML)
        self.server.serve("/programme", page(f"<section>{''.join(map(self._card, self.plays))}</section>"), HTML)

    def _marks(self, play):
        singles = {"title": play.title, "hall": play.hall, "genres": play.genres, "notes": "Programme"}
        singles["code"] = {"text": play.code, "attribute": "data-code"}
        return singles, {"date": list(map(self._day, play.dates)), "time": [f"{one:%H:%M}" for one in play.dates]}

    def _day(self, moment):
        if self.has_years:
            return f"{moment.day} {moment:%B %Y}"
        return f"{moment.day} {moment:%B}"

    def _dates(self, play, design):
        lines = ""
        for moment, words in play.dates.items():
            badge = words and f'<b class="badge">{words}</b>'
            lines += PERFORMANCE[design].format(day=self._day(moment), time=f"{moment:%H:%M}", badge=badge)
        return DATES[design].format(lines)

    def _card(self, play):
        return CARDS[self.design].format(
            code=play.code,
            link=f"/play/{play.code}",
            title=play.title,
            hall=play.hall,
            genres="".join(map(GENRE[self.design].format, play.genres)),
            dates=self._dates(play, self.design) if self.form == "list" else "",
            notes=play.notes,
        )

    def _item(self, play):
        dates = []
        for moment, words in play.dates.items():
            dates.append(f"{self._day(moment)} at {moment:%H:%M}" + (words and f" ({words})"))
        description = DESCRIPTIONS[self.design].format(
            code=play.code, hall=play.hall, genres=", ".join(play.genres), dates="; ".join(dates), notes=play.notes
        )
        link = self.server.url(f"/play/{play.code}")
        return (
            f"<item><title>{play.title}</title><link>{link}</link>"
            f"<description><![CDATA[{description}]]></description></item>"
        )
