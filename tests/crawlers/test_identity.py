from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlers import Row
from crawlers.identity.items import Item, KnownItem
from crawlers.identity.links import are_row_numbers, find_tokens, is_same_address
from crawlers.identity.pairing import pair_items, pair_rows

LINK = "https://example.org/quiz"
NOW = datetime(2027, 1, 10, 12, tzinfo=UTC)
EARLIER = date(2026, 12, 20)


def row(title, summary="", **about):
    stamp = {"published": about["published"]} if "published" in about else {}
    return Row({"title": title, **({"summary": summary} if summary else {}), **stamp}, **about)


def paired(rows, earlier):
    return pair_rows(rows, earlier, NOW, "en")


def verdict(new, old, history=(), **about):
    """What becomes of a row that arrives as another leaves."""
    fresh = Item(new, NOW.date(), "en")
    known = [KnownItem(each, EARLIER, "en", first_seen=EARLIER, last_seen=EARLIER, is_listed=False) for each in history]
    known.append(KnownItem(old, EARLIER, "en", **{"first_seen": EARLIER, "last_seen": date(2027, 1, 9)} | about))
    pairing = pair_items([fresh], known, NOW)
    return "same" if pairing.same else "ask" if pairing.unsure else "new"


def test_a_unique_guid_follows_a_show_to_another_date():
    assert paired([row("23 Jan 2027 Quiz Night", guid="7")], [row("16 Jan 2027 Quiz Night", guid="7")]) == [0]


def test_a_guid_reused_for_another_act_overwrites_nothing():
    assert paired([row("23 Jan 2027 Copper Wire", guid="7")], [row("16 Jan 2027 Quiz Night", guid="7")]) == [None]


@pytest.mark.parametrize("guid", [None, LINK])
@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("16 Jan 2027", "23 Jan 2027", "same"),
        ("16 Jan 2027", "14 Jan 2027", "same"),
        ("11 Jan 2027", "2 Mar 2027", "same"),
        ("9 Jan 2027", "16 Jan 2027", "new"),
        ("9 Jan 2027", "12 Feb 2027", "new"),
        ("5 Jan 2027", "12 Jan 2027", "new"),
        ("10 Jan 2027", "17 Jan 2027", "ask"),
        ("10 Jan 2027 20:00", "3 Mar 2027 20:00", "ask"),
        ("10 Jan 2027 09:00", "17 Jan 2027 09:00", "new"),
        ("2 Jan 2027 - 30 Mar 2027", "10 Jan 2027 - 30 Mar 2027", "same"),
    ],
)
def test_one_link_on_another_date(before, after, expected, guid):
    new, old = (row(f"{day} Quiz", link=LINK, guid=guid) for day in (after, before))
    assert verdict(new, old) == expected


def test_a_show_that_was_not_seen_on_its_day_may_have_been_postponed():
    new, old = row("12 Feb 2027 Quiz", link=LINK), row("9 Jan 2027 Quiz", link=LINK)
    assert verdict(new, old, last_seen=date(2027, 1, 4)) == "ask"
    assert verdict(new, old, is_listed=False, left_on=date(2027, 1, 4)) == "ask"


@pytest.mark.parametrize(("before", "after", "expected"), [(10, 17, "new"), (16, 23, "ask"), (16, 17, "same")])
def test_a_show_that_is_known_to_repeat(before, after, expected):
    new, old, earlier = (row(f"{day} Jan 2027 Quiz", link=LINK) for day in (after, before, 2))
    assert verdict(new, old, [earlier]) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("/2027/01/16/quiz", "/2027/02/03/quiz", "same"),
        ("/quiz?day=16-1-2027", "/quiz?day=3-2-2027", "same"),
        ("/quiz?utm_medium=1", "/quiz?utm_medium=2", "same"),
        ("/quiz/2027-01-16", "/quiz/2027-01-16", "same"),
        ("/e/41", "/e/97", "new"),
        (None, None, "ask"),
    ],
)
def test_a_coming_show_on_another_date_goes_by_its_link(before, after, expected):
    old, new = (path and f"https://example.org{path}" for path in (before, after))
    assert verdict(row("3 Feb 2027 Quiz", link=new), row("16 Jan 2027 Quiz", link=old)) == expected


