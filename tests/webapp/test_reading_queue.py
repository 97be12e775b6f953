"""Which reader gets which story, and what becomes of their answers."""

import threading
from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import transaction
from django.db.models import F
from django.test import Client
from lxml import html

from crawlers.serialization import to_data
from crawlers.studies.entries import NOT_SAID
from tests.support.reading import CAUSE, HOW_MANY, HURT, TOWN, ReaderClient, make_study
from tests.support.transactions import PATIENCE, in_thread
from webapp.models.studies import Assignment, Study, StudyStory
from webapp.services.accounts import accounts
from webapp.services.studies import outcomes, queue

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(server):
    return make_study(server, 3)


@pytest.fixture
def ann(study):
    return ReaderClient("ann", study)


@pytest.fixture
def ben(study):
    return ReaderClient("ben", study)


@pytest.fixture
def cas(study):
    return ReaderClient("cas", study)


def change(study, questions=None, **settings):
    if questions:
        settings["question_data"] = to_data(questions)
    with transaction.atomic():
        Study.objects.update(**settings)
        for story in study.stories.all():
            outcomes.update(Study.objects.get(), story)


def let_pass(**time):
    Assignment.objects.update(active_at=F("active_at") - timedelta(**time))


def both_finish_the_first(ann, ben, **entries):
    for reader in (ann, ben):
        reader.take()
        reader.first = reader.place
        reader.finish(**entries)
    return StudyStory.objects.get(pk=ann.first.story_id)


def story_of(place):
    return StudyStory.objects.get(pk=place.story_id)


def test_a_story_that_has_a_reader_gets_its_others_before_the_next_is_begun(ann, ben, cas):
    first = ann.take()
    assert ben.take() == first
    second = cas.take()
    assert second != first
    assert ann.finish(q1="no") == second


def test_a_reader_gets_each_story_once_and_is_then_told_so(ann):
    titles = [ann.take(), ann.finish(q1="no"), ann.finish(q1="no")]
    assert len(set(titles)) == 3
    assert ann.finish(q1="no") is None
    assert "No story about “Floods” waits" in ann.page.text
    assert "You have read 3 stories" in ann.page.text


@pytest.mark.database
@pytest.mark.django_db(transaction=True)
def test_readers_at_the_same_moment_never_take_one_place(server):
    study = make_study(server, 8)
    readers = [ReaderClient(f"reader{number}", study).account for number in range(4)]
    all_ready = threading.Barrier(2 * len(readers))

    def read_all(reader):
        all_ready.wait(PATIENCE)
        while place := queue.take_next(study, reader):
            queue.finish(place, {"q1": "no"})

    # Each reader has two tabs.
    for future in [in_thread(read_all, reader) for reader in readers * 2]:
        future.result(PATIENCE)
    assert Counter(Assignment.objects.values_list("place", flat=True)) == {0: 8, 1: 8}
    assert set(study.stories.values_list("state", flat=True)) == {"settled"}


def test_looking_takes_no_place_and_asking_twice_takes_one(ann, study):
    for path in ("/", "/reading", f"/reading/studies/{study.pk}"):
        ann.get(path, follow=True, headers={"Accept": "text/html"})
    assert not Assignment.objects.exists()
    assert ann.take() == ann.take()
    assert Assignment.objects.count() == 1


def test_a_form_sent_twice_finishes_one_story(ann, study):
    ann.take()
    first = ann.place
    assert ann.finish(first, q1="no") == ann.finish(first, q1="no")
    ann.keep(first, q1="no")
    assert list(Assignment.objects.order_by("pk").values_list("answers", "draft")) == [({"q1": "no"}, {}), ({}, {})]
    change(study, is_open=False)
    ann.finish(first, q1="no")
    assert "not saved" not in ann.page.text


def test_entries_are_kept_one_by_one_as_typed_and_count_only_when_finished(ann):
    ann.take()
    ann.keep(q1="yes")
    problem = ann.keep(q2="a few", q9="unknown").json()["problems"]["q2"]
    assert problem.startswith("“How many were hurt?” needs a number")
    assert ann.shown_entries() == {"q1": "yes", "q2": "a few"}
    assert Assignment.objects.values_list("answers", "draft").get() == ({}, {"q1": "yes", "q2": "a few"})


