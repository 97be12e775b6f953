"""How matches and answers make groups, what a source's changes do to them, and how the work grows."""

import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from crawlers.merging import grouping, matching
from crawlers.merging.grouping import MOST_DOUBTS_OF_A_GROUP, PairAnswer, group_listings
from crawlers.merging.listings import Listing
from crawlers.merging.matching import find_matches
from crawlers.serialization import from_data, to_data
from tests.support.listings import changed, grouped, listing


def outcome(listings, *answers):
    """Write the groups, and after a question mark each doubtful pair: "a+b c ?a-c"."""
    found = grouped(listings, *answers)
    doubts = [f"?{doubt.one}-{doubt.other}" for doubt in found.doubts]
    return " ".join([*map("+".join, found.groups), *doubts])


def same(one, other):
    return PairAnswer(one, other, True)


def different(one, other):
    return PairAnswer(one, other, False)


def test_each_showing_goes_with_its_own():
    times = {"a1": "19:00", "a2": "20:00", "b1": "19:00", "b2": "20:00", "c": "20:15"}
    assert outcome(listing(id, time=time) for id, time in times.items()) == "a1+b1 a2+b2+c"


@pytest.mark.parametrize("evening", ["a2", "b"])
def test_a_listing_without_a_time_is_not_guessed_between_matinee_and_evening(evening):
    listings = [listing("a1", "The Lanterns (matinee)", time="14:00"), listing(evening), listing("x", time=None)]
    assert outcome(listings) == f"a1 {evening} x ?a1-x ?{evening}-x"
    assert outcome(listings, same("x", evening)) == f"a1 {evening}+x"
    assert outcome(listings, different("x", "a1")) == f"a1 {evening}+x"


def test_a_listing_without_a_place_does_not_join_two_places():
    listings = [listing("a"), listing("b", location="Odeon"), listing("x", location=None)]
    assert grouped(listings).groups == [["a"], ["b"], ["x"]]


def test_a_chain_is_not_one_group():
    listings = [listing("a"), listing("b", "The Lanterns + Moths"), listing("c", "Moths")]
    assert outcome(listings) == "a+b c"


def test_a_third_listing_may_supply_the_place():
    places = {"a": "Roxy", "b": "Roxy, 12 Mill Street", "c": "12 Mill Street"}
    assert outcome(listing(id, "Open Mic", location=place) for id, place in places.items()) == "a+b+c"


def test_a_third_listing_shows_that_a_hall_is_in_a_venue_but_not_that_two_venues_are_one():
    places = {"a": "Roxy", "b": "Roxy (Ronda)", "c": "Ronda"}
    assert outcome(listing(id, location=place) for id, place in places.items()) == "a+b+c"
    places = {"a": "Odeon, Leeds", "b": "Odeon", "c": "Odeon, York"}
    assert len(grouped(listing(id, location=place) for id, place in places.items()).groups) > 1


def test_a_bare_name_shows_that_two_descriptions_are_of_one_act():
    titles = {"a": "Ida Marsh: Paper Skies", "b": "Ida Marsh", "c": "Ida Marsh - Herbstreise"}
    assert outcome(listing(id, title) for id, title in titles.items()) == "a+b+c"


def test_the_same_place_counts_for_more_than_the_same_time():
    own_site = listing("a", location=None, source="roxy")
    assert grouped([own_site, listing("b", time=None), listing("c", location="Odeon")]).groups == [["a", "b"], ["c"]]


def test_two_listed_records_of_one_source_stay_apart():
    assert outcome([listing("a1"), listing("a2"), listing("b")]) == "a1 a2+b"


def test_a_record_that_is_gone_may_share_a_group_with_its_successor():
    assert outcome([listing("a1", state="gone"), listing("a2"), listing("b")]) == "a1+a2+b"


def test_nobody_is_asked_about_a_record_that_is_gone():
    assert outcome([listing("a", state="gone"), listing("b", location="Odeon")]) == "a b"


def test_a_record_raises_only_a_few_questions():
    listings = [listing("a", time=None), *(listing(f"b{hour}", time=f"{hour}:00") for hour in range(10, 22))]
    assert len(grouped(listings).doubts) == MOST_DOUBTS_OF_A_GROUP


def test_a_parting_holds_through_a_third_record():
    listings = [listing("a"), listing("b"), listing("c", time="19:30")]
    assert outcome(listings, different("a", "c")) == "a+b c"


def test_a_join_beats_every_rule_and_brings_what_matches_either():
    listings = [listing("a"), listing("b"), listing("c", "Moths", date="2027-05-01")]
    listings.append(replace(listings[-1], id="d", source=0))
    assert outcome(listings, same("a", "c")) == "a+b+c+d"
    assert outcome([listing("a1"), listing("a2", "Moths")], same("a1", "a2")) == "a1+a2"


