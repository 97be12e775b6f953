"""Whether two records of different sources are the same thing, may be, or are not."""

import pytest

from tests.support.profiles import grouped, profile, verdict


def cases(table: str) -> list[list[str | None]]:
    """Read lines of cells with "¦" between them. A dash is a field that is left out."""
    rows = [[cell.strip() for cell in line.split("¦")] for line in table.strip().splitlines()]
    return [[None if cell == "-" else cell for cell in row] for row in rows]


SAME_TITLES = """
    The Lanterns ¦ LANTERNS
    Björk Ståhl ¦ Bjork Stahl
    Jürgen Weiß ¦ Juergen Weiss
    Søren Łoś ¦ Soren Los
    Salt & Vinegar ¦ Salt and Vinegar
    Peper en Zout ¦ Peper & Zout
    Guns N' Posies ¦ Guns and Posies
    R.E.D. ¦ RED
    AB/CD ¦ ABCD
    Moon Light Riders ¦ Moonlight Riders
    The Lanterns ¦ The Lanterns + support
    The Lanterns ¦ The Lanterns w/ Moth Club, Owls & Ivy
    The Lanterns + Moths ¦ The Lanterns + Owls
    The Lanterns + Moths ¦ Moths / The Lanterns
    The Lanterns ¦ Night Owl presents: The Lanterns
    The Lanterns + Moths ¦ Night Owl presents The Lanterns
    The Lanterns ¦ The Lanterns: Paper Skies
    The Lanterns ¦ The Lanterns "Paper Skies"
    The Lanterns ¦ The Lanterns Paper Skies Tour 2027
    The Lanterns - Paper Skies Tour ¦ The Lanterns (indie rock)
    The Lanterns ¦ The Lanterns - The Afterparty Tour
    The Lanterns ¦ The Lanterns + afterparty
    The Lanterns (UK) ¦ The Lanterns live in concert
    The Lanterns (UK/NL) ¦ SOLD OUT The Lanterns
    CANCELLED: The Lanterns ¦ The Lanterns *uitverkocht*
    The Lanterns - moved to 16 January ¦ The Lanterns (new date!)
    The Lanterns ¦ The Lanterns at the Roxy
    The Lanterns ¦ An evening with The Lanterns (18+)
    Ida Marsh ¦ Marsh, Ida
    Ida Marsh ¦ Ida Marsh Trio
    Ida Marsh ¦ Ida Marsh & the Tall Ships
    The Lanterns ¦ The Lantrens
    The Lanterns ¦ The Lnaterns
    A Short History of Nearly Every Lighthouse ¦ A Short History of Nearly Ev…
    A Short History of Nearly Every Lighthouse Keeper ¦ A Short History of Nearly Every Lig
    Ночные снайперы ¦ НОЧНЫЕ СНАЙПЕРЫ (концерт)
    Мельница ¦ Melnitsa
    Άλκηστις ¦ ΑΛΚΗΣΤΙΣ
    東京夜曲 ¦ 【完売】東京夜曲
    東京夜曲 ¦ 東京夜曲 - 冬の旅
    Saga, Part II ¦ Saga part 2
    1984 ¦ 1984 (premiere)
    The The ¦ THE THE
    !!! ¦ !!!
    Cancelled ¦ CANCELLED
    Murder at the Vicarage ¦ Murder at the Vicarage (premiere)
    Mothlike ¦ Mothlike - a tribute to The Moths
    Harbour Committee ¦ Harbour Committee Meeting (by video link)
    Ivy ¦ Ivy na Roxy
    Ivy ¦ Night Owl prezentuje Ivy
    M!nk ¦ Mink
    Ida Marsh ¦ Concert d'Ida Marsh
    Ida Marsh ¦ Ida Marsh - Baby Come Home
    Ida Marsh (folk) ¦ Ida Marsh: Salt and Stone Tour
    Leeds - York ¦ Leeds vs. York
    !!! ¦ !!! + support
    The The ¦ THE THE - Paper Skies Tour
    Q ¦ Q + support
    The Night Owls ¦ NIGHT OWLS
    Night Owls + Ivy ¦ Night Owls
    Ida Marsh ¦ Ida Marsh with very special guests
    The Snail ¦ The Snail (3+)
    Anora ¦ Anora (OmU)
    Delphin ¦ Delfin
"""
OTHER_TITLES = """
    The Lanterns ¦ The Moths ¦ apart
    Saga, Part 1 ¦ Saga, Part 2 ¦ apart
    Saga Part One ¦ Saga Part II ¦ apart
    Regatta: Group A ¦ Regatta: Group B ¦ apart
    Hearing for 23-0610 ¦ Hearing for 23-0623 ¦ apart
    Nosferatu (1922) ¦ Nosferatu (2024) ¦ apart
    Ida Marsh (early show) ¦ Ida Marsh (late show) ¦ apart
    The Lanterns ¦ A Tribute to The Lanterns ¦ apart
    The Lanterns ¦ Lanternlike - The Lanterns tribute ¦ apart
    The Lanterns ¦ The Lanterns: official after party ¦ apart
    The Lanterns ¦ Parking: The Lanterns ¦ apart
    The Lanterns ¦ The Lanterns (VIP) ¦ apart
    The Lanterns ¦ The Lanterns + Meet & Greet ¦ apart
    The Lanterns + Ivy ¦ The Moths + Ivy ¦ apart
    Night Owl presents The Lanterns ¦ Night Owl presents The Moths ¦ apart
    Jazz Night: Ida Marsh ¦ Jazz Night: Tom Reed ¦ apart
    Black Lanterns World Tour ¦ Black Moths World Tour ¦ apart
    Ida Marsh ¦ Ida Reed ¦ apart
    Harbour Committee ¦ Housing Committee ¦ apart
    Harbour Committee ¦ Harbour and Airport Committee ¦ doubt
    The Lanterns ¦ Workshop: The Lanterns ¦ doubt
    The Lanterns ¦ The Lanterns for kids ¦ doubt
    The Lanterns ¦ The Australian Lanterns ¦ doubt
    The Lanterns ¦ Mothlike plays The Lanterns ¦ doubt
    Ida Marsh ¦ Ida Marsh Night ¦ doubt
    Ida Marsh ¦ Ida Marsh - Gitarrenworkshop ¦ doubt
    Moth ¦ Moth Eats Wool ¦ doubt
    Harbour Board: regular meeting ¦ Harbour Board: special meeting ¦ apart
    Harbour Festival ¦ Harbour Festival: Ida Marsh ¦ doubt
    Ivy - Autumn Tour ¦ Moths - Autumn Tour ¦ apart
    Night Owl presents Clive ¦ Night Owl presents Ivy live ¦ apart
    Salt & Vinegar ¦ Salt & Vinegar Tribute Show ¦ apart
    Saga - 1ère partie ¦ Saga - 2e partie ¦ apart
    The Lanterns ¦ The Songs of The Lanterns ¦ doubt
    Hamlet ¦ Hamnet ¦ doubt
    Ivy - Paper Skies ¦ Paper Skies - Moths ¦ doubt
    Ivy - Herbsttour ¦ Herbsttour: Moths ¦ apart
    Ida Marsh ¦ Ida Marsh: Aftershowfeier ¦ apart
    Hamlet (2pm) ¦ Hamlet, 19:30 ¦ doubt
    Cinders - matinee ¦ Cinders - evening performance ¦ apart
    Momo (Vormittagsvorstellung) ¦ Momo (Abendvorstellung) ¦ apart
    Anora (OmU) ¦ Anora (DF) ¦ apart
    Space Saga 2D ¦ Space Saga 3D ¦ apart
    Under 10s Regatta ¦ Under 12s Regatta ¦ apart
    Friends - Paper Skies Tour ¦ Moths - Paper Skies Tour ¦ apart
    Predator ¦ Predators ¦ doubt
    Space Saga ¦ Space Saga 2 ¦ doubt
    Fresh Voices: Ida Marsh ¦ Fresh Voices: Tom Reed ¦ doubt
"""


