"""What all screens share: dates, kinds of file, commands, icons and the axes of charts."""

import re
import subprocess
from datetime import UTC, date, datetime

import pytest
from django.utils import timezone

from tests.support.processes import ROOT
from webapp.templatetags.fieldmark import adds_to, day, exact
from webapp.views.charts import draw_bar_chart, draw_value_axis
from webapp.wording import command, kind_of_file

TEMPLATES = {path: path.read_text("utf-8") for path in (ROOT / "templates").rglob("*.html")}


def test_dates_have_one_format_in_the_workspaces_zone():
    late = datetime(2031, 3, 4, 23, 30, tzinfo=UTC)
    with timezone.override("Asia/Tokyo"):
        assert {day(late), day(date(2031, 3, 5)), day("2031-03-05")} == {"5 Mar 2031"}
        assert exact(late) == "5 Mar 2031, 08:30"
    assert (day("2031-03"), day(None)) == ("2031-03", "")


@pytest.mark.parametrize(
    ("normal_form", "words"),
    [
        ("2031-03-05/2031-03-07", "5 Mar 2031 – 7 Mar 2031"),
        ("2031-03-05T20:30", "5 Mar 2031, 20:30"),
        ("2031-03-05T20:30+01:00", "5 Mar 2031, 20:30+01:00"),
        ("20310305", "20310305"),
        ("2031-02-31", "2031-02-31"),
        ("https://example.org/2031-03-05", "https://example.org/2031-03-05"),
    ],
)
def test_normal_forms_of_dates_are_shown_in_that_format_and_other_values_as_they_are(normal_form, words):
    assert day(normal_form) == words


def test_a_date_is_not_repeated_beside_a_text_that_says_the_same():
    texts = ("Wed 5 Mar 2031", "15 Mar 2031", "5 maart")
    assert [adds_to("2031-03-05", text) for text in texts] == [False, True, True]


def test_times_and_prices_are_written_for_people_and_other_values_stay():
    forms = [
        "13:30/16:00",
        "12 EUR/20 EUR",
        "2031-03-05T19:00:00+02:00",
        "19:00:30",
        "1/2",
        "https://a.example/10:00:00",
    ]
    assert list(map(day, forms)) == ["13:30 – 16:00", "12 EUR – 20 EUR", "5 Mar 2031, 19:00+02:00", *forms[3:]]


def test_no_screen_formats_a_date_itself_or_names_a_file_of_the_docs_or_a_bare_command():
    assert [path.name for path, text in TEMPLATES.items() if re.search(r"\|date\b|docs/|<code>fieldmark ", text)] == []


def test_every_icon_that_is_named_is_drawn():
    scripts = [path.read_text("utf-8") for path in (ROOT / "static").rglob("*.js")]
    named = re.findall(r'\bicon[ (]"([\w-]+)"', " ".join([*TEMPLATES.values(), *scripts]))
    drawn = re.findall(r'id="icon-([\w-]+)"', (ROOT / "templates" / "icons.svg").read_text("utf-8"))
    assert set(named) <= set(drawn)


@pytest.mark.parametrize(
    ("content_type", "kind"),
    [
        ("TEXT/HTML; charset=utf-8", "web page"),
        ("image/svg+xml", "image"),
        ("application/rss+xml", "feed"),
        ("application/vnd.oasis.opendocument.spreadsheet", "spreadsheet"),
        ("text/plain; name=x.pdf", "text file"),
        ("", "unknown file"),
    ],
)
def test_media_types_get_ordinary_names(content_type, kind):
    assert kind_of_file(content_type) == kind


def test_a_command_that_a_screen_shows_names_the_data_and_works_without_the_path(tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDMARK_DATA", str(tmp_path / "my data"))
    assert command("backup").startswith(f"FIELDMARK_DATA='{tmp_path.resolve()}/my data' ")
    done = subprocess.run(command("--version"), shell=True, cwd=tmp_path, env={"PATH": ""}, capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("highest", "unit", "labels"),
    [
        (0, "", "1 0"),
        (3, "", "3 2 1 0"),
        (9, "", "10 5 0"),
        (3100, "", "4,000 3,000 2,000 1,000 0"),
        (100, "%", "100% 50% 0%"),
        (0.27, "%", "0.3% 0.2% 0.1% 0%"),
    ],
)
def test_a_value_axis_has_round_steps_that_reach_the_highest(highest, unit, labels):
    assert draw_value_axis(highest, unit).labels == labels.split()


def test_bars_are_as_high_as_the_axis_says():
    assert [bar.height for bar in draw_bar_chart([("a", 9), ("b", 5), ("c", 0)]).bars] == [90, 50, 0]