def test_a_row_that_names_its_previous_date_needs_no_link():
    assert verdict(row("12 Feb 2027 Quiz", previous_date="2027-01-08"), row("8 Jan 2027 Quiz")) == "same"


@pytest.mark.parametrize(
    ("before", "after", "day", "expected"),
    [
        (["Bridge closed", "Until Friday."], ["Bridge closed", "Until Friday."], 5, "same"),
        (
            ["Three hurt in harbour fire", "First reports."],
            ["Five hurt in harbour fire", "Police speak."],
            4,
            "same",
        ),
        (["Harbour podcast", "On boats."], ["Harbour podcast", "With a baker."], 10, "new"),
        (["Harbour podcast", "Every week."], ["Harbour podcast", "Every week."], 10, "ask"),
        (["Bridge closed", "A lorry hit it at dawn."], ["Crossing shut", "A lorry hit it at dawn."], 4, "same"),
        (["Bridge closed", "Updated 3 January 2027"], ["Bridge closed", "Updated 5 January 2027"], 5, "same"),
        (["Episode 12", "On boats."], ["Episode 13", "With a baker."], 4, "new"),
        (["Bridge closed", "Until Friday."], ["Mayor resigns", "After a vote."], 4, "new"),
    ],
)
def test_one_link_with_a_later_date_of_publication(before, after, day, expected):
    old = row(*before, link=LINK, published="2027-01-03T09:00:00Z")
    assert verdict(row(*after, link=LINK, published=f"2027-01-{day:02}T11:00:00Z"), old) == expected


def test_a_unique_link_follows_a_new_title():
    assert paired([row("Cancelled", link=LINK)], [row("Quiz Night", link=LINK)]) == [0]


@pytest.mark.parametrize("identifier", ["guid", "link"])
def test_identifiers_that_are_only_positions_are_not_trusted(identifier):
    def listed(*titles):
        return [row(title, **{identifier: f"{LINK}?row={n}"}) for n, title in enumerate(titles, 1)]

    assert paired(listed("Jazz Night", "Folk Night"), listed("Quiz Night", "Jazz Night")) == [1, None]
    assert paired(listed("Folk Night", "Jazz Night"), listed("Quiz Night", "Jazz Night")) == [None, 1]


@pytest.mark.parametrize(
    ("title", "expected"),
    [("Copper Wire", 0), ("Coper Wire + support", 0), ("Static Bloom", None), ("Live Wire", None)],
)
def test_a_row_without_a_link_in_the_slot_of_another_is_an_edit_only_if_its_title_is(title, expected):
    def item(kind, title, **about):
        text = {"date": "16 Jan 2027", "title": title, "location": "Cellar"}
        types = {"date": "date", "title": "text", "location": "text"}
        return kind(row(f"16 Jan 2027 21:00 - {title} - Cellar"), EARLIER, "en", text, {}, types, **about)

    known = [item(KnownItem, "Coper Wire", first_seen=EARLIER, last_seen=EARLIER)]
    new = item(Item, title)
    assert pair_items([new], known, NOW).same.get(new) is (None if expected is None else known[expected])


def test_another_act_in_the_slot_of_a_row_number_is_another_item():
    def listed(last):
        titles = ["16 Jan 2027 20:00 Quiz", f"23 Jan 2027 20:00 {last}"]
        return [row(title, link=f"{LINK}?row={n}") for n, title in enumerate(titles)]

    assert paired(listed("Copper Wire"), listed("Static Bloom")) == [0, None]


def test_a_show_that_moves_to_another_row_number_is_asked_about():
    def listed(*titles):
        return [row(title, link=f"{LINK}?row={n}") for n, title in enumerate(titles)]

    before = listed("16 Jan 2027 Quiz", "23 Jan 2027 Copper Wire")
    after = listed("16 Jan 2027 Quiz", "2 Feb 2027 Static Bloom", "5 Mar 2027 Copper Wire")
    fresh = [Item(each, NOW.date(), "en") for each in after]
    known = [KnownItem(each, EARLIER, "en", first_seen=EARLIER, last_seen=EARLIER) for each in before]
    assert pair_items(fresh, known, NOW).unsure == {fresh[2]: known[1]}