@pytest.mark.parametrize(("one", "other"), cases(SAME_TITLES))
def test_titles_that_are_the_same_even_without_a_place_or_a_time(one, other):
    assert verdict(profile("a", one), profile("b", other)) == "same"
    assert verdict(profile("b", one), profile("a", other, location=None, time=None)) == "same"


@pytest.mark.parametrize(("one", "other", "expected"), cases(OTHER_TITLES))
def test_titles_that_are_not_merged_even_at_one_place_and_time(one, other, expected):
    assert verdict(profile("a", one), profile("b", other)) == expected
    assert verdict(profile("b", one), profile("a", other)) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    cases("""
    The Lanterns + Moths ¦ Moths
    Ida Marsh ¦ Ida Marsh Paper Skies
    The Hives ¦ The Hievs
    Ida Marsh: Paper Skies ¦ Ida Marsh with Tom Reed
    Fresh Voices #7: Ida Marsh ¦ Ida Marsh: Paper Skies
    """),
)
def test_titles_that_need_the_same_place(one, other):
    assert verdict(profile("a", one), profile("b", other)) == "same"
    assert verdict(profile("a", one), profile("b", other, location=None)) == "doubt"


@pytest.mark.parametrize(
    ("one", "other"),
    cases("""
    Ida Marsh ¦ Ida Marsh akustisesti
    Ida Marsh Paper Skies ¦ Liput Ida Marsh Paper Skies
    Harbour Committee ¦ Harbour Committee - papers
    Harbours ¦ Committee on Harbours and Airports
    Ghosts ¦ Henrik Ibsen's Ghosts
    """),
)
def test_titles_that_need_the_same_place_and_time(one, other):
    assert verdict(profile("a", one), profile("b", other)) == "same"
    assert verdict(profile("a", one), profile("b", other, time=None)) == "doubt"


