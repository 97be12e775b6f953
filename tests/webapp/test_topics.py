import json
import re
import subprocess
import sys

import pytest
from django.utils.html import strip_tags
from django.utils.timezone import now

from crawlers import learn_topics
from crawlers.exports import FORMATS
from crawlers.search.query import plain
from crawlers.topics import sampling
from tests.support.crawlers import add_crawler, fresh, run, valid_xml
from tests.support.feeds import AGENDA, Feed
from tests.support.processes import ROOT, wait_until
from tests.support.subjects import items, news
from webapp.models import Record, Workspace
from webapp.models.topics import Tick, Topic
from webapp.services.crawlers import corrections, removal
from webapp.services.search import index
from webapp.services.topics import cards, filing, learning, texts, topics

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
    assert record("water").text["title"] in strip_tags(page)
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


def test_an_answer_leaves_learning_to_a_crawler_process_and_the_page_follows(editor, topic):
    Workspace.set(heartbeat_at=now())
    assert "Learning…" in tick(editor, topic, record("water"), "out").text
    filing.learn_stale_topics()
    status = editor.get(f"/topics/{topic.pk}/status").text
    assert "0 ticked in, 1 out" in status
    assert "hx-get" not in status


def test_a_new_topic_goes_by_its_words_until_the_crawler_process_has_learned_it(editor, crawler):
    Workspace.set(heartbeat_at=now())
    assert "It has one of your words" in editor.post("/topics", {"name": "Floods", "words": "water"}, follow=True).text
    topic = Topic.objects.get()
    assert learning.model_of(topic) is None
    assert subjects(editor, topic) == [("water", "listed")] * 6
    status = f"/topics/{topic.pk}/status?reload"
    assert status in editor.get(topic.get_absolute_url()).text
    assert "HX-Refresh" not in editor.get(status).headers
    filing.learn_stale_topics()
    assert "HX-Refresh" in editor.get(status).headers


def test_a_model_is_kept_although_more_ticks_came_while_it_was_learned(topic):
    topics.tick(topic, record("water").pk, "out")
    being_learned = Topic.objects.get()
    topics.tick(topic, record("water", 1).pk, "in")
    assert learning.store(being_learned, learning.learn(being_learned))
    assert Topic.objects.get().learned_revision == being_learned.revision
    assert Topic.objects.get().is_stale


def test_the_application_learns_and_asks_as_learn_topics_does(crawler):
    # Longer than what the method reads, with the excluded word at its very end.
    long = record("water", 5)
    corrections.correct(long, {"summary": (f"{long.text['summary']}. " * 100 + "Regatta", None)})
    stories = {}
    for stored in Record.objects.order_by("pk"):
        text, _ = stored.published
        stories[stored.pk] = f"{text['title']}\n{text['summary']}"
    topic = topics.create("Floods", WORDS, excluded=["regatta"])
    unlabelled = dict(stories)
    examples = []
    for _ in range(4):
        model = learn_topics(examples, list(unlabelled.values()), {"in": WORDS}, excluded={"in": ["regatta"]})
        assert learning.model_of(topic).to_data() == model.to_data()
        filed = set(topics.filed(topic).values_list("row", flat=True))
        assert filed & set(unlabelled) == {row for row, text in unlabelled.items() if model.classify(text)}
        assert long.pk not in filed
        asked = list(unlabelled)[model.least_sure(list(unlabelled.values()), 1)[0]]
        assert topics.question(Topic.objects.get()) == asked
        is_in = stories[asked].startswith("water")
        topics.answer(topic, asked, "in" if is_in else "out")
        examples.append((unlabelled.pop(asked), "in" if is_in else None))


def test_a_story_is_read_title_first_and_without_its_author():
    text = {
        "section": "Local",
        "author": "River Jones",
        "text": "The dyke held.",
        "date": "May",
        "title": "Storm passes",
    }
    assert texts.prose_of(text, {"date": "2027-05"}) == "Storm passes\nThe dyke held.\nLocal"


@pytest.fixture
def small_sample(monkeypatch):
    for module in (sampling, filing):
        monkeypatch.setattr(module, "SAMPLE_SIZE", 24)
    monkeypatch.setattr(filing, "BATCH", 10)


def test_among_many_records_those_with_the_words_are_filed_at_once(db, client, server, small_sample):
    add_crawler(Feed(server, [*items("water", 4), *items("football", 60), *items("council", 60)]).url)
    index.catch_up()
    assert subjects(client, topics.create("Floods", WORDS)) == [("water", "listed")] * 4


def test_the_others_are_refiled_in_the_background_and_may_become_questions(client, db, server, small_sample):
    add_crawler(Feed(server, [*items("council", 30), *items("football", 60)]).url)
    topic = topics.create("Council", ["council", "mayor", "budget"])
    assert len(subjects(client, topic)) < 24
    filing.catch_up()
    assert subjects(client, topic) == [("council", "listed")] * 30
    topic.refresh_from_db()
    assert topic.refile_below == 0
    stories = texts.of_rows(texts.all_rows())
    [least_sure] = learning.model_of(topic).least_sure([story.text for story in stories], 1)
    assert topics.question(topic) == stories[least_sure].row


