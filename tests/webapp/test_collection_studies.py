"""Questions about a collection: what readers are shown, records that are merged or parted, and what becomes public."""

import csv
import io
from dataclasses import replace
from datetime import date

import pytest
from django.db import transaction
from django.test import Client
from lxml import html

from crawlers.exports import FORMATS
from crawlers.studies.questions import PASSAGE, YES_OR_NO, StudyQuestion
from tests.support.collections import ShowFeed, add_collection, collected, join_records, part_record
from tests.support.crawlers import add_crawler
from tests.support.feeds import Feed
from tests.support.processes import wait_until
from tests.support.reading import ReaderClient, make_study
from tests.support.transactions import PATIENCE, in_thread, is_anyone_waiting
from webapp.models.studies import Study
from webapp.services.collections import collections, updating
from webapp.services.collections.sources import Coverage, coverage_of, sources_of
from webapp.services.crawlers import removal
from webapp.services.exports import exports
from webapp.services.studies import results, settling, stories, studies
from webapp.services.topics import topics

pytestmark = [pytest.mark.django_db, pytest.mark.database]

IN_TOWN = StudyQuestion("q1", "town", "Is it in town?", YES_OR_NO)
QUOTE = StudyQuestion("q2", "quote", "Where is that said?", PASSAGE)
LANTERNS = "16 Jan 2037 20:30 - The Lanterns - Main Hall"
CHOIR = "17 Jan 2037 11:00 - Harbour Choir - Chapel"


@pytest.fixture
def guide(server):
    ShowFeed(server, "club", [LANTERNS], fixed={"contact": "0600 Maud"})
    ShowFeed(server, "press", [CHOIR])
    return add_collection()


def ask(collection, question=IN_TOWN, readers_per_story=1):
    study = studies.add_question(studies.study_of(collection), question)
    Study.objects.update(readers_per_story=readers_per_story)
    return Study.objects.get(pk=study.pk)


def hide(collection, *names):
    view = sources_of(collection).view
    columns = tuple(replace(column, is_chosen=column.name not in names) for column in view.columns)
    collections.save(collection.name, coverage_of(collection), replace(view, columns=columns), collection)
    updating.catch_up(collection)


def read_all(reader, *entries):
    reader.take()
    for entry in entries:
        reader.finish(q1=entry)


def written(collection, format):
    updating.catch_up(collection)
    return b"".join(exports.export(collection, FORMATS[format])).decode("utf-8-sig")


def test_readers_see_no_private_column(guide):
    hide(guide, "contact")
    ann = ReaderClient("ann", ask(guide))
    read_all(ann, "no")
    assert "Main Hall" in ann.page.text
    assert "Maud" not in ann.page.text


def test_but_they_get_a_storys_text_and_its_day_by_the_local_clock(server):
    item = {"title": "Flood", "description": "The river rose.", "pubDate": "1 Mar 2026 23:30 GMT"}
    paper = add_crawler(Feed(server, [item]), examples=[], types={}, timezone="Europe/Amsterdam")
    collection = add_collection(coverage=Coverage(crawlers=(paper.pk,)), upcoming=False)
    hide(collection, "summary")
    ann = ReaderClient("ann", ask(collection))
    ann.take()
    assert ann.place.story.text == "Flood\npublished: 1 Mar 2026, 23:30 UTC\nThe river rose."
    assert ann.place.story.day == date(2026, 3, 2)


def test_the_owner_is_told_that_answers_are_public(guide, editor):
    address = f"/collections/{guide.pk}/share"
    [seen] = html.fromstring(editor.get(address).text).xpath("//*[@name='outline']/@value")
    study = ask(guide, QUOTE)
    refusal = editor.post(address, {"outline": seen}, follow=True).text
    assert "has changed meanwhile" in refusal
    assert "quote" in html.fromstring(refusal).find_class("leaving")[0].text_content()
    assert "is public" not in editor.get(f"/studies/{study.pk}/questions").text
    editor.post(address)
    assert "is public" in editor.get(f"/studies/{study.pk}/questions").text


def test_an_answer_is_on_the_public_page_and_is_not_taken_for_the_place(guide, editor):
    read_all(ReaderClient("ann", ask(guide)), "no", "yes")
    editor.post(f"/collections/{guide.pk}/share")
    guide.refresh_from_db()
    assert "Town" in Client().get(f"/out/{guide.secret}.html").text
    assert "LOCATION:Main Hall\r\n" in written(guide, "ics")


def test_answers_keep_to_their_column_when_a_source_joins_with_that_name(guide, server):
    read_all(ReaderClient("ann", ask(guide)), "no", "yes")
    updating.catch_up(guide)
    ShowFeed(server, "barn", ["18 Jan 2037 20:00 - Fiddlers - Barn"], fixed={"town": "Kelby"})
    rows = csv.DictReader(io.StringIO(written(guide, "csv")))
    assert [(row["town"], row["town 2"]) for row in rows] == [("", "yes"), ("", "no"), ("Kelby", "")]


def test_a_private_column_leaves_a_question_its_name(guide):
    hide(guide, "contact")
    read_all(ReaderClient("ann", ask(guide, replace(IN_TOWN, name="contact"))), "no", "yes")
    assert [record.text["contact"] for record in collected(guide)] == ["yes", "no"]


def test_of_records_that_are_joined_the_last_settled_counts_until_they_are_parted(guide):
    study = ask(guide)
    read_all(ReaderClient("ann", study), "no", "yes")
    choir, lanterns = study.stories.order_by("pk")

    def counted():
        exported = [record.text["town"] for record in collected(guide)]
        charted = [answer for period in results.over_time(study)["q1"] for answer in period.counts.elements()]
        assert sorted(exported) == sorted(charted)
        return exported

    join_records([choir.record_id, lanterns.record_id])
    assert counted() == ["yes"]
    settling.decide(study, choir.pk, "q1", "yes", "")
    settling.decide(study, choir.pk, "q1", "no", "yes")
    assert counted() == ["no"]
    part_record(choir.record_id, [lanterns.record_id])
    assert counted() == ["yes", "no"]


def test_records_that_are_joined_while_being_read_are_read_once(guide):
    study = ask(guide, readers_per_story=2)
    read_all(ReaderClient("ann", study), "no", "yes")
    join_records(study.stories.values_list("record_id", flat=True))
    updating.catch_up(guide)
    ben = ReaderClient("ben", study)
    ben.take()
    assert ben.finish(q1="no") is None
    assert [record.text["town"] for record in collected(guide)] == ["no"]


def test_a_reader_gets_what_the_sources_have_just_brought(guide, server):
    ann = ReaderClient("ann", ask(guide))
    ShowFeed(server, "barn", ["18 Jan 2037 20:00 - Fiddlers - Barn"])
    assert ann.take() == "Fiddlers"


@pytest.mark.postgresql
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("removed", ["topic", "collection", "crawler"])
def test_a_story_is_settled_while_what_it_belongs_to_is_removed(server, removed):
    study = make_study(server, 1)
    topic = study.topic
    if removed == "collection":
        study = ask(add_collection(coverage=Coverage(topics=(topic.pk,)), upcoming=False))
    ann = ReaderClient("ann", study)
    ann.take()
    removals = {
        "topic": (topics.remove, topic),
        "collection": (collections.remove, study.collection),
        "crawler": (removal.remove, ann.place.story.crawler),
    }
    with transaction.atomic():
        stories.lock(study).stories.update(decisions={})
        removing = in_thread(*removals[removed])
        wait_until(is_anyone_waiting)
        settling.decide(study, ann.place.story_id, "subject", "no", "")
    removing.result(PATIENCE)
