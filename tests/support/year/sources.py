"""The venue's programme as a feed, a page or a calendar, with the habits that real sources have."""

from dataclasses import dataclass

# By name: the format, and how it tells its rows apart.
FORMS = {
    "feed with guids": ("feed", "guid"),
    "feed with links": ("feed", "link"),
    "bare feed": ("feed", None),
    "page": ("page", "link"),
    "page with links by position": ("page", "position"),
    "calendar": ("calendar", "guid"),
}
TOKENS = ("", "utm_campaign", "PHPSESSID", "visit")
MEDIA_TYPES = {"feed": "application/rss+xml", "page": "text/html; charset=utf-8", "calendar": "text/calendar"}


@dataclass
class Source:
    venue: object
    site: str
    format: str
    identifier: str | None
    # The parameter that its links get anew at each fetch, if any.
    token: str
    counts_seats: bool
    states_years: bool
    is_newest_first: bool

    @classmethod
    def at_random(cls, form, venue, site):
        format, identifier = FORMS[form]
        pick = venue.random.choice
        is_marked = format != "calendar"
        return cls(
            venue,
            site,
            format,
            identifier,
            token=pick(TOKENS),
            counts_seats=is_marked and pick([True, False]),
            states_years=pick([True, False]),
            is_newest_first=format == "feed" and pick([True, False]),
        )

    @property
    def shows(self):
        listed = self.venue.listed
        return sorted(listed, key=lambda show: -show.number) if self.is_newest_first else listed

    def respond(self, exchange):
        token = f"{self.venue.random.getrandbits(64):016x}"
        write = {"feed": self._feed, "page": self._page, "calendar": self._calendar}[self.format]
        exchange.respond(write(token), MEDIA_TYPES[self.format])

    def definition(self):
        """With the rows marked that a person would pick first."""
        if self.format == "calendar":
            return {}
        types = {"date": "date", "time": "time"}
        if self.counts_seats:
            types["seats"] = "number"
        return {"language": "en", "types": types, "examples": [{"marks": self.texts(show)} for show in self.shows[:3]]}

    def texts(self, show):
        day = f"{show.day:%a} {show.day.day} {show.day:%b}"
        texts = {"date": f"{day} {show.day.year}" if self.states_years else day, "time": show.time}
        texts |= {"title": show.title, "location": show.hall, "status": "Cancelled" if show.is_cancelled else "Booking"}
        if self.counts_seats:
            texts["seats"] = str(show.seats)
        return texts

    def values(self, show):
        """What its record must say."""
        values = self.texts(show) | {"date": show.day.isoformat()}
        if self.format == "calendar":
            del values["status"]
        return values

    def link(self, show):
        """Without its token."""
        if self.identifier == "position":
            return f"{self.site}/show.php?row={self.shows.index(show) + 1}"
        return self.identifier and f"{self.site}/show.php?id={show.page}"

    def _link(self, show, token):
        return f"{self.link(show)}&{self.token}={token}" if self.token else self.link(show)

    def _feed(self, token):
        items = []
        for show in self.shows:
            texts = self.texts(show)
            item = "<title>{date} {time} - {title} - {location}</title>".format(**texts)
            seats = f", {show.seats} seats left" if self.counts_seats else ""
            item += f"<description>Status: {texts['status']}{seats}</description>"
            if self.identifier:
                item += f"<link>{self._link(show, token).replace('&', '&amp;')}</link>"
            if self.identifier == "guid":
                item += f'<guid isPermaLink="false">show-{show.number}</guid>'
            items.append(f"<item>{item}</item>")
        return f'<rss version="2.0"><channel><title>Agenda</title>{"".join(items)}</channel></rss>'

    def _page(self, token):
        cards = []
        for show in self.shows:
            card = (
                '<h3><a href="{link}">{title}</a></h3><p class="when">{date}, doors {time}</p>'
                '<p class="where">{location}</p><p class="status">{status}</p>'
            ).format(link=self._link(show, token).replace("&", "&amp;"), **self.texts(show))
            seats = f'<p class="seats">{show.seats} seats left</p>' if self.counts_seats else ""
            cards.append(f'<li class="show">{card}{seats}</li>')
        search = f'<form><input type="hidden" name="csrf" value="{token}"></form>'
        return f'<!doctype html><html lang="en"><title>Agenda</title>{search}<ul class="shows">{"".join(cards)}</ul>'

    def _calendar(self, token):
        lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Venue//Agenda//EN"]
        for show in self.shows:
            lines += ["BEGIN:VEVENT", f"UID:show-{show.number}", f"DTSTAMP:{self.venue.today:%Y%m%d}T000000Z"]
            lines += [f"DTSTART:{show.day:%Y%m%d}T{show.time.replace(':', '')}00", f"SUMMARY:{show.title}"]
            lines += [f"LOCATION:{show.hall}", f"URL:{self._link(show, token)}"]
            lines += [f"STATUS:{'CANCELLED' if show.is_cancelled else 'CONFIRMED'}", "END:VEVENT"]
        return "\r\n".join([*lines, "END:VCALENDAR", ""])
