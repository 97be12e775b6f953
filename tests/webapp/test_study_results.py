"""Settled answers in exports and charts, the raw answers, and what a topic learns from its readers."""

import csv
import io
import json

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.timezone import now

from crawlers.exports import FORMATS
from crawlers.serialization import to_data
from crawlers.studies.questions import CHOICE, NUMBER, PASSAGE, YES_OR_NO, StudyQuestion
from tests.support.collections import add_collection
from tests.support.crawlers import add_crawler, valid_xml
from tests.support.feeds import Feed
from tests.support.subjects import news
from webapp.models.studies import Study
from webapp.models.topics import Topic
from webapp.services.accounts import credentials
from webapp.services.collections.sources import Coverage
from webapp.services.exports import exports
from webapp.services.studies import outcomes, stories
from webapp.services.topics import filing, topics
from webapp.views import study_results

pytestmark = pytest.mark.database

QUESTIONS = (
    StudyQuestion("a", "hurt", "Was anyone hurt?", YES_OR_NO),
    StudyQuestion("b", "injured", "How many?", NUMBER, depends_on="a", only_if=("yes",)),
    StudyQuestion("c", "cause", "What <b>caused</b> it?", CHOICE, ("rain", "=tide"), reworded={"rain": "Downpour"}),
    StudyQuestion("d", "quote", "Where is that said?", PASSAGE),
)
HURT = {"a": "yes", "b": "3", "c": "rain", "d": [0, 5]}
HURT_FIELDS = {"hurt": "yes", "injured": "3", "cause": "Downpour", "quote": "water"}
UNHURT = {"a": "no", "c": "=tide", "d": None}
OFF = {"subject": "no"}


@pytest.fixture
def crawler(db, server):
    items = [item | {"pubDate": f"{1 + number % 3} Mar 2026 12:00 GMT"} for number, item in enumerate(news())]
    return add_crawler(Feed(server, items).url, name="paper")


@pytest.fixture
def topic(crawler):
    return Topic.objects.get(pk=topics.create("Floods", ["water", "flood", "dyke", "river"]).pk)


@pytest.fixture(params=["topic", "collection"])
def study(request, topic):
    if request.param == "topic":
        return Study.objects.create(topic=topic, question_data=to_data(QUESTIONS))
    collection = add_collection(coverage=Coverage(topics=(topic.pk,)), upcoming=False)
    return Study.objects.create(collection=collection, question_data=to_data(QUESTIONS))


@transaction.atomic
def read_next(study, *answers):
    locked = stories.lock(study)
    story = stories.hand_out(locked)
    for place, given in enumerate(answers):
        story.assignments.create(reader_name=f"reader {place}", place=place, answers=given, finished_at=now())
    outcomes.update(locked, story)
    return story


@transaction.atomic
def decide(study, story, **decisions):
    story.decisions = decisions
    story.save()
    outcomes.update(stories.lock(study), story)


@transaction.atomic
def ask_instead(study, questions):
    Study.objects.filter(pk=study.pk).update(question_data=to_data(questions))
    outcomes.republish(stories.lock(study))


def download(editor, study, format, **query):
    kind = "topics" if study.topic else "collections"
    return editor.get(f"/{kind}/{study.subject.pk}/records.{format}", query)


def exported(editor, study, **query):
    return json.loads(download(editor, study, "json", **query).getvalue())


def answers_in(export):
    own = ("title", "summary", "published")
    found = {each["id"]: {k: v for k, v in each["values"].items() if k not in own} for each in export["records"]}
    return {id: values for id, values in found.items() if values}


