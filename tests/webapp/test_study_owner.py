"""The owner's side of a study: writing and changing questions, choosing readers, progress and settling."""

import json

import pytest
from lxml import html

from tests.support.collections import add_collection
from tests.support.reading import CAUSE, HOW_MANY, HURT, TOWN, ReaderClient, make_study
from webapp.models import Crawler
from webapp.models.studies import Study, StudyStory
from webapp.services.collections.sources import Coverage
from webapp.services.studies import outcomes, progress, studies
from webapp.services.topics import topics
from webapp.worker import jobs

pytestmark = pytest.mark.database

TWO_HURT = {"q1": "yes", "q2": "2", "q3": "Rain"}
NOBODY_HURT = {"q1": "no", "q3": "Rain"}
AS_EXPORTED = {"hurt": "yes", "injured": "2", "cause": "Rain"}


@pytest.fixture
def study(db, server):
    return make_study(server, 4, (HURT, HOW_MANY, CAUSE))


@pytest.fixture
def readers(study):
    return [ReaderClient(name, study) for name in ("ann", "bob")]


def read(readers, *entries):
    for reader, own in zip(readers, entries, strict=False):
        reader.take()
        story = reader.place.story
        reader.finish(**own)
    return story


def send(client, page, button=None, **changes):
    """Send the form of a page as a browser would, by the first button that has this text."""
    tree = html.fromstring(page.text)
    pressed = next(each for each in tree.xpath("//main//button") if (button or "Save") in each.text_content())
    form = next(pressed.iterancestors("form"))
    data = {}
    for name, value in form.form_values():
        data.setdefault(name, []).append(value)
    if pressed.get("name"):
        data[pressed.get("name")] = pressed.get("value")
    return client.post(form.action or page.wsgi_request.path, data | changes, follow=True)


def edit(editor, study, question_id, **changes):
    return send(editor, editor.get(f"/studies/{study.pk}/questions/{question_id}"), **changes)


def words(page):
    return " ".join(html.fromstring(page.text).text_content().split())


def questions(study):
    return Study.objects.get(pk=study.pk).questions


def exported(editor, study, story, **query):
    records = json.loads(editor.get(f"/topics/{study.topic_id}/records.json", query).getvalue())["records"]
    [values] = [each["values"] for each in records if each["id"] == story.record_id]
    return {name: value for name, value in values.items() if name not in ("title", "summary")}


def open_story(editor, story, **query):
    return editor.get(f"/studies/{story.study_id}/stories/{story.pk}", query)


def deciding(page):
    return html.fromstring(page.text).xpath("string(//h2[@id='deciding'])")


@pytest.mark.parametrize("kind", ["topics", "collections"])
def test_the_first_question_makes_the_study_and_looking_does_not(editor, study, kind):
    subject = study.topic
    study.delete()
    if kind == "collections":
        subject = add_collection(coverage=Coverage(topics=(subject.pk,)), upcoming=False)
    address = f"/{kind}/{subject.pk}/questions"
    assert address in editor.get(subject.get_absolute_url()).text
    page = editor.get(address)
    assert editor.get(address, {"name_for": "What is the summary?"}).text == "summary_2"
    assert "have a field “Summary” already" in words(send(editor, page, wording="Hurt?", name="Summary"))
    assert not Study.objects.exists()

    assert "Nobody reads these stories yet" in words(send(editor, page, wording="Was <i>anyone</i>\x08 hurt?"))
    assert "is asked already" in words(send(editor, page, wording="Was <i>anyone</i> hurt?"))
    assert [each.wording for each in Study.objects.get().questions] == ["Was <i>anyone</i> hurt?"]
    assert editor.get(address).url == Study.objects.get().get_absolute_url()


def test_rewording_and_renaming_keep_the_answers_and_exports_hear_of_it(editor, study, readers):
    story = read(readers, TWO_HURT, TWO_HURT)
    cursor = json.loads(editor.get(f"/topics/{study.topic_id}/records.json").getvalue())["cursor"]
    edit(editor, study, "q3", wording="Why?", choice=["Downpour", "Tide", "", "Hail", ""])
    assert list(questions(study)[2].labels.values()) == ["Downpour", "Tide", "Hail"]
    assert exported(editor, study, story, since=cursor) == AS_EXPORTED | {"cause": "Downpour"}
    edit(editor, study, "q1", name="harm")
    assert exported(editor, study, story)["harm"] == "yes"


