from urllib.parse import quote

import pytest

from crawlers.source_keys import SourceKeys, public_address

PAGE = "https://venue.test/agenda"
KEYS = [
    *("api_key=abc", "accessToken=sesame", "pin=4711", "client_id=open-sesame", "k=9fX2bq71Lm", "x=SECRET123"),
    *("id=8f3a9c0e1b2d4f5a", "z=550e8400-e29b-41d4-a716-446655440000", "c=ab%2Bc1%2Fd9%3D%3D", "n=840257361945"),
    *("9fX2bq71Lm", "w=qwxzjkvbnmplrt", "zugang=my-secret-word", "a=1;key=9fX2bq71Lm"),
    *("access=48151623", "code=sesamopen", "accesscode=sesamopen", "invite_code=tulip", "Zugangscode=4711"),
    *("k=abc123def456", "k=x7Q-p2Lm_9aB-k4Z"),
]
ORDINARY = [
    *("id=7", "option=com_events&Itemid=101", "category=jazz&lang=en-GB", "from=2027-01-01T00:00:00Z", "q=Jazz+Night"),
    *("venue=O2Arena", "sort_key=date", "author=1", "event_id=123456789012", "seite=veranstaltungskalender", "token="),
]


@pytest.mark.parametrize("key", KEYS)
def test_a_key_is_left_out_whatever_it_is_called(key):
    source = f"{PAGE}?view=list&{key}"
    keys = SourceKeys(source)
    assert public_address(source) == f"{PAGE}?view=list"
    assert keys.strip_link(f"{source}#row-3") == f"{PAGE}?view=list#row-3"
    assert keys.strip_link(f"https://cdn.test/e?{key}&id=7&a=%2f") == "https://cdn.test/e?id=7&a=%2f"
    assert keys.strip_text(f"See {PAGE}/7?{key} for more") == f"See {PAGE}/7 for more"


@pytest.mark.parametrize("query", ORDINARY)
def test_ordinary_parameters_stay(query):
    keys = SourceKeys(f"{PAGE}?{query}&api_key=9fX2bq71Lm")
    for link in (f"{PAGE}?{query}#row-3", f"{PAGE}/show?{query}&id=7", f"{PAGE}/ticket?token=77ab31cd90ef&key=EV-12"):
        assert keys.strip_link(link) == link
    assert public_address(f"{PAGE}?{query}") == f"{PAGE}?{query}"


@pytest.mark.parametrize("escapes", [0, 1, 2])
def test_an_echo_is_found_in_any_place_and_escaping(escapes):
    key = "ab+c1/d9=="
    keys = SourceKeys(f"{PAGE}?k={quote(key, safe='')}")
    for _ in range(escapes):
        key = quote(key, safe="")
    assert keys.strip_link(f"{PAGE}/{key}/1.jpg") == f"{PAGE}/REDACTED/1.jpg"
    assert keys.strip_link(f"{PAGE}/go?to=%2Fe%3Fk%3D{key}") == f"{PAGE}/go?to=%2Fe%3Fk%3DREDACTED"
    assert keys.strip_text(f"Made for {key}.") == "Made for REDACTED."


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("key=events", "All events"),
        ("pin=2027", "16 Jan 2027"),
        ("artist=Blink182", "Blink182"),
        ("x=COLOGNE", "COLOGNE"),
    ],
)
def test_text_that_only_resembles_a_key_stays(query, text):
    assert SourceKeys(f"{PAGE}?{query}").strip_text(text) == text


@pytest.mark.parametrize(
    "query",
    [
        *("stadt=Hirschstetten", "kategorie=Geschichtsschreibung", "miasto=Szczebrzeszyn", "org=bbcradio4"),
        *("CIK=0000320193", "post_type=ai1ec_event", "club=club1234", "site=o2arena", "fair=b2b-expo-2027-h2o"),
        *("at=TheRoyalAlbertHallLondon2027", "postcode=SW1A1AA", "isbn=9783161484100", "access=public", "code=LHR"),
        "station=bbc1xtra2027",
    ],
)
def test_a_name_or_number_in_the_address_alters_no_record(query):
    keys, value = SourceKeys(f"{PAGE}?{query}"), query.partition("=")[2]
    text = f"Market in {value}: https://{value}.test/{value}/1?{query}&id=3"
    assert keys.strip_text(text) == text
    assert keys.names == []


@pytest.mark.parametrize("query", ["code=midsummernight", "access=48151623", "n=840257361945", "play=secret-garden"])
def test_a_likely_key_is_removed_only_under_its_name(query):
    keys, value = SourceKeys(f"{PAGE}?{query}"), query.partition("=")[2]
    assert keys.strip_text(f"{value}: {PAGE}/{value}?{query}&q={value}") == f"{value}: {PAGE}/{value}?q={value}"


def test_a_short_code_under_a_keys_name_is_found_without_that_name():
    assert SourceKeys(f"{PAGE}?api_key=abc123").strip_link(f"{PAGE}/abc123/7?k=abc123") == f"{PAGE}/REDACTED/7"


def test_a_doubtful_parameter_is_published_only_where_the_source_wrote_it():
    source = f"{PAGE}?id=7&zugang=sesam"
    assert public_address(source) == f"{PAGE}?id=7"
    assert SourceKeys(source).strip_link(f"{source}#top") == f"{PAGE}?id=7#top"
    assert SourceKeys(source).strip_link(f"{source}&show=3") == f"{source}&show=3"


def test_a_key_is_found_in_an_address_within_the_address():
    source = f"https://convert.test/?url={quote(f'{PAGE}?key=9fX2bq71Lm', safe='')}"
    assert public_address(source) == "https://convert.test/"
    assert SourceKeys(source).strip_link(f"{PAGE}/7?key=9fX2bq71Lm") == f"{PAGE}/7"


def test_a_published_address_ends_before_a_key_in_its_path():
    assert public_address("https://ann:pw@cal.test/ical/private-8f3a9c0e1b2d4f5a/basic.ics") == "https://cal.test/ical/"
    assert public_address(f"{PAGE}/jazz-and-blues-2027/") == f"{PAGE}/jazz-and-blues-2027/"
