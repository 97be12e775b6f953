"""A collection's merged records follow its sources, time and people's answers."""

import random
from dataclasses import replace
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.timezone import now

from crawlers import FieldmarkError
from tests.support.collections import ShowFeed, add_collection, collected, join_records, part_record
from tests.support.crawlers import add_crawler, fresh, run
from tests.support.feeds import Feed
from tests.support.subjects import items, news
from webapp.models import Record
from webapp.models.collections import Collection, MatchKey, Member, MergedRecord
from webapp.services.collections import collections, following, preview, regrouping, updating
from webapp.services.collections.sources import Coverage, coverage_of, sources_of
from webapp.services.crawlers import removal
from webapp.services.topics import filing, topics

pytestmark = [pytest.mark.database, pytest.mark.usefixtures("db")]

LANTERNS = "16 Jan 2037 20:30 - The Lanterns - Main Hall"
WIRE = "23 Jan 2037 21:00 - Copper Wire - Cellar"
BLOOM = "20 Feb 2037 22:00 - Static Bloom - Cellar"


def summary(collection):
    return [(each.text["title"], [source.crawler for source in each.sources]) for each in collected(collection)]


def key_of(feed, title):
    return Record.objects.get(crawler=feed.crawler, text__title=title).row.key


def change(feed, *shows):
    feed.show(shows)
    run(feed.crawler)


def test_a_record_keeps_its_id_as_sources_come_and_go(server):
    club = ShowFeed(server, "club", [LANTERNS, WIRE])
    collection = add_collection()
    first = collected(collection)[0]
    assert first.id == key_of(club, "The Lanterns")
    ShowFeed(server, "paper", [LANTERNS])
    assert summary(collection) == [("The Lanterns", ["club", "paper"]), ("Copper Wire", ["club"])]
    club.crawler.tags.clear()
    assert summary(collection) == [("The Lanterns", ["paper"])]
    assert collected(collection)[0].id == first.id
    assert collection.record_count == 1


def test_joining_and_parting_give_the_ids_back(server):
    club = ShowFeed(server, "club", [LANTERNS, WIRE])
    collection = add_collection()
    ids = [record.id for record in collected(collection)]
    join_records(ids)
    assert [record.id for record in collected(collection)] == ids[:1]
    merged = collection.records.get(key=ids[1])
    assert (merged.left_because, merged.merged_into, merged.change) == ("merged", ids[0], collection.change)
    part_record(key_of(club, "The Lanterns"), ids[1:])
    assert [record.id for record in collected(collection)] == ids


def test_a_moved_show_stays_one_when_its_records_are_read_again(server, monkeypatch):
    club = ShowFeed(server, "club", [LANTERNS, WIRE])
    ShowFeed(server, "paper", [LANTERNS])
    collection = add_collection()
    change(club, LANTERNS.replace("16 Jan", "18 Jan"), WIRE)
    assert summary(collection) == [("The Lanterns", ["club", "paper"]), ("Copper Wire", ["club"])]
    monkeypatch.setattr("webapp.services.collections.sources.__version__", "99")
    assert summary(collection) == [("The Lanterns", ["club", "paper"]), ("Copper Wire", ["club"])]
    assert collected(collection)[0].values["date"] == "2037-01-18"


def test_an_event_ends_by_time_alone_and_returns_if_the_clock_was_wrong(server):
    ShowFeed(server, "club", [LANTERNS, WIRE])
    collection = add_collection()
    before = collection.change
    with time_machine.travel("2037-01-20T12:00Z"):
        assert summary(collection) == [("Copper Wire", ["club"])]
    assert collection.records.get(change__gt=before).left_because == "ended"
    assert len(collected(collection)) == collection.record_count == 2


def test_only_what_comes_in_by_itself_is_news(server):
    club = ShowFeed(server, "club", [LANTERNS])
    collection = add_collection()
    change(club, LANTERNS, WIRE)
    paper = ShowFeed(server, "paper", [LANTERNS])
    updating.catch_up(collection)
    part_record(key_of(paper, "The Lanterns"), [key_of(club, "The Lanterns")])
    updating.catch_up(collection)
    view = replace(collection.view, upcoming=False)
    collection = collections.save("guide", coverage_of(collection), view, collection)
    assert len(collected(collection)) > 3
    assert [record.data["text"]["title"] for record in collection.records.exclude(entered_change=0)] == ["Copper Wire"]


