import json
import subprocess
import sys

import pytest

from crawlers.exports import FORMATS
from tests.support.crawlers import add_crawler, fresh, run, valid_xml
from tests.support.feeds import Feed
from tests.support.processes import ROOT, wait_until
from tests.support.subjects import items, news
from webapp.models import Record
from webapp.models.topics import Tick, Topic
from webapp.services.crawlers import corrections, removal
from webapp.services.topics import filing, learning, topics

pytestmark = pytest.mark.database

WORDS = ["water", "flood", "dyke", "river"]


@pytest.fixture
def feed(server):
    return Feed(server, news())


@pytest.fixture
def crawler(db, feed):
    return add_crawler(feed.url, name="paper")


@pytest.fixture
def topic(crawler):
    return Topic.objects.get(pk=topics.create("Floods", WORDS).pk)


def record(subject, number=0):
    return Record.objects.get(text__title__startswith=subject, text__title__endswith=f" 0-{number}")


def export(client, topic, **query):
    return json.loads(client.get(f"/out/{topic.secret}.json", query).getvalue())


def subjects(client, topic, **query):
    return [(each["text"]["title"].split()[0], each["state"]) for each in export(client, topic, **query)["records"]]


def tick(editor, topic, record, answer, **more):
    return editor.post(f"/topics/{topic.pk}/ticks/{record.pk}", {"answer": answer, **more}, follow=True)


def test_a_few_words_file_the_records_that_are_there(editor, topic):
    assert subjects(editor, topic) == [("water", "listed")] * 6
    page = editor.get(topic.get_absolute_url()).text
    assert record("water").text["title"] in page
    assert '<bdi class="badge">water</bdi>' in page
    assert "6 records" in editor.get("/topics").text


def test_a_few_ticks_file_the_others_at_once(editor, crawler):
    editor.post("/topics", {"name": "Football"})
    topic = Topic.objects.get()
    assert subjects(editor, topic) == []
    for number in range(4):
        tick(editor, topic, record("football", number), "in")
    found = subjects(editor, topic)
    assert len(found) > 10
    assert set(found) == {("football", "listed")}


def test_new_records_are_filed_and_are_changes(client, topic, crawler, feed):
    cursor = export(client, topic)["cursor"]
    feed.items += [*items("water", 1, seed=1), *items("council", 1, seed=1)]
    run(crawler)
    filing.catch_up()
    assert subjects(client, topic, since=cursor) == [("water", "listed")]


def test_a_topic_made_before_any_record_learns_when_they_come(db, client, feed):
    topic = topics.create("Floods", WORDS)
    add_crawler(feed.url)
    filing.catch_up()
    assert subjects(client, topic) == [("water", "listed")] * 6
    assert topics.question(Topic.objects.get())


def test_a_corrected_record_is_filed_by_its_correction(client, topic):
    cursor, story = export(client, topic)["cursor"], record("water").text
    corrections.correct(record("council"), {name: (story[name], None) for name in ("title", "summary")})
    filing.catch_up()
    assert subjects(client, topic, since=cursor) == [("water", "listed")]


def test_a_withdrawn_record_is_only_exported_as_a_change(client, topic):
    cursor = export(client, topic)["cursor"]
    corrections.set_withdrawn(record("water"), True)
    assert len(subjects(client, topic)) == 5
    assert subjects(client, topic, since=cursor) == [("water", "withdrawn")]


def test_ticks_win_and_leaving_is_a_change(editor, topic):
    cursor, out, odd = export(editor, topic)["cursor"], record("water"), record("council")
    tick(editor, topic, out, "out")
    tick(editor, topic, odd, "in")
    filing.catch_up()
    states = {each["id"]: each["state"] for each in export(editor, topic, since=cursor)["records"]}
    assert (states[out.row.key], states[odd.row.key]) == ("withdrawn", "listed")
    assert out.row.key not in {each["id"] for each in export(editor, topic)["records"]}


def test_a_tick_places_its_record_and_leaves_learning_to_the_background(client, topic):
    before = learning.model_of(topic)
    topics.tick(topic, record("water").pk, "out")
    assert len(subjects(client, topic)) == 5
    assert learning.model_of(topic) == before
    filing.catch_up()
    assert learning.model_of(topic) != before


def test_answers_are_undone_one_by_one(editor, topic):
    for answer in ("in", "out"):
        tick(editor, topic, record("council"), answer)
    editor.post(f"/topics/{topic.pk}/undo")
    assert Tick.objects.get().is_in is True
    editor.post(f"/topics/{topic.pk}/undo")
    assert not Tick.objects.exists()
    assert subjects(editor, topic) == [("water", "listed")] * 6