@pytest.mark.parametrize(
    ("entries", "wording"),
    [
        ({"q1": "perhaps"}, HURT.wording),
        ({"q2": ""}, HOW_MANY.wording),
        ({"q2": "1,5\0"}, HOW_MANY.wording),
        ({"q3": "Snow"}, CAUSE.wording),
        ({"q4": "5-5000"}, TOWN.wording),
        ({"q4": "Kelby"}, TOWN.wording),
    ],
)
def test_an_answer_that_will_not_do_names_its_question_and_the_others_stay(ann, study, entries, wording):
    change(study, [HURT, HOW_MANY, CAUSE, TOWN])
    assert ann.take() == ann.finish(**{"q1": "yes", "q2": "2", "q3": "Rain", "q4": "0-5", **entries})
    [problem] = html.fromstring(ann.page.text).xpath("//p[@class='problem']/text()")
    assert wording in problem
    assert ann.place.finished_at is None
    assert len(ann.shown_entries()) >= 3


@pytest.mark.parametrize(
    ("entries", "answers"),
    [
        ({"q1": "yes", "q2": " 02 "}, {"q1": "yes", "q2": "2"}),
        ({"q1": "yes", "q2": ["7", NOT_SAID]}, {"q1": "yes", "q2": None}),
        ({"q1": NOT_SAID, "q2": "a few"}, {"q1": None}),
        ({"subject": "no", "q1": "yes"}, {"subject": "no"}),
    ],
)
def test_only_the_questions_that_are_asked_are_stored(ann, entries, answers):
    ann.take()
    ann.finish(**entries)
    assert Assignment.objects.earliest("pk").answers == answers


def test_an_abandoned_place_keeps_what_was_typed_until_someone_needs_it(ann, ben, cas):
    first = ann.take()
    ann.keep(q1="yes")
    let_pass(hours=2)
    assert ben.take() == first
    assert ann.take() == first
    assert ann.shown_entries() == {"q1": "yes"}
    assert cas.take() != first


def test_an_abandoned_place_goes_to_another_and_its_reader_is_told(ann, ben, cas):
    first = ann.take()
    ben.take()
    let_pass(hours=2)
    ben.keep(q1="no")
    assert cas.take() == first
    assert "no longer needs your answers" in ann.keep(q1="no").json()["error"]
    assert ann.finish(q1="no") != first
    assert "were not saved" in ann.page.text
    assert not Assignment.objects.exclude(finished_at=None).exists()


def test_a_lost_place_is_given_back_if_the_story_has_room_again(ann, cas, study):
    change(study, readers_per_story=1)
    ann.take()
    first = ann.place
    let_pass(hours=2)
    cas.take()
    cas.skip()
    ann.finish(q1="no")
    assert story_of(first).state == "settled"


def test_a_skipped_story_goes_to_another_and_does_not_come_back(ann, ben, cas):
    first = ann.take()
    skipped = ann.place
    ben.take()
    assert first not in [ann.skip(), ann.finish(q1="no"), ann.finish(q1="no")]
    assert ann.keep(skipped, q1="no").status_code == 409
    assert cas.take() == first


def test_a_correction_counts_only_once_it_is_finished(ann, ben):
    both_finish_the_first(ann, ben, q1="no")
    assert ann.address(ann.first) in ann.page.text
    ann.keep(ann.first, q1="yes")
    assert story_of(ann.first).settled["q1"] == "no"
    assert "changes do not count yet" in ann.get("/reading").text
    assert ann.take() == ann.first.story.title
    ann.skip(ann.first)
    assert ann.shown_entries(ann.first) == {"q1": "no"}
    ann.finish(ann.first, q1="yes", q2="2")
    assert story_of(ann.first).state == "disputed"


def test_nothing_is_corrected_after_the_owner_has_decided_but_a_further_question_is_answered(ann, ben, study):
    both_finish_the_first(ann, ben, q1="no")
    StudyStory.objects.filter(pk=ann.first.story_id).update(decisions={"q1": "no"})
    ann.finish(ann.first, q1="yes", q2="2")
    assert "have been decided" in ann.page.text
    change(study, [HURT, HOW_MANY, CAUSE])
    ann.post(ann.address(ann.first), {"answer-q1": "yes", "answer-subject": "no", "answer-q3": "Rain"})
    assert Assignment.objects.get(pk=ann.first.pk).answers == {"q1": "no", "q3": "Rain"}


