"""The sources that the crawlers in released_data.json were following. Leave them as they are."""

import json

HTML = "text/html; charset=utf-8"
SITE = "https://venue.example"
SHOWS = [
    ("Sat 16 Mar", "2030-03-16", "20:30", "The Lanterns", "Main Hall"),
    ("Sat 23 Mar", "2030-03-23", "21:00", "Copper Wire", "Cellar"),
    ("Sat 30 Mar", "2030-03-30", "19:30", "Pub Quiz", "Foyer"),
    ("Sat 13 Apr", "2030-04-13", "20:00", "Harbour Lights", "Main Hall"),
    ("Sat 20 Apr", "2030-04-20", "22:00", "Static Bloom", "Cellar"),
]
MARKED = {
    "examples": [{"marks": {"date": "Sat 16 Mar", "time": "20:30", "title": "The Lanterns", "location": "Main Hall"}}],
    "types": {"date": "date", "time": "time"},
}
DEFINITIONS = {
    "guids": MARKED,
    "links": MARKED,
    "bare": MARKED,
    "dates only": {"examples": [{"marks": {"date": "Sat 16 Mar", "location": "Main Hall"}}]},
    "unmarked": {},
    "page": MARKED,
    "described": {},
    "calendar": {},
}


def documents(fetch, without=()):
    """By crawler, the body and its type. `fetch` is a number that goes into the links as a token."""
    shows = [(number, *show) for number, show in enumerate(SHOWS, 41) if show[3] not in without]

    def link(number):
        return f"{SITE}/e/{number}?utm_id={fetch}"

    def feed(more):
        items = "".join(
            f"<item><title>{day} {time} - {title} - {hall}</title>{more.format(n=n, link=link(n))}</item>"
            for n, day, _, time, title, hall in shows
        )
        return f"<rss><channel><title>Agenda {fetch}</title>{items}</channel></rss>", "application/rss+xml"

    cards = "".join(
        f'<li><h3><a href="{link(n)}">{title}</a></h3><p class="when">{day}, {time}</p><p class="where">{hall}</p></li>'
        for n, day, _, time, title, hall in shows
    )
    described = [
        {"@context": "https://schema.org", "@type": "Event", "name": title, "startDate": f"{day}T{time}+01:00"}
        for _, _, day, time, title, _ in shows
    ]
    events = [
        f"UID:{n}\nSUMMARY:{title}\nDTSTART;TZID=America/New_York:{day.replace('-', '')}T{time.replace(':', '')}00"
        for n, _, day, time, title, _ in shows
    ]
    events.append("UID:jam\nSUMMARY:Jam\nDTSTART;TZID=Europe/Berlin:20300305T200000\nRRULE:FREQ=WEEKLY;COUNT=6")
    calendar = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    return {
        "guids": feed("<guid isPermaLink='false'>show-{n}</guid><link>{link}</link>"),
        "links": feed("<link>{link}</link>"),
        "bare": feed(""),
        "dates only": feed(""),
        "unmarked": feed("<link>{link}</link><pubDate>Fri, 01 Mar 2030 09:00:00 GMT</pubDate>"),
        "page": (f"<!doctype html><title>Agenda</title><ul>{cards}</ul>", HTML),
        "described": (
            f'<!doctype html><!--{fetch}--><script type="application/ld+json">{json.dumps(described)}</script>',
            HTML,
        ),
        "calendar": (f"BEGIN:VCALENDAR\nPRODID:{fetch}\n{calendar}END:VCALENDAR\n", "text/calendar"),
    }
