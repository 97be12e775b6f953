"""The questions about an hour or a year, on the marking screen."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.browsing import mark, part, press


def test_plain_hours_are_asked_about_once(marking):
    page = marking(["7:30 - Quiz Night", "8:00 - Copper Wire", "9:15 - Static Bloom"])
    mark(part(page, 0), time="7:30", title="Quiz Night")
    expect(page.locator("#questions")).to_contain_text("07:30 or 19:30?")
    press(page, "19:30 (after noon)")
    expect(page.locator("#result .value")).to_have_text(["19:30", "20:00", "21:15"])
    expect(page.locator("#questions")).to_be_empty()


def test_a_list_that_may_look_ahead_or_back_is_asked_about_once(marking):
    days = [datetime.now(UTC).date() + timedelta(ahead) for ahead in (360, 290, 220, 150, 80, 5)]
    days = [day.replace(day=28) if (day.month, day.day) == (2, 29) else day for day in days]
    page = marking([f"{day.day} {day:%B} - Quiz Night" for day in days])
    mark(part(page, 0), date=f"{days[0].day} {days[0]:%B}", title="Quiz Night")
    press(page, f"{days[0].day} {days[0]:%b %Y} (to come)")
    expect(page.locator("#result .value")).to_have_text([f"{day.day} {day:%b %Y}" for day in days])