def table(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_only_settled_answers_become_fields(editor, study):
    agreed = read_next(study, HURT, HURT)
    partly = read_next(study, HURT, UNHURT | {"c": "rain"})
    read_next(study, HURT)
    assert answers_in(exported(editor, study)) == {
        agreed.record_id: HURT_FIELDS,
        partly.record_id: {"cause": "Downpour"},
    }


def test_every_format_has_them(editor, study):
    story = read_next(study, HURT, HURT)
    [field] = valid_xml(download(editor, study, "xml").getvalue()).iterfind(".//field[@name='injured']")
    assert (field.get("type"), field.get("value"), field.getparent().get("id")) == ("number", "3", story.record_id)
    [row] = [row for row in table(download(editor, study, "csv")) if row["hurt"]]
    assert row.items() >= HURT_FIELDS.items()
    for format in ("rss", "ics"):
        assert b"Downpour" in download(editor, study, format).getvalue().replace(b"\r\n ", b"")


def test_the_api_has_them(client, editor, study):
    story = read_next(study, HURT, HURT)
    token = credentials.create_token(User.objects.get(), "script")
    address = f"/api/{'topics' if study.topic else 'collections'}/{study.subject.pk}/records"
    assert answers_in(client.get(address, headers={"Authorization": f"Bearer {token}"}).json()) == {
        story.record_id: HURT_FIELDS
    }


def test_they_stay_out_of_other_exports(editor, study, crawler):
    story = read_next(study, HURT, HURT)
    other = add_collection("other", Coverage(crawlers=(crawler.pk,)), upcoming=False)
    for subject in (crawler, other, Topic.objects.get(pk=topics.create("Rivers", ["water", "river"]).pk)):
        written = b"".join(exports.export(subject, FORMATS["json"]))
        assert story.record_id.encode() in written
        assert b"Downpour" not in written


def test_a_cursor_and_an_etag_tell_of_each_change(editor, study):
    story = read_next(study, HURT, UNHURT)
    renamed = (StudyQuestion("a", "harm", "Was anyone hurt?", YES_OR_NO),)
    steps = [
        (lambda: decide(study, story, a="no"), {"hurt": "no"}),
        (lambda: ask_instead(study, renamed), {"harm": "no"}),
        (lambda: decide(study, story), None),
    ]
    for change, expected in steps:
        before = download(editor, study, "json")
        change()
        assert download(editor, study, "json")["ETag"] != before["ETag"]
        changes = exported(editor, study, since=before["Fieldmark-Cursor"])
        assert [each["id"] for each in changes["records"]] == [story.record_id]
        assert answers_in(changes).get(story.record_id) == expected


def test_an_answer_never_replaces_a_records_own_field(editor, study):
    story = read_next(study, HURT, HURT)
    ask_instead(study, (StudyQuestion("a", "title", "Was anyone hurt?", YES_OR_NO),))
    [row] = [row for row in table(download(editor, study, "csv")) if row["title 2"]]
    assert (row["title"], row["title 2"]) == (story.title, "yes")


def test_not_about_the_subject_teaches_the_topic_once_it_is_settled(editor, study, topic):
    story = read_next(study, OFF, HURT)
    assert not topic.ticks.exists()
    decide(study, story, subject="no")
    assert list(topic.ticks.values_list("row", "is_in")) == [(story.row_id, False)]
    assert story.record_id not in [each["id"] for each in exported(editor, study)["records"]]
    decide(study, story)
    assert not topic.ticks.exists()


def test_only_a_story_that_the_topic_got_wrong_has_it_learn_again(study, topic):
    read_next(study, HURT, HURT)
    assert not Topic.objects.get().is_stale
    read_next(study, OFF, OFF)
    assert Topic.objects.get().is_stale


def test_taking_that_back_restores_the_owners_own_tick(study, topic):
    story = read_next(study, OFF, HURT)
    topics.answer(topic, story.row_id, "in")
    decide(study, story, subject="no")
    decide(study, story)
    assert list(topic.ticks.values_list("row", "is_in")) == [(story.row_id, True)]


def test_the_owners_own_out_outlasts_what_readers_answer_before_or_after_it(study, topic):
    story = read_next(study, HURT, HURT)
    topics.tick(topic, story.row_id, "out")
    for wanted in (3, 2):
        Study.objects.update(readers_per_story=wanted)
        decide(study, story)
        assert list(topic.ticks.values_list("row", "is_in")) == [(story.row_id, False)]


def test_overruling_not_about_the_subject_brings_a_story_back(editor, study):
    story = read_next(study, OFF, OFF)
    exported(editor, study)
    decide(study, story, subject="yes", a="no")
    assert answers_in(exported(editor, study)) == {story.record_id: {"hurt": "no"}}


def test_an_answered_story_stays_when_the_topics_words_change(editor, study, topic):
    story = read_next(study, HURT, HURT)
    Topic.objects.filter(pk=topic.pk).update(words=["striker", "goal"], revision=100)
    filing.catch_up()
    assert story.record_id in answers_in(exported(editor, study))


def test_the_chart_counts_settled_answers_by_the_storys_day(editor, study):
    for _ in range(4):
        read_next(study, HURT, HURT)
    read_next(study, UNHURT, UNHURT)
    read_next(study, OFF, OFF)
    response = editor.get(f"/studies/{study.pk}/results")
    hurt, injured, cause, quote = response.context["results"]
    assert hurt.rows == [
        ["1 Mar 2026", "1", "0", "0"],
        ["2 Mar 2026", "1", "1", "0"],
        ["3 Mar 2026", "2", "0", "0"],
        ["All", "4", "1", "0"],
    ]
    assert (injured.headings[-2:], injured.rows[-1][-2:]) == (["Total", "Average"], ["12", "3"])
    assert [bar.parts for bar in injured.chart.bars] == [[("field-0", height)] for height in (50, 50, 100)]
    assert cause.headings == ["Downpour", "=tide", "Does not say"]
    assert quote.rows[-1] == ["All", "4", "1"]
    assert "<b>" not in response.text


def test_of_many_choices_the_chart_tells_apart_the_commonest(editor, study, monkeypatch):
    monkeypatch.setattr(study_results, "MOST_COLOURS", 3)
    ask_instead(study, (StudyQuestion("a", "letter", "Which letter?", CHOICE, tuple("abcdefghijklmnop")),))
    for letter in "ppabc":
        read_next(study, {"a": letter}, {"a": letter})
    [result] = editor.get(f"/studies/{study.pk}/results").context["results"]
    series = result.chart.series
    assert [(each.label, each.total) for each in (series[0], series[-2])] == [("p", "2"), ("2 rarer choices", "2")]
    assert len({each.colour for each in series}) == len(series) == 4


def test_raw_answers_leave_out_lapsed_decisions_and_tell_which_stories_are_exported(editor, study):
    decide(study, read_next(study, HURT, HURT), a="no", b="7")
    read_next(study, OFF, OFF)
    rows = table(editor.get(f"/studies/{study.pk}/answers.csv"))
    assert [(row["injured"], row["_exported"]) for row in rows[1:4]] == [("3", "yes"), ("", "yes"), ("", "no")]


def test_raw_answers_have_a_row_for_each_reader_and_for_the_owner(editor, study):
    story = read_next(study, HURT, UNHURT | {"b": "9"})
    decide(study, story, a="yes")
    read_next(study).assignments.create(reader_name="unfinished", place=0, answers=HURT)
    rows = table(editor.get(f"/studies/{study.pk}/answers.csv"))
    columns = ("_by", "_reader", "about_subject", "hurt", "injured", "cause", "quote", "_quote_end")
    assert [tuple(map(row.get, columns)) for row in rows] == [
        ("reader", "reader 0", "yes", "yes", "3", "Downpour", "water", "5"),
        ("reader", "reader 1", "yes", "no", "", "'=tide", "(not stated)", ""),
        ("owner", "", "", "yes", "", "", "", ""),
    ]
    assert {row["_id"] for row in rows} == {story.record_id}
    assert editor.get(f"/studies/{study.pk}/answers.xlsx").getvalue().startswith(b"PK")
