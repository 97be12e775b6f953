"""The feed behind "Try an example": a made-up venue that needs no network and can announce more shows."""

from datetime import date, timedelta
from xml.sax.saxutils import escape

from django.contrib.auth.models import User
from django.db.models import F
from django.utils.timezone import now

from crawlers.sources import NO_VALIDATORS, Fetched, Session, Validators
from webapp.models import Workspace

# The top-level domain is reserved, so this can never be a real address.
URL = "https://old-tram-shed.example/agenda.rss"
FIRST_SHOWS = 14
ANNOUNCED_AT_ONCE = 2

USUAL = "{date} {time} - {title} - {hall}"
FESTIVAL = "{title} | {hall} | {date}, doors {time}"
ALL_DAY = "{date} - {title} - {hall}"
NOTICE = "{title}"

SHOWS = (
    (USUAL, "20:30", "The Paper Lanterns", "Main Hall", "Five-piece folk with a brass section.", "€18"),
    (USUAL, "21:00", "Borrowed Allotment", "Cellar", "Slow guitars, loud endings.", "€12"),
    (USUAL, "19:30", "Quiz Night", "Café", "Teams of up to six.", "€3"),
    (USUAL, "20:00", "Harbour Lights Orchestra", "Main Hall", "Film music, old and new.", "€24.50"),
    (FESTIVAL, "18:00", "Small Hours Festival", "Courtyard", "Nine acts on two stages.", "€35"),
    (USUAL, "20:30", "Copper & Tin", "Cellar", "Two voices and a harmonium.", "€14"),
    (ALL_DAY, "", "Record Fair", "Main Hall", "Forty stalls, all day.", "€2"),
    (USUAL, "22:00", "Static Bloom - Album Launch", "Cellar", "The new record, played in full.", "€15"),
    (NOTICE, "", "The box office is closed on Mondays", "", "Tickets are always on sale online.", ""),
    (USUAL, "15:00", "The Very Small Circus 🎪", "Courtyard", "For ages four and up.", "€7.50"),
    (FESTIVAL, "19:00", "Winter Jazz Weekender", "Main Hall", "Trios until late.", "€29"),
    (USUAL, "20:00", "Open Stage", "Café", "Sign up at the bar.", "€3"),
    (USUAL, "21:00", "Northbound Freight", "Main Hall", "Country with the edges left on.", "€21"),
    (USUAL, "20:15", "Poems After Dark", "Café", "Six readers, ten minutes each.", "€6"),
    (USUAL, "20:30", "Velvet Semaphore", "Cellar", "Synthesizers and a drum kit.", "€13"),
    (USUAL, "19:45", "The Lighthouse Choir", "Main Hall", "Sixty singers, no microphones.", "€16"),
    (USUAL, "21:30", "Gravel Road Revue", "Cellar", "Blues from three generations.", "€17"),
    (USUAL, "20:00", "Silent Film With Piano", "Café", "Comedies from the twenties.", "€8"),
)


class ExampleSession(Session):
    def fetch_source(self, validators: Validators = NO_VALIDATORS, address: str = "") -> Fetched:
        return fetch()


def fetch() -> Fetched:
    count = FIRST_SHOWS + Workspace.get().example_additions
    # Counted from a day that never changes, so that the rows stay the same from run to run.
    joined = User.objects.order_by("pk").values_list("date_joined", flat=True).first() or now()
    items = "".join(_item(number, joined.date()) for number in range(count))
    feed = (
        f'<rss version="2.0"><channel><title>The Old Tram Shed</title><language>en-GB</language>{items}</channel></rss>'
    )
    return Fetched(URL, feed.encode(), "application/rss+xml; charset=utf-8", fetched_at=now())


def announce_more() -> None:
    Workspace.set(example_additions=F("example_additions") + ANNOUNCED_AT_ONCE)


def _item(number: int, first_day: date) -> str:
    index = number
    if number >= FIRST_SHOWS:
        # The later shows come round again, on new days.
        index = FIRST_SHOWS + (number - FIRST_SHOWS) % (len(SHOWS) - FIRST_SHOWS)
    layout, time, title, hall, blurb, price = SHOWS[index]
    day = first_day + timedelta(days=14 + 3 * number)
    heading = layout.format(date=f"{day:%a} {day.day} {day:%b %Y}", time=time, title=title, hall=hall)
    summary = f"{blurb}<br>Tickets: {price}" if price else blurb
    return (
        f"<item><title>{escape(heading)}</title><description>{escape(summary)}</description>"
        f'<guid isPermaLink="false">show-{number}</guid></item>'
    )