def test_a_run_has_only_what_changed_read_and_grouped(server, monkeypatch, django_assert_max_num_queries):
    shows = [f"{day} Mar 2037 20:00 - Act {chr(64 + day) * 6} - Cellar" for day in range(1, 21)]
    club = ShowFeed(server, "club", shows)
    ShowFeed(server, "paper", shows)
    collection = add_collection()
    change(club, *shows[:-1], shows[-1].replace("20:00", "20:15"))
    read, grouped = [], []
    profile_of, collect = following.profile_of, regrouping.collect
    monkeypatch.setattr(following, "profile_of", lambda *given: read.append(given) or profile_of(*given))
    monkeypatch.setattr(regrouping, "collect", lambda *given: grouped.append(given) or collect(*given))
    updating.catch_up(collection)
    # The sample show has left the feed too, and is in both.
    assert (len(read), len(grouped)) == (2, 2)
    run(club.crawler)
    with django_assert_max_num_queries(10):
        updating.catch_up(collection)


def test_sources_that_have_not_changed_cost_no_query(server):
    club = ShowFeed(server, "club", [LANTERNS, WIRE])
    collection = add_collection()
    counts = []
    for name in ("paper", "radio"):
        ShowFeed(server, name, [BLOOM])
        updating.catch_up(collection)
        updating.regroup_later([key_of(club, "Copper Wire")])
        with CaptureQueriesContext(connection) as queries:
            updating.catch_up(collection)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_an_edit_of_filters_or_preferences_matches_nothing_again(server, monkeypatch):
    ShowFeed(server, "club", [LANTERNS, WIRE])
    paper = ShowFeed(server, "paper", [LANTERNS])
    collection = add_collection()
    preferring = replace(coverage_of(collection), preferred=(paper.crawler.pk,))
    collection = collections.save("guide", preferring, collection.view, collection)
    updating.catch_up(collection)
    monkeypatch.setattr(regrouping, "find_matches", None)
    collection = collections.save("guide", preferring, replace(collection.view, words="lanterns"), collection)
    updating.finish_collections()
    assert collection.records.filter(is_in=True).count() == 1
    assert summary(collection) == [("The Lanterns", ["paper", "club"])]
    monkeypatch.undo()
    collection = collections.save("guide", preferring, replace(collection.view, merge=False), collection)
    assert len(summary(collection)) == 2


def test_a_preview_reads_only_the_sources_that_have_changed(server, monkeypatch):
    club = ShowFeed(server, "club", [LANTERNS])
    ShowFeed(server, "paper", [LANTERNS, BLOOM])
    collection = add_collection()
    preview.preview(sources_of(collection), None, now())
    change(club, LANTERNS, WIRE)
    read = []
    read_members = preview._read_members
    monkeypatch.setattr(preview, "_read_members", lambda *given: read.append(given[0]) or read_members(*given))
    assert preview.preview(sources_of(collection), None, now()).shown_count == len(collected(collection))
    assert [source.crawler.name for source in read] == ["club"]


def test_a_batch_is_compared_with_few_records_outside_it(server, monkeypatch):
    for number, hall in enumerate(("Cellar", "Attic", "Garden", "Foyer")):
        shows = [f"{day} Mar 2037 20:00 - Open Mic - {hall}" for day in range(1, 9)]
        ShowFeed(server, f"club-{number}", shows)
    compared = []
    find_matches = regrouping.find_matches
    monkeypatch.setattr(updating, "BATCH", 4)
    monkeypatch.setattr(regrouping, "find_matches", lambda *given: compared.extend(given[1]) or find_matches(*given))
    add_collection()
    assert len(compared) < 2 * Member.objects.count()


def test_nothing_stays_of_a_removed_crawler_or_collection(server):
    club = ShowFeed(server, "club", [LANTERNS, WIRE])
    ShowFeed(server, "paper", [LANTERNS])
    collection = add_collection()
    removal.remove(fresh(club.crawler))
    assert summary(collection) == [("The Lanterns", ["paper"])]
    stored = repr(list(collection.records.values()) + list(collection.members.values())).lower()
    assert "copper" not in stored
    assert "club" not in stored
    collections.remove(collection)
    assert not any(model.objects.exists() for model in (Collection, Member, MatchKey, MergedRecord))