def test_removing_a_person_keeps_their_finished_answers_and_frees_their_other_place(ann, ben, cas):
    story = both_finish_the_first(ann, ben, q1="no")
    accounts.remove_person(ann.account)
    assert outcomes.outcome_now(story.study, story).settled["q1"] == "no"
    assert story.assignments.get(reader=None).reader_name == "ann"
    assert cas.take() == ben.place.story.title


def test_someone_taken_off_a_study_loses_their_place_and_their_sight_of_it(ann, ben, cas, study):
    first = ann.take()
    ben.take()
    study.readers.remove(ann.account)
    assert [ann.get(ann.address()).status_code, ann.keep(q1="no").status_code] == [404, 404]
    assert "Floods" not in ann.get("/reading").text
    assert cas.take() == first


def test_the_queue_follows_the_number_of_readers(ann, ben, cas, study):
    story = both_finish_the_first(ann, ben, q1="no")
    change(study, readers_per_story=3)
    assert cas.take() == story.title
    change(study, readers_per_story=1)
    assert cas.take() not in (story.title, ann.place.story.title)


def test_a_pause_lets_the_story_in_hand_be_finished_and_no_more(ann, study):
    ann.take()
    first = ann.place
    change(study, is_open=False)
    assert ann.finish(q1="no") is None
    assert "Paused" in ann.page.text
    assert "paused" in ann.keep(first, q1="yes").json()["error"]
    assert Assignment.objects.get().answers == {"q1": "no"}


def test_a_story_that_has_left_the_topic_can_be_finished_but_is_handed_to_nobody(ann, ben, cas, study):
    first = ann.take()
    ben.take()
    study.topic.filings.filter(row=ann.place.story.row_id).update(is_in=False)
    assert first not in (ann.finish(q1="no"), ben.take(), cas.take())
    assert Assignment.objects.earliest("pk").answers == {"q1": "no"}


def test_questions_edited_under_an_open_page_are_shown_before_the_answers_count(ann, study):
    first = ann.take()
    change(study, [replace(HURT, wording="Was anyone killed?")])
    assert ann.finish(q1="yes", q2="2") == first
    assert "have just been changed" in ann.page.text
    assert ann.shown_entries() == {"q1": "yes"}
    assert ann.finish(q1="no") != first


def test_a_further_question_brings_a_story_back_to_its_readers(ann, ben, cas, study):
    story = both_finish_the_first(ann, ben, q1="no")
    change(study, [HURT, HOW_MANY, CAUSE])
    assert cas.take() != story.title
    for reader in (ann, ben):
        reader.take()
        assert reader.finish(q1="no", q3="Tide") == story.title
        assert reader.shown_entries() == {"q1": "no"}
        reader.finish(q1="no", q3="Rain")
    assert story_of(ann.first).settled == {"subject": "yes", "q1": "no", "q3": "Rain"}


@pytest.mark.parametrize("way", ["is removed", "skips it", "stays away"])
def test_another_reads_it_if_its_reader_does_not(ann, ben, cas, study, way):
    story = both_finish_the_first(ann, ben, q1="no")
    change(study, [HURT, HOW_MANY, CAUSE])
    ben.post(ben.address(ben.first), {"answer-q1": "no", "answer-q3": "Rain"})
    if way == "is removed":
        accounts.remove_person(ann.account)
    elif way == "skips it":
        ann.skip(ann.first)
    else:
        let_pass(days=8)
    assert cas.take() == story.title
    cas.finish(q1="no", q3="Rain")
    assert story_of(ann.first).settled == {"subject": "yes", "q1": "no", "q3": "Rain"}


def test_the_page_has_the_frozen_text_exactly_and_as_text(ann):
    ann.take()
    text = "<b>Title</b>\n\n  Two  spaces &amp; 🌊\u2028more"
    StudyStory.objects.update(text=text)
    [shown] = html.fromstring(ann.get(ann.address()).text).find_class("story-text")
    assert "\n".join(line.text or "" for line in shown) == text


def test_an_answer_that_is_sent_again_after_signing_in_is_not_called_lost(ann):
    ann.take()
    refusal = Client().post(f"{ann.address()}/keep", headers={"Fieldmark-Retries": "yes"})
    assert (refusal.status_code, list(refusal.cookies)) == (302, [])
