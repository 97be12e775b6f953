"""Parses iCalendar text to components, with icalendar's parser.

Left to itself, the parser keeps a file's own time zones for the whole process, where they would apply to other files,
and one bad line can stop it. Here it leaves values as text, and damage stays with the event that it is in.
"""

import re

from icalendar import Component, ComponentFactory, Event, Parameters, vText
from icalendar.parser import Contentline
from icalendar.parser.ical import ComponentIcalParser

from crawlers.formats import limits
from crawlers.formats.document import UnreadableDocument

DATE_PROPERTIES = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXRULE", "EXDATE", "RECURRENCE-ID")
_EVENT_PROPERTIES = (
    *DATE_PROPERTIES,
    *("UID", "SEQUENCE", "DTSTAMP", "SUMMARY", "DESCRIPTION", "LOCATION", "ORGANIZER", "STATUS", "CATEGORIES"),
    *("URL", "IMAGE", "ATTACH"),
)
_CALENDAR_PROPERTIES = ("NAME", "X-WR-CALNAME", "X-WR-TIMEZONE", "METHOD", "TZID", "TZOFFSETFROM", "TZOFFSETTO")
_USED_NAMES = "|".join(("BEGIN", "END", *_EVENT_PROPERTIES, *_CALENDAR_PROPERTIES))
# Other lines are not parsed at all, which saves most of the time.
_USED_LINE = re.compile(rf"(?<![^\r\n])\ufeff?[ \t]*+((?:{_USED_NAMES})(?![\w-])[^\r\n]*+)", re.IGNORECASE)
_FOLD = re.compile(r"(?:\r\n|\r|\n)[ \t]")
_USED_COMPONENTS = ("VCALENDAR", "VEVENT", "VTIMEZONE", "STANDARD", "DAYLIGHT")
_COMPONENT_NAME = re.compile(r"[A-Z][A-Z0-9-]*")


def parse_calendars(text: str) -> list[Component]:
    """Give the file's VCALENDARs. An event's `errors` name the damage that puts it in doubt."""
    if text.count("\nBEGIN:VEVENT") > limits.MAX_ROWS:
        raise limits.too_many_events()
    if max(text.count("\r"), text.count("\n")) > limits.MAX_CALENDAR_LINES:
        raise limits.calendar_past_limit(f"more than {limits.MAX_CALENDAR_LINES:,} lines")
    used_lines = _USED_LINE.findall(_FOLD.sub("", text))
    lines = [Contentline(line) for line in used_lines]  # type: ignore[no-untyped-call]
    return _CalendarParser(lines).parse()


def properties(component: Component, name: str) -> list[vText]:
    found = component.get(name, [])
    if isinstance(found, list):
        return found
    return [found]


def first_value(component: Component, name: str) -> str:
    return str(next(iter(properties(component, name)), ""))


def parameter(found: vText, name: str) -> str:
    return str(found.params.get(name, ""))


class _CalendarParser(ComponentIcalParser):
    def __init__(self, lines: list[Contentline]) -> None:
        super().__init__(lines, ComponentFactory(), Component.types_factory)
        self._open_names: list[str] = []

    def handle_begin_component(self, vals: str) -> None:
        name = vals.strip().upper()
        if not _COMPONENT_NAME.fullmatch(name):
            return  # Such as "Begin: 20:00", in a description whose line breaks were not escaped.
        if name == "VEVENT" and name in self._open_names:
            self._close_up_to(name, is_proper=False)
        if not self._open_names and name != "VCALENDAR":
            raise _damaged("it goes on after its end")
        if self._open_names and name == "VCALENDAR":
            raise _damaged("one of its parts is not closed")
        if len(self._open_names) == limits.MAX_NESTING:
            raise limits.calendar_past_limit(f"parts nested more than {limits.MAX_NESTING} levels deep")
        self._open_names.append(name)
        if name not in _USED_COMPONENTS:
            name = "X-UNUSED"  # The library makes a class for each name that it does not know.
        super().handle_begin_component(name)

    def handle_end_component(self, vals: str) -> None:
        name = vals.strip().upper()
        if name in self._open_names:
            self._close_up_to(name, is_proper=True)
        elif name == "VEVENT":
            self._recover_event_without_beginning()

    def handle_property(self, name: str, params: Parameters, vals: str, line: Contentline) -> None:
        if self.component is not None and vals.strip():
            value = vText(vals.strip())
            value.params = params
            self.component.add(name, value, encode=False)

    def handle_line_parse_error(self, exception: Exception) -> None:
        """Note a lost date. Other such lines are the rest of a description, or a server's warning."""
        quoted_line = str(exception).partition("'")[2]
        if self.component is not None and quoted_line.startswith(DATE_PROPERTIES):
            self.component.errors.append((None, "a line with one of its dates is damaged"))

    def prepare_components(self) -> None:
        if self._open_names or not self._components:
            raise UnreadableDocument(
                "The calendar is cut off before its end: try again later, or tell the site's owner."
            )

    def _close_up_to(self, name: str, is_proper: bool) -> None:
        while True:
            closed_name = self._open_names.pop()
            component = self._stack.pop()
            if closed_name != name or not is_proper:
                component.errors.append((None, "it breaks off before its end"))
            if self._stack:
                self._stack[-1].add_component(component)
            else:
                self._components.append(component)
            if closed_name == name:
                return

    def _recover_event_without_beginning(self) -> None:
        """Make an event of the properties that have been taken for the calendar's."""
        if self.component is None:
            raise _damaged("it goes on after its end")
        if "SUMMARY" not in self.component and "DTSTART" not in self.component:
            return
        event = Event()
        for name in _EVENT_PROPERTIES:
            if name in self.component:
                event[name] = self.component.pop(name)
        event.errors.append((None, "its beginning is missing"))
        self.component.add_component(event)


def _damaged(cause: str) -> UnreadableDocument:
    return UnreadableDocument(f"The calendar is cut off or damaged, as {cause}: tell the site's owner.")