def test_of_answers_that_contradict_each_other_the_newest_wins():
    listings = [listing("a", "Ivy"), listing("b", "Owls"), listing("c", "Moths")]
    assert outcome(listings, same("a", "b"), same("b", "c"), different("a", "c")) == "a b+c"
    assert outcome(listings, different("a", "c"), same("a", "b"), same("b", "c"), same("c", "z")) == "a+b+c"


@pytest.mark.parametrize("change", [{"date": "2027-02-20"}, {"time": "15:00"}, {"location": "Odeon"}, {"title": "Ivy"}])
def test_a_changed_show_stays_with_the_sources_that_have_not_caught_up(change):
    moved = changed(listing("a"), listing("a", **change))
    assert outcome([moved, listing("b"), listing("c"), listing("d", **change)]) == "a+b+c+d"
    assert bool(moved.moved_at) == ("title" not in change)
    assert from_data(Listing, to_data(moved)) == moved


def test_a_show_that_is_moved_again_and_again_keeps_its_first_date():
    moved = listing("a")
    for month in range(2, 9):
        moved = changed(moved, listing("a", date=f"2027-0{month}-01"))
    assert outcome([moved, listing("b"), listing("c", date="2027-07-01")]) == "a+b+c"


def test_a_weekly_event_that_rolls_on_leaves_last_week_behind():
    rolled = changed(listing("a"), listing("a", date="2027-01-23"), at=datetime(2027, 1, 17, tzinfo=UTC))
    assert outcome([rolled, listing("b")]) == "a b"


def test_an_id_that_passes_to_another_show_leaves_the_first_behind():
    assert outcome([changed(listing("a"), listing("a", "Ivy", date="2027-02-20")), listing("b")]) == "a b"
    assert outcome([changed(listing("a"), listing("a", "Postponed", date="2027-02-20")), listing("b")]) == "a+b"


def test_a_present_match_beats_a_former_one():
    moved = changed(listing("a1"), listing("a", date="2027-01-17"))
    assert outcome([moved, listing("b1"), listing("b2", date="2027-01-17")]) == "a1+b2 b1"
    assert outcome([moved, listing("a2"), listing("b")]) == "a1 a2+b"


def test_a_time_that_is_given_later_is_no_move():
    timed = changed(listing("a", time=None), listing("a"))
    assert not timed.moved_at
    assert outcome([timed, listing("b", time="14:00")]) == "a b"


def random_listings(chance):
    def any_listing(id):
        return listing(
            id,
            chance.choice(["The Lanterns", "Lanterns + Moths", "Moths", "Lanterns: Ivy", "Open Mic"]),
            date=chance.choice(["2027-01-16", "2027-01-16", "2027-01-17"]),
            time=chance.choice([None, "14:00", "19:00", "20:00", "21:00"]),
            location=chance.choice([None, "Roxy", "Roxy", "Odeon"]),
            state=chance.choice(["listed"] * 5 + ["gone"]),
        )

    listings = [any_listing(f"{chance.choice('abcde')}{number}") for number in range(14)]
    return [changed(each, any_listing(each.id)) if chance.random() < 0.15 else each for each in listings]


@pytest.mark.parametrize("seed", range(60))
def test_the_result_depends_neither_on_order_nor_on_what_is_read_together(seed):
    chance = random.Random(seed)
    listings = random_listings(chance)
    answers = [PairAnswer(*(each.id for each in chance.sample(listings, 2)), chance.random() < 0.5) for _ in range(3)]
    expected = grouped(listings, *answers)
    chance.shuffle(listings)
    matches = list({match for each in listings for match in find_matches([each], listings)})
    chance.shuffle(matches)
    assert group_listings(listings, matches, answers) == expected

    newest = answers[-1]
    assert any({newest.one, newest.other} <= set(group) for group in expected.groups) == newest.is_same
    listed = {each.id for each in listings if each.is_listed}
    for group in grouped(listings).groups:
        sources = [id[0] for id in group if id in listed]
        assert len(sources) == len(set(sources))


@pytest.mark.parametrize("title", ["Zorblat {name}", "Zorblat Days: {name}", "Open Mic", "Zorblat"])
def test_many_events_of_one_day_with_a_word_in_common_are_not_all_compared(title, monkeypatch):
    chance = random.Random(1)
    names = ["".join(chance.choices("bcdfgklmnprstvz", k=9)) for _ in range(200)]
    listings = [
        listing(f"{source}{name}", title.format(name=name), location=name[::-1]) for name in names for source in "ab"
    ]
    compared = []
    match_of = matching.match_of
    monkeypatch.setattr(matching, "match_of", lambda *pair: compared.append(pair) or match_of(*pair))
    assert len(grouped(listings).groups) == len(names)
    assert len(compared) < 2 * len(listings)


def test_an_event_that_very_many_sources_have_is_one(monkeypatch):
    listings = [listing(chr(ord("a") + number)) for number in range(matching.CROWD + 16)]
    asked = []
    monkeypatch.setattr(grouping, "_is_twin", lambda *pair: asked.append(pair))
    assert len(grouped(listings).groups) == 1
    assert len(asked) <= len(listings) ** 2