def test_a_topics_records_come_and_go_with_it(server):
    feed = Feed(server, news())
    crawler = add_crawler(feed.url, name="paper")
    topic = topics.create("Floods", ["water", "flood", "dyke", "river"])
    collection = add_collection(coverage=Coverage(topics=(topic.pk,)), upcoming=False, sort="")

    def is_as_filed():
        filing.catch_up()
        return {record.id for record in collected(collection)} == set(
            topics.filed(topic).values_list("row__key", flat=True)
        )

    assert is_as_filed()
    assert collection.record_count == 6
    feed.items += items("water", 1, seed=1)
    run(crawler)
    assert is_as_filed()
    assert collection.record_count == 7
    for answer in ("out", "in"):
        topics.answer(topic, Record.objects.filter(text__title__startswith="water").earliest("pk").pk, answer)
        assert is_as_filed()
    topics.remove(topic)
    assert collected(collection) == []


def test_work_that_an_edit_overtakes_is_done_again(server, monkeypatch):
    ShowFeed(server, "club", [LANTERNS, WIRE])
    collection = add_collection()
    ShowFeed(server, "paper", [BLOOM])
    group_profiles = regrouping.group_profiles

    def edit_meanwhile(*given):
        monkeypatch.undo()
        edited = Collection.objects.get()
        collections.save("guide", coverage_of(edited), replace(edited.view, shows_link=False), edited)
        return group_profiles(*given)

    monkeypatch.setattr(regrouping, "group_profiles", edit_meanwhile)
    assert [record.link for record in collected(collection)] == [None] * 3


def test_an_edit_of_an_outdated_collection_is_refused(server):
    collection = add_collection()
    collections.save("agenda", Coverage(), collection.view, collection)
    with pytest.raises(FieldmarkError, match="Someone else"):
        collections.save("diary", Coverage(), collection.view, collection)


def random_show(chance):
    title = chance.choice(["The Lanterns", "Copper Wire", "Open Mic"])
    time = chance.choice(["14:00", "20:00", "20:00"])
    return f"{chance.randint(10, 12)} Mar 2037 {time} - {title} - {chance.choice(['Cellar', 'Cellar', 'Foyer'])}"


def contents(collection):
    records = [(repr(record.sources), dict(record.text), record.status) for record in collected(collection)]
    assert collection.record_count == len(records)
    return sorted(records, key=repr), sorted(collection.doubtful_pairs.values_list("one__key", "other__key"))


@pytest.mark.parametrize("seed", range(3))
def test_following_changes_in_small_steps_equals_grouping_everything(server, seed, monkeypatch):
    chance = random.Random(seed)
    with time_machine.travel("2037-03-09T12:00Z") as clock:
        feeds = [ShowFeed(server, name, [random_show(chance) for _ in range(6)]) for name in "abc"]
        whole = add_collection("whole")
        stepwise = add_collection("stepwise")
        for _ in range(14):
            feed = chance.choice(feeds)
            shows = list(feed.shows)
            shows[chance.randrange(6)] = chance.choice([None, random_show(chance), random_show(chance)])
            change(feed, *shows)
            one, other = chance.sample(list(whole.members.order_by("pk").values_list("key", flat=True)), 2)
            if chance.random() < 0.2:
                join_records([one, other])
            elif chance.random() < 0.3:
                part_record(one, [other])
            clock.move_to(now() + timedelta(hours=5))
            if chance.random() < 0.4:
                view = replace(whole.view, words=chance.choice(["", "cellar", "-lanterns"]))
                whole, stepwise = (
                    collections.save(each.name, coverage_of(each), view, each) for each in (whole, stepwise)
                )

            with monkeypatch.context() as patched:
                patched.setattr(updating, "BATCH", 1)
                while not updating.catch_up(stepwise, seconds=0):
                    pass
            whole.members.update(is_pending=True)
            assert contents(stepwise) == contents(whole)
