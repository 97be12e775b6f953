"""A council's list of meetings, in which documents come and go."""

from dataclasses import dataclass

HTML = "text/html; charset=utf-8"


@dataclass(frozen=True)
class Meeting:
    day: str
    body: str
    # The numbers of its documents, whose addresses say nothing of what they are.
    agenda: int | None = None
    minutes: int | None = None


MEETINGS = [
    Meeting("4 January 2027", "Full Council", 4101, 4177),
    Meeting("6 January 2027", "Planning Committee", 4104, 4180),
    Meeting("11 January 2027", "Licensing Panel", None, 4183),
    Meeting("13 January 2027", "Audit Committee", 4112, 4191),
    Meeting("18 January 2027", "Harbour Board", 4120),
    Meeting("20 January 2027", "Members' Workshop", 4126, 4199),
    Meeting("25 January 2027", "Parks and Open Spaces", 4131),
    Meeting("27 January 2027", "Standards Committee"),
]
TYPES = {"date": "date", "agenda": "link", "minutes": "link"}
EXAMPLE = {"marks": {"date": "4 January 2027", "title": "Full Council", "agenda": "Agenda", "minutes": "Minutes"}}


def address(number, query=""):
    return f"/files/{number}.pdf{query}"


def table(meetings=MEETINGS, query=""):
    """Both documents stand in one cell, so that the minutes move up where the agenda is missing."""
    rows = ""
    for meeting in meetings:
        rows += f"<tr><td>{meeting.day}</td><td>{meeting.body}</td><td>{_links(meeting, query)}</td></tr>"
    return page(f"<table><thead><tr><th>Date<th>Meeting<th>Papers</thead><tbody>{rows}</tbody></table>")


def feed(meetings=MEETINGS):
    items = ""
    for meeting in meetings:
        description = f"<![CDATA[{meeting.day} {_links(meeting)}]]>"
        items += f"<item><title>{meeting.body}</title><description>{description}</description></item>"
    return f"<rss><channel>{items}</channel></rss>"


def _links(meeting, query=""):
    documents = {"Agenda": meeting.agenda, "Minutes": meeting.minutes}
    return " ".join(f'<a href="{address(number, query)}">{name}</a>' for name, number in documents.items() if number)


def cards(meetings=MEETINGS, query=""):
    """The same meetings after a redesign, with icons for the documents."""
    items = ""
    for meeting in meetings:
        documents = {"notes": meeting.minutes, "list": meeting.agenda}
        links = [
            f'<a href="{address(number, query)}"><i class="icon icon-{icon}"></i></a>'
            for icon, number in documents.items()
            if number
        ]
        items += f'<li class="meeting"><h3>{meeting.body}</h3><p>{meeting.day}</p><div>{"".join(links)}</div></li>'
    return page(f'<ul class="meetings">{items}</ul>')


def page(body):
    menu = '<nav><a href="/">Home</a> <a href="/contact">Contact the clerk</a></nav>'
    style = "<style>body { font: 16px sans-serif } td, th { padding: 12px 20px; text-align: left }</style>"
    return f'<!doctype html><html lang="en"><title>Meetings</title>{style}<body>{menu}<main>{body}</main>'


def documents(base, meetings=MEETINGS):
    """Gives the addresses of the agenda and the minutes that each meeting should have."""
    return [tuple(number and base + address(number) for number in (one.agenda, one.minutes)) for one in meetings]