def test_a_namesake_among_links_that_are_merely_numbered_in_order_is_new():
    fresh = [Item(row(f"{n + 1} Mar 2027 Act {'AB'[n]}", link=f"{LINK}/march/{n}"), NOW.date()) for n in range(2)]
    old = KnownItem(row("16 Jan 2027 Act A", link=f"{LINK}/january/0"), EARLIER, first_seen=EARLIER, last_seen=EARLIER)
    pairing = pair_items(fresh, [old], NOW)
    assert (pairing.same, pairing.unsure) == ({}, {})


def test_a_row_equally_like_two_others_overwrites_neither():
    known = [row("16 Jan 2027 Quiz Night 19:00"), row("16 Jan 2027 Quiz Night 21:00")]
    assert paired([row("16 Jan 2027 Quiz Night 20:00")], known) == [None]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (["Save the park: 12 signatures"], ["Save the park: 97 signatures"], [0]),
        (["Oak 12 left", "Ash 4 left"], ["Oak 11 left", "Ash 3 left"], [0, 1]),
        (["Train 4711 to the coast is late"], ["Train 815 to the coast is late"], [None]),
        (["Lot 12"], ["Lot 57"], [None]),
        (["Hearing in case 12", "Hearing in case 13"], ["Hearing in case 13", "Hearing in case 14"], [1, None]),
    ],
)
def test_a_changing_number_is_a_counter_unless_it_names_the_row(before, after, expected):
    assert paired(list(map(row, after)), list(map(row, before))) == expected


@pytest.mark.parametrize(
    ("link", "then", "now", "is_token"),
    [
        ("/e?id={n}&t={}", "17003", "17009", True),
        ("/e?nonce={}{n}&id={n}", "a8f", "c31", True),
        ("/s/{}/e/{n}", "a8f3c1d2e4b5", "0b9e77c1aa32", True),
        ("/e?id={n}&season={}", "2027", "2028", False),
        ("/e?id={n}&lang={}", "en", "nl", False),
        ("/{}/{n}", "events", "agenda", False),
        ("/show.php?row={}{n}", "1", "2", False),
    ],
)
def test_tokens_are_what_changes_in_every_link_and_tells_none_apart(link, then, now, is_token):
    pairs = [tuple("https://example.org" + link.format(value, n=n) for value in (then, now)) for n in range(3)]
    tokens = find_tokens(pairs)
    assert is_same_address(*pairs[0], tokens) == is_token
    assert not is_same_address(pairs[0][0], pairs[1][1], tokens)


def test_only_numbers_that_start_at_the_top_count_rows():
    assert are_row_numbers(["p0", "p1", "p2"])
    assert are_row_numbers(["p3", "p2", "p1"])
    assert not are_row_numbers(["p41", "p42", "p43"])
    assert not are_row_numbers(["p1", None])


rows = st.lists(
    st.builds(
        row,
        st.sampled_from(["", "-", "Quiz", "Quiz Night", "2 Jan 2027 Quiz", "16 Jan 2027 Quiz", "23 Jan Quiz", "0"]),
        guid=st.sampled_from([None, "1", "2"]),
        link=st.sampled_from([None, LINK, f"{LINK}?row=1"]),
    ),
    max_size=5,
)


@given(rows, rows, rows)
def test_no_two_rows_get_the_same_record(arriving, listed, gone):
    fresh = [Item(each, NOW.date()) for each in arriving]
    known = [KnownItem(each, EARLIER, first_seen=EARLIER, last_seen=EARLIER) for each in [*gone, *listed]]
    for old in known[: len(gone)]:
        old.is_listed = False
    pairing = pair_items(fresh, known, NOW)
    taken = [*pairing.same.values(), *pairing.unsure.values()]
    assert len(taken) == len(set(taken))
    assert paired(listed, listed) == list(range(len(listed)))


def test_a_day_and_a_month_the_other_way_round_are_another_date():
    assert paired([row("Mi 07.08. Session", link=f"{LINK}/2")], [row("Mi 08.07. Session", link=f"{LINK}/1")]) == [None]