def test_an_act_in_a_field_of_its_own_counts_as_part_of_the_title():
    assert verdict(profile("a", "Paper Skies", artist="The Lanterns"), profile("b", "The Lanterns")) == "same"


def test_the_number_of_a_part_counts_even_if_the_place_has_it_too():
    parts = [profile(id, f"Saga {number}", location="Roxy, Studio 1-2") for number, id in enumerate("ab", 1)]
    assert verdict(*parts) == "apart"


def test_a_place_is_not_taken_for_a_title():
    assert verdict(profile("a", None), profile("b", None)) == "apart"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ({"time": "19:00"}, {"time": "20:30"}, "same"),
        ({"time": "21:00", "doors": "18:30"}, {"time": "18:30"}, "same"),
        ({"time": "19:00"}, {"time": "21:00"}, "doubt"),
        ({"time": "10:00"}, {"time": "11:30"}, "doubt"),
        ({"time": "14:30"}, {"time": "20:00"}, "apart"),
        ({"time": "19:00/20:00"}, {"time": "20:00"}, "apart"),
        ({}, {"date": "2027-01-17"}, "apart"),
        ({"time": "00:00"}, {}, "same"),
        ({"time": "00:00"}, {"time": "00:00", "date": "2027-01-17"}, "apart"),
        ({"title": "The Lanterns (matinee)", "time": None}, {}, "apart"),
        # Zones.
        ({}, {"time": "19:00", "zone": "Europe/London"}, "same"),
        ({"zone": "America/Chicago"}, {"date": None, "time": None, "start": "2027-01-17T02:00+00:00"}, "same"),
        ({"time": None}, {"date": None, "time": None, "start": "2027-01-16T20:00-06:00"}, "same"),
        ({"zone": "America/Chicago"}, {"zone": "UTC"}, "same"),
        ({"zone": "UTC"}, {"zone": "UTC", "time": "20:00-05:00"}, "same"),
        ({"zone": "America/Chicago"}, {"zone": "UTC", "location": None}, "doubt"),
        # After midnight.
        ({"time": "23:30"}, {"date": "2027-01-17", "time": "00:15"}, "same"),
        ({"time": "00:30"}, {"date": "2027-01-17", "time": "00:30"}, "same"),
        ({"time": None}, {"date": "2027-01-17", "time": "01:00"}, "same"),
        ({"time": None}, {"date": "2027-01-17", "time": "00:00/06:00"}, "same"),
        ({"time": "23:00/06:00"}, {"date": "2027-01-17", "time": None}, "apart"),
        # Ranges and lists.
        ({"date": "2027-01-16/2027-03-01"}, {"date": "2027-01-16/2027-03-01", "time": None}, "same"),
        ({"date": "2027-01-16/2027-03-01"}, {"date": "2027-02-02/2027-03-01"}, "same"),
        ({"date": "2027-01-16/2027-01-18", "time": None}, {}, "same"),
        ({"date": "2027-01-16/2027-03-01", "time": None}, {}, "doubt"),
        ({"date": "2027-01-01/2027-03-01", "time": None}, {}, "apart"),
        ({"date": "2027-01-09/2027-01-16"}, {"date": "2027-01-16/2027-01-23"}, "apart"),
        ({"date": "2027-01-09\n2027-01-16\n2027-01-23"}, {"date": "2027-01-16\n2027-01-23"}, "same"),
        ({"date": "2027-01-16\n2027-01-17"}, {"date": "2027-01-16/2027-01-17"}, "same"),
        ({"date": "2027-01-09\n2027-01-16"}, {}, "doubt"),
    ],
)
def test_times(one, other, expected):
    assert verdict(profile("a", **one), profile("b", **other)) == expected
    assert verdict(profile("b", **one), profile("a", **other)) == expected