def test_changes_that_would_spoil_answers_or_conditions_are_refused(editor, study, readers):
    read(readers, TWO_HURT, TWO_HURT)
    address = f"/studies/{study.pk}/questions"
    refusals = {
        "“Rain” has 2 answers": edit(editor, study, "q3", choice=["", "Tide", "Burst main"]),
        "needs from 2": edit(editor, study, "q3", choice=["Rain"]),
        "its kind cannot change": edit(editor, study, "q2", kind="passage"),
        "no longer comes before": edit(editor, study, "q1", depends_on="q3", **{"only_if-q3": "Rain"}),
        "Tick at least one": edit(editor, study, "q3", depends_on="q1"),
        "would lack": edit(editor, study, "q3", depends_on="q1", **{"only_if-q1": "perhaps"}),
        "have a field “hurt”": edit(editor, study, "q3", name="hurt"),
        "has to come after": editor.post(f"{address}/q2/move", {"action": "up"}, follow=True),
        "would be gone": editor.post(f"{address}/q1/remove", {"agreed": 99}, follow=True),
    }
    assert [sentence for sentence, page in refusals.items() if sentence not in words(page)] == []
    assert questions(study) == study.questions
    editor.post(f"{address}/q3/move", {"action": "up"})
    assert questions(study) == (HURT, CAUSE, HOW_MANY)


def test_removing_a_question_is_asked_again_if_more_answers_have_come(editor, study, readers):
    story = read(readers, TWO_HURT, TWO_HURT | {"q3": "Tide"})
    page = editor.get(f"/studies/{study.pk}/questions/q3/remove")
    assert "its 2 answers" in words(page)
    read(readers, TWO_HURT)
    page = send(editor, page, "Remove")
    assert "its 3 answers" in words(page)
    send(editor, page, "Remove")
    assert questions(study) == (HURT, HOW_MANY)
    assert StudyStory.objects.get(pk=story.pk).state == "settled"


def test_a_narrower_condition_is_asked_first_and_can_be_changed_back(editor, study, readers):
    story = read(readers, TWO_HURT, TWO_HURT)
    page = edit(editor, study, "q3", depends_on="q1", **{"only_if-q1": "no"})
    assert "2 answers would no longer count" in words(page)
    assert exported(editor, study, story) == AS_EXPORTED
    send(editor, page)
    assert "cause" not in exported(editor, study, story)
    assert "its 2 answers" in words(editor.get(f"/studies/{study.pk}/questions/q3/remove"))
    edit(editor, study, "q3", depends_on="")
    assert exported(editor, study, story) == AS_EXPORTED


def test_a_new_question_sends_stories_back_for_it_alone(editor, study, readers):
    story = read(readers, TWO_HURT, TWO_HURT)
    for reader in readers:
        while reader.place:
            reader.skip()
    edit(editor, study, "new", wording="Was a road closed?")
    assert exported(editor, study, story) == AS_EXPORTED
    for reader in readers:
        assert reader.take() == story.title
        reader.finish(**reader.shown_entries(), **{questions(study)[-1].id: "yes"})
    assert exported(editor, study, story) == AS_EXPORTED | {"road_closed": "yes"}


def test_a_disagreement_can_be_settled_while_its_story_waits_for_a_new_question(editor, study, readers):
    story = read(readers, TWO_HURT, TWO_HURT | {"q3": "Tide"})
    studies.add_question(study, TOWN)
    assert story.title in editor.get(f"/studies/{study.pk}/disagreements").text
    assert (progress.of_stories(study).disputed, progress.of_stories(study).total) == (1, 4)
    assert "Nothing to settle" in words(send(editor, open_story(editor, story), "Rain"))
    assert exported(editor, study, story) == AS_EXPORTED
    assert story in progress.being_read(study)


def test_a_settled_story_that_leaves_the_topic_is_counted_as_in_exports(editor, study, readers):
    story = read(readers, TWO_HURT, TWO_HURT)
    topics.tick(study.topic, story.row_id, "out")
    assert (progress.of_stories(study).settled, progress.of_stories(study).dropped_out) == (0, 1)
    assert story.title not in editor.get(f"/studies/{study.pk}/stories").text
    assert story.title in editor.get(f"/studies/{study.pk}/stories", {"state": "dropped_out"}).text


def test_the_topics_list_and_the_reading_view_show_a_storys_answers(editor, study, readers):
    story = read(readers, TWO_HURT, TWO_HURT | {"q3": "Tide"})
    for address in (f"/topics/{study.topic_id}", f"/crawlers/{story.crawler_id}/stories/{story.record_id}"):
        assert "Was anyone hurt? YesHow many were hurt? 2 Settle a disagreement" in words(editor.get(address))


def test_outcomes_follow_an_edit_that_was_cut_short(study, readers, monkeypatch):
    read_ids = [read(readers, TWO_HURT, TWO_HURT).pk for _ in range(3)]
    update = outcomes.update

    def die_at_the_last(study, story):
        if story.pk == read_ids[-1]:
            raise SystemExit
        update(study, story)

    monkeypatch.setattr(studies, "STORIES_IN_A_BATCH", 2)
    monkeypatch.setattr(studies, "REQUEST_SECONDS", 60)
    monkeypatch.setattr(outcomes, "update", die_at_the_last)
    with pytest.raises(SystemExit):
        studies.add_question(study, TOWN)
    assert progress.of_stories(study).settled == 1
    monkeypatch.setattr(outcomes, "update", update)
    assert studies.update_outcomes in [each.job for each in jobs.PERIODIC]
    studies.update_outcomes()
    assert progress.of_stories(study).settled == 0
    assert Study.objects.get().updated_to is None