def test_a_skipped_record_is_not_asked_about_again_and_stays_as_filed(topic, client):
    asked = topics.question(topic)
    topics.answer(topic, asked, "skip")
    assert topics.question(topic) not in (asked, None)
    assert len(subjects(client, topic)) == 6


def test_older_records_are_refiled_in_the_background(client, crawler, monkeypatch):
    monkeypatch.setattr(filing, "BATCH", 4)
    monkeypatch.setattr(learning, "NEWEST", 8)
    topic = topics.create("Council", ["council", "mayor", "budget"])
    assert len(subjects(client, topic)) <= 4
    filing.catch_up()
    assert subjects(client, topic) == [("council", "listed")] * 15
    assert Topic.objects.get().refile_below == 0


def test_a_model_that_was_overtaken_by_a_lesson_is_dropped(topic):
    topics.edit(Topic.objects.get(), "Floods", ["football", "goal"])
    current = learning.model_of(topic)
    learning.learn(topic)
    assert learning.model_of(topic) == current


def test_ticks_go_on_teaching_when_their_crawler_is_removed(client, crawler, feed):
    topic = topics.create("Floods", [])
    for number in range(4):
        topics.answer(topic, record("water", number).pk, "in")
    removal.remove(fresh(crawler))
    add_crawler(feed.url)
    filing.relearn(topic.pk)
    assert set(subjects(client, topic)) == {("water", "listed")}


def test_the_etag_follows_only_the_topics_own_records(client, topic):
    address = f"/out/{topic.secret}.xml"
    headers = {"If-None-Match": client.get(address)["ETag"]}
    corrections.correct(record("council"), {"title": ("A vote", None)})
    assert client.get(address, headers=headers).status_code == 304
    corrections.correct(record("water"), {"title": ("A flood", None)})
    assert client.get(address, headers=headers).status_code == 200


def test_every_format_is_offered_and_the_address_can_be_revoked(editor, topic):
    exported = {name: editor.get(f"/topics/{topic.pk}/records.{name}") for name in FORMATS}
    assert {response.status_code for response in exported.values()} == {200}
    tree = valid_xml(exported["xml"].getvalue())
    assert (tree.get("topic"), tree[0].get("crawler")) == ("Floods", "paper")
    assert b"_crawler" in exported["csv"].getvalue()
    assert topic.secret in editor.get(f"/topics/{topic.pk}/share").text
    editor.post(f"/topics/{topic.pk}/share", {"revoke": ""})
    assert editor.get(f"/out/{topic.secret}.xml").status_code == 404


def test_stories_are_found_by_their_words_in_any_case(editor, topic):
    corrections.correct(record("council"), {"title": ("Überschwemmung <b>", None)})
    page = editor.get(f"/topics/{topic.pk}/teach", {"q": "UBERSCHWEMMUNG", "below": "²"}).text
    assert page.count("<article") == 1
    assert "Überschwemmung &lt;b&gt;" in page


def test_a_topic_is_renamed_given_other_words_and_removed(editor, topic):
    editor.post(f"/topics/{topic.pk}/settings", {"name": "Sport", "words": "football, goal, striker"})
    assert {subject for subject, _ in subjects(editor, topic)} == {"football"}
    assert "already a topic" in editor.post("/topics", {"name": " Sport "}).text
    editor.post(f"/topics/{topic.pk}/remove")
    assert (Topic.objects.count(), Record.objects.count()) == (0, 36)


def test_a_wrong_answer_says_why_it_is_refused(editor, topic):
    assert "not an answer" in tick(editor, topic, record("water"), "perhaps").text
    assert "withdrawn or removed" in tick(editor, topic, Record(pk=10**30), "in").text


@pytest.mark.sqlite
def test_commands_file_export_and_restore_topics(installation, feed):
    def exported(*options):
        return json.loads(installation.output("export", "--topic", "Floods", "--format", "json", *options))

    def filed():
        return len(installation.sql("SELECT 1 FROM webapp_filing WHERE is_in"))

    installation.add(name="paper", url=feed.url)
    assert "no topic named" in installation.run("export", "--topic", "Floods").stderr
    make_topic(installation, "Floods", WORDS)
    installation.output("backup", "saved.zip")
    feed.items += items("water", 1, seed=1)
    installation.output("run", "paper")
    assert filed() == 7
    cursor = exported()["cursor"]
    installation.output("restore", "saved.zip")
    assert len(exported("--since", str(cursor))["records"]) == 6
    installation.sql("UPDATE webapp_crawler SET next_run_at = '2000-01-01'")
    with installation.start("crawler"):
        wait_until(lambda: filed() == 7)


def make_topic(installation, name, words):
    program = (
        f"import django; django.setup(); from webapp.services.topics import topics;topics.create({name!r}, {words!r})"
    )
    environment = installation.environment | {"DJANGO_SETTINGS_MODULE": "webapp.settings"}
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, env=environment, check=True)
