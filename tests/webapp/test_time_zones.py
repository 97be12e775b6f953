import pytest

from crawlers import FieldmarkError
from webapp.models import Workspace
from webapp.time_zones import find_zones, zone_named


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("amst", "Europe/Amsterdam"),
        ("São Paulo", "America/Sao_Paulo"),
        ("mumbai", "Asia/Kolkata"),
        ("pacific", "America/Los_Angeles"),
        ("new y", "America/New_York"),
        ("india", "Asia/Kolkata"),
        ("Australia", "Australia/Sydney"),
        ("seattle", "America/Los_Angeles"),
        ("uk", "Europe/London"),
        ("europe/os", "Europe/Oslo"),
    ],
)
def test_the_likeliest_zone_for_a_city_or_a_country_comes_first(typed, first):
    assert find_zones(typed)[0].name == first


@pytest.mark.parametrize(
    ("typed", "zone"),
    [("Germany", "Europe/Berlin"), ("tokyo", "Asia/Tokyo"), ("Asia/Calcutta", "Asia/Calcutta"), ("utc", "UTC")],
)
def test_a_place_with_one_clock_needs_no_choice(typed, zone):
    assert zone_named(typed) == zone


@pytest.mark.parametrize(("typed", "said"), [("USA", "has several"), ("Ams", "Type the country"), ("/", "Type the")])
def test_no_zone_is_guessed(typed, said):
    with pytest.raises(FieldmarkError, match=said):
        zone_named(typed)


def test_the_settings_take_a_country_and_list_its_zones(editor):
    editor.post("/settings", {"timezone": "Japan"})
    assert "has several time zones" in editor.post("/settings", {"timezone": "Canada"}).text
    assert Workspace.get().timezone == "Asia/Tokyo"
    assert 'data-zone="America/Vancouver"' in editor.get("/settings/time-zones?typed=canada").text
    assert "No such place" in editor.get("/settings/time-zones?typed=<b>atlantis").text