def test_more_readers_for_each_story_are_asked_first_and_fewer_settle_at_once(editor, study, readers):
    finished = read(readers, TWO_HURT, TWO_HURT)
    half_read = read(readers, TWO_HURT)
    page = send(editor, editor.get(f"/studies/{study.pk}/readers"), readers_per_story=3)
    assert "1 story would go back" in words(page)
    page = send(editor, page)
    assert "goes to 3 readers, but there are only 2" in words(page)
    assert exported(editor, study, finished) == {}
    send(editor, page, readers_per_story=1, readers=[])
    assert exported(editor, study, finished) == exported(editor, study, half_read) == AS_EXPORTED


def test_saving_an_old_page_takes_off_only_those_who_were_unticked(editor, study, readers):
    page = editor.get(f"/studies/{study.pk}/readers")
    newcomer = ReaderClient("cy", study)
    send(editor, page, readers=[readers[0].account.pk])
    assert set(study.readers.all()) == {readers[0].account, newcomer.account}


def test_pausing_stops_the_queues(editor, study, readers):
    page = send(editor, editor.get(f"/studies/{study.pk}"), "Pause")
    assert readers[0].take() is None
    send(editor, page, "Resume")
    assert readers[0].take()


def test_progress_accounts_for_every_story_and_reader(editor, server, db):
    study = make_study(server, 7, (HURT, HOW_MANY, CAUSE))
    readers = [ReaderClient(name, study) for name in ("ann", "bob")]
    read(readers, TWO_HURT, TWO_HURT)
    read(readers, TWO_HURT, NOBODY_HURT)
    read(readers, {"subject": "no"}, {"subject": "no"})
    skipped = read(readers, TWO_HURT)
    readers[1].skip()
    assert progress.of_stories(study) == progress.StudyProgress(2, 2, 1, 1, 1, dropped_out=0, stuck=1)
    assert skipped.title in editor.get(f"/studies/{study.pk}/stories", {"state": "stuck"}).text
    readers[0].account.delete()
    found = [(each.name, each.still_reads, each.finished, each.skipped) for each in progress.of_readers(study)]
    assert found == [("bob", True, 3, 1), ("ann", False, 4, 0)]


def test_settling_goes_through_dependent_questions_and_on_to_the_next_story(editor, study, readers):
    first = read(readers, TWO_HURT, NOBODY_HURT)
    second = read(readers, NOBODY_HURT, NOBODY_HURT | {"q3": "Tide"})
    before = editor.get(f"/studies/{study.pk}/agreement").text
    page = send(editor, open_story(editor, first), "Yes")
    assert deciding(page) == HOW_MANY.wording
    page = send(editor, page, "Take my answer", **{"answer-q2": "several"})
    assert "needs a number" in words(page)
    page = send(editor, page, "Take my answer", **{"answer-q2": "3"})
    assert (page.context["story"], deciding(page)) == (second, CAUSE.wording)
    assert exported(editor, study, first) == AS_EXPORTED | {"injured": "3"}

    page = send(editor, page, "Undo")
    assert (page.context["story"], deciding(page)) == (first, HOW_MANY.wording)
    assert "injured" not in exported(editor, study, first)
    page = send(editor, send(editor, page, "The story does not say"), "Burst main")
    assert "Nothing to settle" in words(page)
    assert exported(editor, study, second) == {"hurt": "no", "cause": "Burst main"}
    assert editor.get(f"/studies/{study.pk}/agreement").text == before


def test_what_the_readers_agreed_on_can_be_overruled_and_restored(editor, study, readers):
    story = read(readers, TWO_HURT, TWO_HURT)
    page = send(editor, open_story(editor, story, question="q1"), "No")
    assert exported(editor, study, story) == {"hurt": "no", "cause": "Rain"}
    send(editor, page, "Take back")
    assert exported(editor, study, story) == AS_EXPORTED


def test_a_stale_page_overrules_no_decision(editor, study, readers):
    story = read(readers, TWO_HURT, NOBODY_HURT)
    first_page = open_story(editor, story)
    number_page = send(editor, first_page, "Yes")
    assert "in the meantime" not in words(send(editor, first_page, "Yes"))
    assert "in the meantime" in words(send(editor, first_page, "No"))
    send(editor, open_story(editor, story, question="q1"), "No")
    assert "no longer asked" in words(send(editor, number_page, "The story does not say"))
    assert StudyStory.objects.get(pk=story.pk).decisions == {"q1": "no"}


def test_removing_says_which_answers_go(editor, study, readers):
    story = read(readers, TWO_HURT, NOBODY_HURT)
    crawler = Crawler.objects.get()
    assert "3 questions go too, with all that the readers have answered in 2 readings" in words(
        editor.get(f"/topics/{study.topic_id}/remove")
    )
    assert "answered questions about 1 story" in words(editor.get(f"/crawlers/{crawler.pk}/remove"))
    editor.post(f"/crawlers/{crawler.pk}/remove")
    assert "Nothing to settle" in words(send(editor, open_story(editor, story), "No"))
    editor.post(f"/topics/{study.topic_id}/remove")
    assert not StudyStory.objects.exists()
