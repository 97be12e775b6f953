"""Stores what a story's answers come to, so that exports hear of it and the topic learns from it."""

from django.db.models import Q, QuerySet
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.studies.outcomes import StoryOutcome, outcome_of
from crawlers.studies.questions import SUBJECT, YES, StudyAnswer, unanswered
from webapp.models.changes import next_change_number
from webapp.models.collections import Member
from webapp.models.studies import Study, StudyStory
from webapp.models.topics import Filing, Tick, Topic
from webapp.services.collections import updating
from webapp.services.topics import topics


def outcome_now(study: Study, story: StudyStory) -> StoryOutcome:
    submissions = [each.answers for each in story.assignments.all() if each.finished_at]
    return outcome_of(study.questions, submissions, story.decisions, study.readers_per_story, story.text)


def update(study: Study, story: StudyStory) -> None:
    """Call this after any change to finished answers, decisions or questions, with the study locked."""
    _note_incomplete(study, story)
    outcome = outcome_now(study, story)
    if outcome.settled != story.settled:
        if outcome.settled.get(SUBJECT.id) != story.settled.get(SUBJECT.id):
            _teach(study, story, outcome.settled.get(SUBJECT.id))
        story.settled = outcome.settled
        story.change = _note_change(study, study.stories.filter(pk=story.pk))
        story.changed_at = now()
    elif (outcome.state, bool(outcome.disputed)) == (story.state, story.is_disputed):
        return
    story.state = outcome.state
    story.is_disputed = bool(outcome.disputed)
    story.save(update_fields=["state", "is_disputed", "settled", "change", "changed_at", "taught"])


def republish(study: Study) -> None:
    """Have exports tell of every answered story again. Call it when fields are added, renamed, moved or removed."""
    answered = study.stories.filter(change__gt=0)
    answered.update(change=_note_change(study, answered))


def _note_incomplete(study: Study, story: StudyStory) -> None:
    """Mark the finished assignments that lack an answer, which the queue then hands back."""
    for assignment in story.assignments.all():
        is_incomplete = bool(assignment.finished_at and unanswered(study.questions, assignment.answers))
        if is_incomplete != assignment.is_incomplete:
            assignment.is_incomplete = is_incomplete
            assignment.active_at = now()
            assignment.save(update_fields=["is_incomplete", "active_at"])


def _note_change(study: Study, changed: QuerySet[StudyStory]) -> int:
    if study.collection_id:
        updating.regroup_later(changed.values_list("record_id", flat=True), study.collection_id)
    study.change = next_change_number()
    study.save(update_fields=["change"])
    return study.change


def _teach(study: Study, story: StudyStory, is_on_subject: StudyAnswer) -> None:
    """Tick the story in its topics, in place of what it has taught before. None takes that back."""
    was_on_subject = story.settled.get(SUBJECT.id) == YES
    for topic_id, row, earlier in story.taught:
        # The owner may have ticked it otherwise since.
        if _is_ticked(topic_id, row, is_in=was_on_subject):
            _tick(topic_id, row, earlier)
    story.taught = []
    if is_on_subject is None:
        return
    # Ticking it in also keeps it, and so its answers, from dropping out as the topic learns.
    given = "in" if is_on_subject == YES else "out"
    for topic_id, row in _places_to_tick(study, story, given):
        # Readers say yes only by not objecting, which is not enough to overrule the owner.
        if SUBJECT.id not in story.decisions and _is_ticked(topic_id, row, is_in=False):
            continue
        earlier = _tick(topic_id, row, given)
        if earlier:
            story.taught.append([topic_id, row, earlier])


def _places_to_tick(study: Study, story: StudyStory, given: str) -> list[tuple[int, int]]:
    """List topics with rows. In a collection, those are its topics that have the story or a reprint of it."""
    if story.row_id is None:
        return []
    if study.topic_id:
        return [(study.topic_id, story.row_id)]
    its_topics = Topic.objects.filter(collections=study.collection_id)
    # Of several subjects, a reader has not said which the story is about.
    if given == "in" and its_topics.count() > 1:
        return []
    members = Member.objects.filter(collection=study.collection_id)
    reprints = members.filter(record__in=members.filter(key=story.record_id).values("record")).values("row_id")
    filings = Filing.objects.filter(Q(row=story.row_id) | Q(row__in=reprints, is_in=True), topic__in=its_topics)
    return list(filings.order_by("topic", "row").values_list("topic", "row"))


def _is_ticked(topic_id: int, row: int, is_in: bool) -> bool:
    return Tick.objects.filter(topic=topic_id, row=row, is_in=is_in).exists()


def _tick(topic_id: int, row: int, given: str) -> str | None:
    """Return the answer that undoes the tick, or None if the record or the topic is gone."""
    try:
        # Readers settle stories all day, and each learning is followed by filing all records again.
        return topics.tick(Topic.objects.get(pk=topic_id), row, given, may_wait=True)
    except (FieldmarkError, Topic.DoesNotExist):
        return None
