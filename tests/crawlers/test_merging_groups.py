"""How matches and answers make groups, what a source's changes do to them, and how the work grows."""

import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from crawlers.merging import grouping, matching
from crawlers.merging.grouping import MOST_DOUBTS_OF_A_GROUP, PairAnswer, group_profiles
from crawlers.merging.matching import find_matches
from crawlers.merging.profiles import Profile
from crawlers.serialization import from_data, to_data
from tests.support.profiles import changed, grouped, profile


def outcome(profiles, *answers):
    """Write the groups, and after a question mark each doubtful pair: "a+b c ?a-c"."""
    found = grouped(profiles, *answers)
    doubts = [f"?{doubt.one}-{doubt.other}" for doubt in found.doubts]
    return " ".join([*map("+".join, found.groups), *doubts])


def same(one, other):
    return PairAnswer(one, other, True)


def different(one, other):
    return PairAnswer(one, other, False)


def test_each_showing_goes_with_its_own():
    times = {"a1": "19:00", "a2": "20:00", "b1": "19:00", "b2": "20:00", "c": "20:15"}
    assert outcome(profile(id, time=time) for id, time in times.items()) == "a1+b1 a2+b2+c"


@pytest.mark.parametrize("evening", ["a2", "b"])
def test_a_profile_without_a_time_is_not_guessed_between_matinee_and_evening(evening):
    profiles = [profile("a1", "The Lanterns (matinee)", time="14:00"), profile(evening), profile("x", time=None)]
    assert outcome(profiles) == f"a1 {evening} x ?a1-x ?{evening}-x"
    assert outcome(profiles, same("x", evening)) == f"a1 {evening}+x"
    assert outcome(profiles, different("x", "a1")) == f"a1 {evening}+x"


def test_a_profile_without_a_place_does_not_join_two_places():
    profiles = [profile("a"), profile("b", location="Odeon"), profile("x", location=None)]
    assert grouped(profiles).groups == [["a"], ["b"], ["x"]]


def test_a_chain_is_not_one_group():
    profiles = [profile("a"), profile("b", "The Lanterns + Moths"), profile("c", "Moths")]
    assert outcome(profiles) == "a+b c"


def test_a_third_profile_may_supply_the_place():
    places = {"a": "Roxy", "b": "Roxy, 12 Mill Street", "c": "12 Mill Street"}
    assert outcome(profile(id, "Open Mic", location=place) for id, place in places.items()) == "a+b+c"


def test_a_third_profile_shows_that_a_hall_is_in_a_venue_but_not_that_two_venues_are_one():
    places = {"a": "Roxy", "b": "Roxy (Ronda)", "c": "Ronda"}
    assert outcome(profile(id, location=place) for id, place in places.items()) == "a+b+c"
    places = {"a": "Odeon, Leeds", "b": "Odeon", "c": "Odeon, York"}
    assert len(grouped(profile(id, location=place) for id, place in places.items()).groups) > 1


def test_a_bare_name_shows_that_two_descriptions_are_of_one_act():
    titles = {"a": "Ida Marsh: Paper Skies", "b": "Ida Marsh", "c": "Ida Marsh - Herbstreise"}
    assert outcome(profile(id, title) for id, title in titles.items()) == "a+b+c"


def test_the_same_place_counts_for_more_than_the_same_time():
    own_site = profile("a", location=None, source="roxy")
    assert grouped([own_site, profile("b", time=None), profile("c", location="Odeon")]).groups == [["a", "b"], ["c"]]


def test_two_listed_records_of_one_source_stay_apart():
    assert outcome([profile("a1"), profile("a2"), profile("b")]) == "a1 a2+b"


def test_a_record_that_is_gone_may_share_a_group_with_its_successor():
    assert outcome([profile("a1", state="gone"), profile("a2"), profile("b")]) == "a1+a2+b"


def test_nobody_is_asked_about_a_record_that_is_gone():
    assert outcome([profile("a", state="gone"), profile("b", location="Odeon")]) == "a b"


def test_a_record_raises_only_a_few_questions():
    profiles = [profile("a", time=None), *(profile(f"b{hour}", time=f"{hour}:00") for hour in range(10, 22))]
    assert len(grouped(profiles).doubts) == MOST_DOUBTS_OF_A_GROUP


def test_a_parting_holds_through_a_third_record():
    profiles = [profile("a"), profile("b"), profile("c", time="19:30")]
    assert outcome(profiles, different("a", "c")) == "a+b c"


def test_a_join_beats_every_rule_and_brings_what_matches_either():
    profiles = [profile("a"), profile("b"), profile("c", "Moths", date="2027-05-01")]
    profiles.append(replace(profiles[-1], id="d", source=0))
    assert outcome(profiles, same("a", "c")) == "a+b+c+d"
    assert outcome([profile("a1"), profile("a2", "Moths")], same("a1", "a2")) == "a1+a2"