def test_a_class_an_hour_later_is_not_taken_for_doors_and_start():
    assert verdict(profile("a", "Yoga", time="10:00"), profile("b", "Yoga", time="11:00")) == "doubt"


# With what comes of them for "The Lanterns", and for "Open Mic".
PLACES = """
    Roxy ¦ The Roxy Theatre ¦ same ¦ same
    Café Größenwahn ¦ Cafe Groessenwahn, Berlin ¦ same ¦ same
    Roxy, Leeds ¦ Roxy Leeds ¦ same ¦ same
    Roxy, Leeds ¦ Roxy Main Hall ¦ same ¦ same
    The Crown ¦ Crown and Anchor ¦ same ¦ doubt
    St Mary's ¦ St Mark's ¦ doubt ¦ apart
    St Mary's ¦ Saint Mary ¦ same ¦ same
    Roxy ¦ Oak Room B ¦ same ¦ doubt
    Roxy ¦ Grote Zaal, Roxy ¦ same ¦ same
    Roxy - Main Hall ¦ Roxy (Grote Zaal) ¦ same ¦ same
    Royal Harbour Hall ¦ RHH ¦ same ¦ same
    Roxy, 12 Mill Street ¦ 12 Mill St, Leeds ¦ same ¦ same
    Mühlenstraße 12 ¦ Mühlenstr. 12, 10243 Berlin ¦ same ¦ same
    Salt at Sea ¦ saltatsea ¦ same ¦ same
    Ashby Town Hall ¦ Town Hall, Ashby ¦ same ¦ same
    Town Hall ¦ Oak Room, Town Hall ¦ same ¦ same
    Leeds Library ¦ Odeon, Leeds ¦ doubt ¦ apart
    Town Hall, Leeds ¦ Old Oak Room, 2nd Floor, Town Hall ¦ same ¦ same
    Kneipe Roxy ¦ Roxy Kollektiv ¦ same ¦ doubt
    Mill Square ¦ Mill Sq. ¦ same ¦ same
    Mühlenstraße ¦ Mühlenstr. ¦ same ¦ same
    Harbour Bar ¦ Harbour Café ¦ doubt ¦ apart
    Online ¦ Zoom ¦ same ¦ same
    Roxy ¦ - ¦ same ¦ doubt
    Roxy ¦ TBA ¦ same ¦ doubt
    Roxy ¦ Kleine Zaal ¦ same ¦ doubt
    Roxy ¦ 12 Mill Street, Leeds ¦ same ¦ doubt
    Roxy, Leeds ¦ Leeds ¦ same ¦ doubt
    Red Lion ¦ Old Red Lion ¦ same ¦ doubt
    - ¦ - ¦ same ¦ apart
    Roxy, Screen 1 ¦ Roxy, Screen 2 ¦ doubt ¦ apart
    Roxy, Leeds ¦ Odeon, Leeds ¦ doubt ¦ apart
    The Crown, Leeds ¦ The Crown, York ¦ doubt ¦ apart
    Mill Academy Leeds ¦ Mill Academy York ¦ doubt ¦ apart
    Ashby Library ¦ Ashby Theatre ¦ doubt ¦ apart
    12 Mill Street ¦ 12 Bridge Street ¦ doubt ¦ apart
    12 Mill Street ¦ 480 Mill Street ¦ doubt ¦ apart
"""


