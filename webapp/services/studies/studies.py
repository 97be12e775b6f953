"""The owner's changes to a study: its questions and who reads. Stored outcomes follow in batches."""

import secrets
from collections.abc import Iterator, Sequence
from itertools import chain

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count

from crawlers import FieldmarkError
from crawlers.scope import STORY_FIELDS
from crawlers.serialization import to_data
from crawlers.studies import revising
from crawlers.studies.outcomes import OPEN
from crawlers.studies.questions import SUBJECT, StudyAnswers, StudyQuestion
from webapp.batching import JOB_SECONDS, REQUEST_SECONDS, short_transaction, work_off
from webapp.models.collections import Collection
from webapp.models.studies import Assignment, Study
from webapp.models.topics import Topic
from webapp.services.exports import exports
from webapp.services.studies import outcomes, stories
from webapp.wording import counted

# An outcome that changes takes several queries, and readers wait for the batch.
STORIES_IN_A_BATCH = 100
# A site has these before its first story, and a collection's records name their sources.
RESERVED_NAMES = (*STORY_FIELDS, "sources")


class NeedsConsent(FieldmarkError):
    """A change would set answers aside. It is made when it is sent again with `agreed` at this count or above."""

    def __init__(self, sentence: str, count: int) -> None:
        super().__init__(sentence)
        self.count = count


def study_of(subject: Topic | Collection) -> Study:
    """Give the study of a topic or a collection. Until its first question it is not stored."""
    key = "topic" if isinstance(subject, Topic) else "collection"
    return Study.objects.filter(**{key: subject}).first() or Study(**{key: subject})


def new_question_id() -> str:
    return f"q{secrets.token_hex(6)}"


def propose_name(study: Study, question_id: str, wording: str) -> str:
    return revising.propose_name(wording, _taken_names(study, question_id))


def _taken_names(study: Study, question_id: str) -> list[str]:
    """List the field names that this question cannot have."""
    own = [question.name for question in study.questions if question.id == question_id]
    subject = study.subject
    fields = exports.field_names(subject) if isinstance(subject, Topic) else subject.column_names
    of_records = [name for name in fields if name not in own]
    of_questions = [question.name for question in _without(study, question_id)]
    return [*RESERVED_NAMES, *of_records, SUBJECT.name, *of_questions]


def add_question(study: Study, question: StudyQuestion) -> Study:
    """Ask a further question, also of the stories that have been read. The first one makes the study."""
    with transaction.atomic():
        stored, _ = Study.objects.get_or_create(topic=study.topic, collection=study.collection)
        study = stories.lock(stored)
        revising.check_name(question.name, _taken_names(study, question.id))
        _store_questions(study, [*study.questions, question])
    _begin_updating()
    return study


def edit_question(study: Study, question: StudyQuestion, agreed: int = 0) -> None:
    with transaction.atomic():
        study = stories.lock(study)
        questions = list(study.questions)
        position = _position_of(study, question.id)
        before = questions[position]
        if question.name != before.name:
            revising.check_name(question.name, _taken_names(study, question.id))
        _check_answers_fit(study, before, question)
        questions[position] = question
        _store_questions(study, questions, agreed)
    _begin_updating()


def remove_question(study: Study, question_id: str, agreed: int = 0) -> None:
    with transaction.atomic():
        study = stories.lock(study)
        _store_questions(study, _without(study, question_id), agreed)
    _begin_updating()


def count_lost_with(study: Study, question_id: str) -> int:
    """Count the answers that would go with a question. If it cannot be removed, say why."""
    rest = _without(study, question_id)
    revising.check_questions(rest)
    return revising.count_dropped(study.questions, rest, _stored_answers(study))


def _without(study: Study, question_id: str) -> list[StudyQuestion]:
    return [question for question in study.questions if question.id != question_id]


@transaction.atomic
def move_question(study: Study, question_id: str, step: int) -> None:
    study = stories.lock(study)
    questions = list(study.questions)
    position = _position_of(study, question_id)
    questions.insert(max(0, position + step), questions.pop(position))
    _store_questions(study, questions)


def _position_of(study: Study, question_id: str) -> int:
    for position, question in enumerate(study.questions):
        if question.id == question_id:
            return position
    raise FieldmarkError("This question has been removed.")


