"""A long season, far enough ahead to stay in the future."""

from calendar import monthcalendar
from datetime import UTC, date, datetime, timedelta

# 2041 while that is to come, and then the next year with the same calendar.
YEAR = next(
    year
    for year in range(max(2041, datetime.now(UTC).year + 2), 9999)
    if monthcalendar(year, 2) == monthcalendar(2041, 2)
)
FIRST = ("Paper", "Copper", "Static", "Northbound", "Velvet", "Harbour", "Midnight")
SECOND = ("Lanterns", "Freight", "Bloom", "Choir", "Engines", "Swifts")
HALLS = ("Main Hall", "Cellar", "Garden Room")
LINE = "{date} {time} - {title} - {hall}"
TYPES = {"date": "date", "time": "time"}


def season(count):
    """Shows as a Venue takes them. The first 42 have different titles."""
    days = (date(YEAR, 1, 5) + timedelta(days=3 * number) for number in range(count))
    return [
        (
            f"{day:%a} {day.day} {day:%b %Y}",
            f"{19 + n % 3}:{n % 2 * 3}0",
            f"{FIRST[n % 7]} {SECOND[n % 6]}",
            HALLS[n % 5 % 3],
            f"€{9 + n}",
        )
        for n, day in enumerate(days)
    ]


def lines(shows, layout=LINE):
    return [layout.format(date=day, time=time, title=title, hall=hall) for day, time, title, hall, _ in shows]


EXAMPLES = [{"marks": dict(zip(("date", "time", "title", "location"), show, strict=False))} for show in season(3)]