OLD_BLURB = "Bring friends and a pencil for six rounds."
NEW_BLURB = "Our host is ill, so expect another voice tonight."


def stamped(title, day, **about):
    return row(title, published=f"2027-01-{day:02}T09:00:00Z", **about)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(["16 Jan 2027 Quiz"], ["16 January 2027 Quiz"], id="date spelt anew"),
        pytest.param(["03/04/2027 Quiz"], ["03/04/2027 Quiz"], id="date that reads both ways"),
        pytest.param(["16 Jan 2027 19:00 Quiz"], ["16 Jan 2027 20:00 Quiz"], id="other hour"),
        pytest.param(["16 Jan 2027 19:00 Quiz"], ["16 Jan 2027 19:00 Quiz final"], id="longer title"),
        pytest.param(["Cook wanted"], ["Cook wanted"], id="no date"),
        pytest.param(*[["16 Jan 2027 15:00 Quiz", "16 Jan 2027 19:00 Quiz"]] * 2, id="twice a day"),
    ],
)
def test_a_row_without_a_link_keeps_its_record_when_its_text_is_rewritten(before, after):
    earlier = [row(title, OLD_BLURB) for title in before]
    assert paired([row(title, NEW_BLURB) for title in after], earlier) == list(range(len(before)))


def screening(kind, hall, blurb, **about):
    text = {"date": "16 Jan 2027", "time": "20:00", "title": "Harbour Lights", "hall": hall}
    types = {"date": "date", "time": "time", "title": "text", "hall": "text"}
    return kind(row(" - ".join(text.values()), blurb), EARLIER, "en", text, {}, types, **about)


def test_one_film_in_two_halls_at_once_is_told_apart_by_the_hall():
    seen = {"first_seen": EARLIER, "last_seen": EARLIER}
    known = [screening(KnownItem, hall, OLD_BLURB, **seen) for hall in ("Attic", "Cellar")]
    fresh = [screening(Item, hall, NEW_BLURB) for hall in ("Cellar", "Attic")]
    assert pair_items(fresh, known, NOW).same == {fresh[0]: known[1], fresh[1]: known[0]}


def test_a_film_that_comes_back_in_another_hall_at_its_old_time_keeps_its_record():
    old = screening(KnownItem, "Attic", OLD_BLURB, first_seen=EARLIER, last_seen=EARLIER, is_listed=False)
    new = screening(Item, "Cellar", OLD_BLURB)
    assert pair_items([new], [old], NOW).same == {new: old}


def test_a_row_that_only_gets_a_new_link_keeps_its_record():
    assert paired([row("Cook wanted", link=f"{LINK}/b")], [row("Cook wanted", link=f"{LINK}/a")]) == [0]


def test_a_link_that_keeps_its_number_follows_a_longer_title():
    assert paired([row("Cook or baker", link=f"{LINK}/41-cook-or-baker")], [row("Cook", link=f"{LINK}/41-cook")]) == [0]


def test_equal_rows_that_come_back_get_their_own_records_back():
    fresh = [Item(row("Cook wanted"), NOW.date()) for _ in range(2)]
    known = [KnownItem(new.row, EARLIER, first_seen=EARLIER, last_seen=EARLIER, is_listed=False) for new in fresh]
    assert set(pair_items(fresh, known, NOW).same.values()) == set(known)


def test_a_source_that_dates_all_its_rows_anew_at_each_fetch_keeps_its_records():
    titles = ["Cook wanted", "Baker wanted"]
    assert paired([stamped(title, 10) for title in titles], [stamped(title, 3) for title in titles]) == [0, 1]


def test_a_new_title_in_the_same_slot_keeps_its_record_although_the_links_are_numbered_in_order():
    def listed(last):
        titles = ["16 Jan 2027 20:00 Quiz", f"23 Jan 2027 20:00 {last}"]
        return [row(title, link=f"{LINK}/{n}") for n, title in enumerate(titles, 1)]

    assert paired(listed("Copper Wire"), listed("To be announced")) == [0, 1]