def _check_answers_fit(study: Study, before: StudyQuestion, after: StudyQuestion) -> None:
    """Refuse a change after which a stored answer would mean something else, or nothing."""
    removed = [option for option in before.options if option not in after.options]
    if after.kind == before.kind and not removed:
        return
    given = revising.count_given(before, _stored_answers(study))
    if after.kind != before.kind and given:
        raise FieldmarkError(
            f"This question has {counted(given.total(), 'answer')}, so its kind cannot change. Add a new one instead."
        )
    for option in removed:
        if given[option]:
            answers = counted(given[option], "answer")
            raise FieldmarkError(f"“{before.labels[option]}” has {answers}, so it can be renamed but not removed.")


def _stored_answers(study: Study) -> Iterator[StudyAnswers]:
    """Give every reader's answers, and the owner's."""
    submissions = Assignment.objects.filter(story__study=study).values_list("answers", flat=True)
    decisions = study.stories.exclude(decisions={}).values_list("decisions", flat=True)
    return chain(submissions.iterator(), decisions.iterator())


def _store_questions(study: Study, questions: Sequence[StudyQuestion], agreed: int = 0) -> None:
    before = study.questions
    revising.check_questions(questions)
    if revising.may_drop_answers(before, questions):
        _check_dropped(study, questions, agreed)
    if revising.changes_what_is_asked(before, questions):
        study.updated_to = 0
    study.question_data = to_data(questions)
    del study.questions
    study.save(update_fields=["question_data", "updated_to"])
    if _as_exported(before) != _as_exported(questions):
        outcomes.republish(study)


def _check_dropped(study: Study, questions: Sequence[StudyQuestion], agreed: int) -> None:
    count = revising.count_dropped(study.questions, questions, _stored_answers(study))
    if count > agreed:
        raise NeedsConsent(f"{counted(count, 'answer')} would no longer count or be exported.", count)


def _as_exported(questions: Sequence[StudyQuestion]) -> list[object]:
    return [(question.name, question.field_type, question.reworded) for question in questions]


def set_reading(
    study: Study, readers: Sequence[User], shown: Sequence[int], readers_per_story: int, instructions: str, agreed: int
) -> None:
    """Say who reads, and how many for each story. The answers of someone who is taken off still count.

    `shown` has the ids of those who read when the page was drawn. Someone who has joined since is not taken off.
    """
    with transaction.atomic():
        study = stories.lock(study)
        if readers_per_story > study.readers_per_story:
            _check_reopened(study, readers_per_story, agreed)
        if readers_per_story != study.readers_per_story:
            study.updated_to = 0
        study.readers_per_story = readers_per_story
        study.instructions = instructions
        study.save(update_fields=["readers_per_story", "instructions", "updated_to"])
        study.readers.remove(*set(shown) - {person.pk for person in readers})
        study.readers.add(*(person for person in readers if person.pk not in shown))
    _begin_updating()


def _check_reopened(study: Study, wanted: int, agreed: int) -> None:
    submissions = study.finished_assignments.exclude(story__state=OPEN).values("story").annotate(count=Count("pk"))
    count = submissions.filter(count__lt=wanted).count()
    if count > agreed:
        raise NeedsConsent(
            f"{counted(count, 'story', 'stories')} would go back to be read by more people. "
            "What the readers agreed on there leaves the exports, and no longer teaches a topic, until that is done.",
            count,
        )


def set_open(study: Study, is_open: bool) -> None:
    Study.objects.filter(pk=study.pk).update(is_open=is_open)


def update_outcomes() -> None:
    """Carry on with the outcomes that have yet to follow an edit."""
    work_off(_update_batch, JOB_SECONDS)


def catch_up() -> None:
    while _update_batch():
        pass


def _begin_updating() -> None:
    work_off(_update_batch, REQUEST_SECONDS)


def _update_batch() -> bool:
    """Update some stories of one study, and tell whether there may be more."""
    outdated = Study.objects.exclude(updated_to=None)
    # Looking needs no transaction, and so waits for nobody.
    if not outdated.exists():
        return False
    with short_transaction():
        # The one that has come least far goes first, so that a small study never waits for a large one.
        study = outdated.order_by("updated_to").select_for_update(no_key=True).first()
        if study is None:
            return False
        rest = study.stories.filter(pk__gt=study.updated_to).order_by("pk")
        batch = list(rest.prefetch_related("assignments")[:STORIES_IN_A_BATCH])
        for story in batch:
            outcomes.update(study, story)
        study.updated_to = batch[-1].pk if len(batch) == STORIES_IN_A_BATCH else None
        study.save(update_fields=["updated_to"])
    return True
