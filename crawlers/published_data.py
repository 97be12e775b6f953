"""The addresses at which Google and Microsoft give the data of a sheet or a calendar that they show as an app."""

import base64
import re
from urllib.parse import parse_qs, quote

_SHEET = re.compile(
    r"https?://docs\.google\.com/(?:a/[^/]+/)?spreadsheets/(?:u/\d+/)?d/(?P<id>(?:e/)?[\w-]{10,}+)"
    r"(?:/(?P<view>edit|view|preview|htmlview|htmlembed|pubhtml)(?:/sheet)?)?/?(?:[?#].*)?"
)
_TAB = re.compile(r"[?#&]gid=(\d+)")
_GOOGLE_CALENDAR = re.compile(r"https?://(?:calendar|www)\.google\.com/calendar(?:/[\w/]*+)?\?([^#]*+)(?:#.*)?")
_OUTLOOK_CALENDAR = re.compile(r"(https://outlook\.(?:live|office|office365)\.com/owa/calendar/[^?#]+/)calendar\.html")


def data_addresses(url: str) -> list[str]:
    """Give the sheet, or each calendar, that an address shows. There are none for any other address."""
    sheet = _SHEET.fullmatch(url)
    if sheet:
        return [_sheet_address(sheet["id"], _TAB.findall(url))]
    google = _GOOGLE_CALENDAR.fullmatch(url)
    if google:
        query = parse_qs(google[1])
        names = filter(None, map(_calendar_name, query.get("src", []) + query.get("cid", [])))
        return [f"https://calendar.google.com/calendar/ical/{quote(name, safe='')}/public/basic.ics" for name in names]
    outlook = _OUTLOOK_CALENDAR.match(url)
    return [f"{outlook[1]}calendar.ics"] if outlook else []


def pasted_data_address(url: str) -> str:
    """Give the address of the one sheet or calendar that is meant, or else the address as it is.

    A sheet that is published as a web page stays one, since it can be marked as such.
    """
    addresses = data_addresses(url)
    if len(addresses) == 1 and "/pubhtml" not in url:
        return addresses[0]
    return url


def _sheet_address(key: str, tabs: list[str]) -> str:
    """Only CSV is of one tab, and only a workbook has them all."""
    way = "pub?output" if key.startswith("e/") else "export?format"
    form = f"csv&gid={tabs[-1]}" if tabs else "xlsx"
    return f"https://docs.google.com/spreadsheets/d/{key}/{way}={form}"


def _calendar_name(given: str) -> str:
    """Give a calendar's name, which looks like a mail address and may be in Base64. Public holidays have none."""
    if "@" not in given:
        try:
            given = base64.urlsafe_b64decode(given + "==").decode()
        except ValueError:
            return ""
    return given if "@" in given and "#" not in given and "://" not in given else ""