def test_of_answers_that_contradict_each_other_the_newest_wins():
    profiles = [profile("a", "Ivy"), profile("b", "Owls"), profile("c", "Moths")]
    assert outcome(profiles, same("a", "b"), same("b", "c"), different("a", "c")) == "a b+c"
    assert outcome(profiles, different("a", "c"), same("a", "b"), same("b", "c"), same("c", "z")) == "a+b+c"


@pytest.mark.parametrize("change", [{"date": "2027-02-20"}, {"time": "15:00"}, {"location": "Odeon"}, {"title": "Ivy"}])
def test_a_changed_show_stays_with_the_sources_that_have_not_caught_up(change):
    moved = changed(profile("a"), profile("a", **change))
    assert outcome([moved, profile("b"), profile("c"), profile("d", **change)]) == "a+b+c+d"
    assert bool(moved.moved_at) == ("title" not in change)
    assert from_data(Profile, to_data(moved)) == moved


def test_a_show_that_is_moved_again_and_again_keeps_its_first_date():
    moved = profile("a")
    for month in range(2, 9):
        moved = changed(moved, profile("a", date=f"2027-0{month}-01"))
    assert outcome([moved, profile("b"), profile("c", date="2027-07-01")]) == "a+b+c"


def test_a_weekly_event_that_rolls_on_leaves_last_week_behind():
    rolled = changed(profile("a"), profile("a", date="2027-01-23"), at=datetime(2027, 1, 17, tzinfo=UTC))
    assert outcome([rolled, profile("b")]) == "a b"


def test_an_id_that_passes_to_another_show_leaves_the_first_behind():
    assert outcome([changed(profile("a"), profile("a", "Ivy", date="2027-02-20")), profile("b")]) == "a b"
    assert outcome([changed(profile("a"), profile("a", "Postponed", date="2027-02-20")), profile("b")]) == "a+b"


def test_a_present_match_beats_a_former_one():
    moved = changed(profile("a1"), profile("a", date="2027-01-17"))
    assert outcome([moved, profile("b1"), profile("b2", date="2027-01-17")]) == "a1+b2 b1"
    assert outcome([moved, profile("a2"), profile("b")]) == "a1 a2+b"


def test_a_time_that_is_given_later_is_no_move():
    timed = changed(profile("a", time=None), profile("a"))
    assert not timed.moved_at
    assert outcome([timed, profile("b", time="14:00")]) == "a b"


def random_profiles(chance):
    def any_profile(id):
        return profile(
            id,
            chance.choice(["The Lanterns", "Lanterns + Moths", "Moths", "Lanterns: Ivy", "Open Mic"]),
            date=chance.choice(["2027-01-16", "2027-01-16", "2027-01-17"]),
            time=chance.choice([None, "14:00", "19:00", "20:00", "21:00"]),
            location=chance.choice([None, "Roxy", "Roxy", "Odeon"]),
            state=chance.choice(["listed"] * 5 + ["gone"]),
        )

    profiles = [any_profile(f"{chance.choice('abcde')}{number}") for number in range(14)]
    return [changed(each, any_profile(each.id)) if chance.random() < 0.15 else each for each in profiles]


@pytest.mark.parametrize("seed", range(60))
def test_the_result_depends_neither_on_order_nor_on_what_is_read_together(seed):
    chance = random.Random(seed)
    profiles = random_profiles(chance)
    answers = [PairAnswer(*(each.id for each in chance.sample(profiles, 2)), chance.random() < 0.5) for _ in range(3)]
    expected = grouped(profiles, *answers)
    chance.shuffle(profiles)
    matches = list({match for each in profiles for match in find_matches([each], profiles)})
    chance.shuffle(matches)
    assert group_profiles(profiles, matches, answers) == expected

    newest = answers[-1]
    assert any({newest.one, newest.other} <= set(group) for group in expected.groups) == newest.is_same
    listed = {each.id for each in profiles if each.is_listed}
    for group in grouped(profiles).groups:
        sources = [id[0] for id in group if id in listed]
        assert len(sources) == len(set(sources))


@pytest.mark.parametrize("title", ["Zorblat {name}", "Zorblat Days: {name}", "Open Mic", "Zorblat"])
def test_many_events_of_one_day_with_a_word_in_common_are_not_all_compared(title, monkeypatch):
    chance = random.Random(1)
    names = ["".join(chance.choices("bcdfgklmnprstvz", k=9)) for _ in range(200)]
    profiles = [
        profile(f"{source}{name}", title.format(name=name), location=name[::-1]) for name in names for source in "ab"
    ]
    compared = []
    match_of = matching.match_of
    monkeypatch.setattr(matching, "match_of", lambda *pair: compared.append(pair) or match_of(*pair))
    assert len(grouped(profiles).groups) == len(names)
    assert len(compared) < 2 * len(profiles)


def test_an_event_that_very_many_sources_have_is_one(monkeypatch):
    profiles = [profile(chr(ord("a") + number)) for number in range(matching.CROWD + 16)]
    asked = []
    monkeypatch.setattr(grouping, "_is_twin", lambda *pair: asked.append(pair))
    assert len(grouped(profiles).groups) == 1
    assert len(asked) <= len(profiles) ** 2