@pytest.mark.parametrize("rounds", [3, 10])
def test_answers_keep_no_record_from_being_refiled(db, server, small_sample, monkeypatch, rounds):
    add_crawler(Feed(server, [*items("council", 30), *items("football", 60)]).url)
    topic = topics.create("Council", ["council", "mayor", "budget"])
    rows = texts.all_rows()
    refiled = []
    newest = texts.newest
    monkeypatch.setattr(texts, "newest", lambda *arguments: refiled.extend(newest(*arguments)) or newest(*arguments))
    for row in rows[:rounds]:
        topics.tick(topic, row, "in")
        filing._step(topic.pk)
        filing.relearn(topic.pk)
    assert len({text.row for text in refiled}) == min(10 * rounds, 90)
    refiled.clear()
    filing.catch_up()
    assert {text.row for text in refiled} == set(rows)
    assert len(refiled) <= 100


def test_a_topic_learns_again_when_its_first_stories_come_among_many_others(client, db, server):
    feed = Feed(server, [*items("football", 30), *items("council", 30)])
    crawler = add_crawler(feed.url)
    topic = topics.create("Floods", WORDS)
    before = learning.model_of(topic)
    feed.items += items("water", 6)
    run(crawler)
    filing.catch_up()
    assert learning.model_of(topic) != before
    assert subjects(client, topic) == [("water", "listed")] * 6


def retitle(number, title):
    changed = record("water", number)
    corrections.correct(changed, {"title": (f"water {title}", None)})
    return changed


def test_an_excluded_word_takes_records_out_with_a_reason_and_a_tick_still_wins(editor, topic):
    regatta = retitle(0, "regattas in New York")
    retitle(1, "new pumps for York")
    cursor = export(editor, topic)["cursor"]
    form = {"name": "Floods", "words": ", ".join(WORDS), "excluded": "New York"}
    editor.post(f"/topics/{topic.pk}/settings", form)
    [left] = export(editor, topic, since=cursor)["records"]
    assert (left["id"], left["state"]) == (regatta.row.key, "withdrawn")
    page = editor.get(f"/topics/{topic.pk}/teach", {"q": "regatta"}).text
    assert "Not filed here: it has “<bdi>New York</bdi>”" in page
    assert "<mark>New York</mark>" in page
    tick(editor, topic, regatta, "in")
    assert len(subjects(editor, topic)) == 6
    assert "Ticked as in, although it has" in editor.get(topic.get_absolute_url()).text


@pytest.mark.parametrize("words", [WORDS, []])
def test_a_required_word_keeps_all_others_out(editor, crawler, words):
    retitle(0, "flood in Leiden")
    topic = topics.create("Floods", words, required=["leiden"])
    assert len(subjects(editor, topic)) == 1
    assert "it lacks “<bdi>leiden</bdi>”" in editor.get(f"/topics/{topic.pk}/teach", {"q": "water"}).text


def test_the_effect_of_words_is_shown_before_anything_is_saved(editor, crawler):
    def effect(**form):
        return " ".join(editor.post("/topics", form, headers={"HX-Request": "true"}).text.split())

    retitle(0, "regatta <b>")
    shown = effect(name="Floods", words="water", excluded="regatta")
    assert "<strong>6 records</strong> have" in shown
    assert "1 kept out for having “<bdi>regatta</bdi>”" in shown
    assert "water regatta &lt;b&gt;" in shown
    assert "both wanted and kept out" in effect(words="water", excluded="Water")
    assert "no letter or digit" in effect(required="?!")
    assert not Topic.objects.exists()


def test_a_question_shows_its_opening_whole_and_a_later_passage_with_a_reason(topic):
    opening = "It was a quiet day in the town. " * 20
    story = record("council")
    corrections.correct(story, {"summary": (f"{opening * 3} Then the dyke broke.", None)})
    [card] = cards.cards(topic, [story.pk])
    first, later = card.excerpts
    assert plain(first).startswith(opening)
    assert [piece.text for piece in later if piece.is_hit] == ["dyke"]


def test_records_are_listed_by_their_own_dates_with_links_and_marked_reasons(editor, db, server):
    dated = news()
    for item, day in zip(dated, (3, 9, 1, 4, 5, 6), strict=False):
        item["pubDate"] = f"{day} May 2020 12:00:00 GMT"
    add_crawler(Feed(server, dated).url)
    address = topics.create("Floods", WORDS).get_absolute_url()

    def first_link(**query):
        return re.search(r'class="name"[^>]*href="([^?]+)', editor.get(address, query).text)[1]

    assert first_link().endswith(f"/stories/{record('water', 1).row.key}")
    assert first_link(order="oldest").endswith(f"/stories/{record('water', 2).row.key}")
    assert "<mark>water</mark>" in editor.get(address).text


def test_a_record_shows_the_day_by_which_it_is_sorted_whatever_its_field_is_called(server, editor):
    add_crawler(
        Feed(server, AGENDA),
        types={"when": "date"},
        examples=[{"marks": {"when": "16 Jan 2027", "title": "The Lanterns"}}],
    )
    topic = topics.create("Quizzes", ["quiz"])
    filing.catch_up()
    assert "30 Jan 2027" in editor.get(topic.get_absolute_url()).text


def test_a_model_that_was_overtaken_by_a_lesson_is_dropped(topic):
    topics.edit(Topic.objects.get(), "Floods", ["football", "goal"])
    current = learning.model_of(topic)
    assert not learning.store(topic, learning.learn(topic))
    assert learning.model_of(topic) == current


def test_ticks_go_on_teaching_when_their_crawler_is_removed(client, crawler, feed):
    topic = topics.create("Floods", [])
    for number in range(4):
        topics.answer(topic, record("water", number).pk, "in")
    removal.remove(fresh(crawler))
    add_crawler(feed.url)
    learning.mark_stale(topic)
    filing.catch_up()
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