@pytest.mark.parametrize(("one", "other", "for_an_act", "for_open_mic"), cases(PLACES))
def test_places(one, other, for_an_act, for_open_mic):
    assert verdict(profile("a", location=one), profile("b", location=other)) == for_an_act
    assert verdict(profile("b", "Open Mic", location=one), profile("a", "Open Mic", location=other)) == for_open_mic


@pytest.mark.parametrize("title", ["Pubquiz", "Tarot Night", "Skatabend", "Scène ouverte"])
def test_a_pastime_needs_a_place(title):
    assert verdict(profile("a", title, location=None), profile("b", title, location=None)) == "apart"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    cases("""
    The Night Café ¦ The Night Cafe + support ¦ same
    The Music ¦ The Music - Paper Skies Tour ¦ doubt
    Winter Jazz & Blues Festival ¦ Winter Jazz and Blues Festival ¦ doubt
    Open Mic Night ¦ Open Mic Night ¦ apart
    """),
)
def test_common_words_may_be_a_name_where_no_source_has_places(one, other, expected):
    assert verdict(profile("a", one, location=None), profile("b", other, location=None)) == expected


def test_a_town_is_not_enough_for_a_common_title():
    for one, other in ("ab", "ba"):
        in_town = profile(other, "Open Mic", location=None, city="Leeds")
        assert verdict(profile(one, "Open Mic", location="Leeds"), in_town) == "doubt"


def test_two_towns_are_no_question():
    assert verdict(profile("a", city="Leeds"), profile("b", location="Odeon", city="York")) == "apart"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"source": "red-lion"}, "same"),
        ({"url": "https://www.theredlionpub.example/agenda"}, "same"),
        ({"source": "red-lion", "location": "Upstairs"}, "same"),
        ({"title": "Open Mic @ The Red Lion"}, "same"),
        ({"title": "Open Mic at The Crown"}, "apart"),
        ({"source": "red-lion", "location": "The Crown"}, "doubt"),
    ],
)
def test_a_venue_that_does_not_name_itself(fields, expected):
    own = profile("a", **{"title": "Open Mic", "location": None} | fields)
    assert verdict(own, profile("b", "Open Mic", location="The Red Lion")) == expected


def test_a_guide_that_has_the_name_of_its_town_is_not_the_town_library():
    guide = {"source": "visit-ashby", "url": "https://visitashby.example/"}
    library = profile("b", "Open Mic", location="Ashby Library")
    assert verdict(profile("a", "Open Mic", location=None, **guide), library) == "doubt"
    assert verdict(profile("a", "Open Mic", location="Odeon", **guide), library) == "apart"


@pytest.mark.parametrize(
    ("link", "time", "expected"),
    [
        ("https://tickets.example/e/48213", "20:00", "same"),
        ("https://tickets.example/e/48213", None, "doubt"),
        ("https://tickets.example/e/48213", "14:00", "apart"),
        ("https://tickets.example/season-2027", "20:00", "apart"),
        ("https://tickets.example/", "20:00", "apart"),
    ],
)
def test_a_link_of_its_own_joins_a_translated_title(link, time, expected):
    one = profile("a", "Die Zauberflöte", link=link)
    other = profile("b", "The Magic Flute", tickets=f"{link}?utm_source=guide", time=time)
    assert verdict(one, other) == expected


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ({"isbn": "978-0-00-000000-2"}, {"isbn": "9780000000002"}, "same"),
        ({"link": "https://a.example/p/4821"}, {"link": "http://www.a.example/p/4821/"}, "same"),
        ({"id": "48213377"}, {"id": "48213377"}, "doubt"),
        ({"title": "Annual Report"}, {"title": "Annual Report"}, "apart"),
    ],
)
def test_records_without_dates_need_strong_evidence(one, other, expected):
    undated = {"title": "Tide Tables of the Northern Coast", "date": None, "time": None, "location": None}
    assert verdict(profile("a", **undated | one), profile("b", **undated | other)) == expected


def test_a_doubt_says_why():
    [doubt] = grouped([profile("a", time="21:00"), profile("b", time="19:00")]).doubts
    assert doubt.doubt == "One starts at 19:00 and the other at 21:00, so they may be two showings."
