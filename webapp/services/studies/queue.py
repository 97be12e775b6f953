"""A reader's queue: which story comes next, and keeping, finishing or skipping their answers about it.

A story has a place for each of the readers that it should get. A reader holds one unfinished place in a study at a
time. Places are given and taken with the study locked, so two readers never get the same.
"""

from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import LessThan
from django.utils.timezone import localtime, now

from crawlers import FieldmarkError
from crawlers.studies.entries import Entries, entries_of, read_entries
from crawlers.studies.outcomes import OPEN
from crawlers.studies.questions import SUBJECT, StudyAnswers
from webapp.database import keep_from_deletion
from webapp.models.studies import Assignment, Study, StudyStory
from webapp.services.studies import outcomes, stories

# How long a place is safe after its reader's last answer. After that it goes to the first reader who needs it.
PLACE_KEPT_FOR = timedelta(hours=1)
# How long a story waits for one who has read it to answer a further question, before another has to read it all.
RETURN_AWAITED_FOR = timedelta(days=7)
MOST_LAST_READ = 10


@dataclass(frozen=True, slots=True)
class OwnProgress:
    finished: int
    today: int


@transaction.atomic
def take_next(study: Study, reader: User) -> Assignment | None:
    """Give the story that a reader should answer now. Asking again gives the same one, until they are done with it."""
    study = _lock(study, reader)
    if not study.is_open or not study.questions:
        return None
    begun = _begun(study, reader)
    if begun:
        begun.active_at = now()
        begun.save(update_fields=["active_at"])
        return begun
    story = _with_room_for(study, reader).order_by("pk").first() or stories.hand_out(study)
    if story is None:
        return None
    return _take_place(study, story, reader)


@transaction.atomic
def keep(assignment: Assignment, entries: Entries) -> Assignment:
    """Store what a reader has entered for some of the questions. It does not count until they finish."""
    study, assignment = _lock_assignment(assignment)
    _add_to_draft(study, assignment, entries)
    return assignment


@transaction.atomic
def finish(assignment: Assignment, entries: Entries) -> dict[str, str]:
    """Make these the reader's answers. If some will not do, keep all as a draft and return a sentence for each."""
    study, assignment = _lock_assignment(assignment)
    blanks = {question.id: "" for question in (SUBJECT, *study.questions)}
    _add_to_draft(study, assignment, {**blanks, **entries})
    answers, problems = read_entries(study.questions, current_entries(assignment), assignment.story.text)
    if problems:
        return problems
    assignment.answers = {**answers, **fixed_answers(assignment)}
    assignment.draft = {}
    assignment.finished_at = assignment.finished_at or now()
    assignment.save()
    outcomes.update(study, assignment.story)
    return {}


@transaction.atomic
def skip(assignment: Assignment) -> None:
    """Leave a story to others for good. Answers that the reader has finished stay, and changes to them are dropped."""
    _, assignment = _lock_assignment(assignment)
    assignment.draft = {}
    assignment.is_skipped = assignment.is_incomplete or not assignment.finished_at
    if not assignment.finished_at:
        assignment.place = None
    assignment.save()


def current_entries(assignment: Assignment) -> dict[str, str]:
    """Give what the reader's form holds: their finished answers, under whatever they have entered since."""
    entries = {**entries_of(assignment.answers), **assignment.draft}
    fixed = fixed_answers(assignment)
    if fixed:
        entries |= {SUBJECT.id: "", **entries_of(fixed)}
    return entries


def fixed_answers(assignment: Assignment) -> StudyAnswers:
    """Give the answers that can no longer be corrected, since the owner has looked at them and made a decision."""
    if assignment.finished_at and assignment.story.decisions:
        return dict(assignment.answers)
    return {}


def why_closed(study: Study, assignment: Assignment) -> str:
    """Say why a reader cannot answer or correct this story now. It is blank if they can."""
    story = assignment.story
    if assignment.finished_at:
        if not study.is_open:
            return "Reading is paused, so your answers cannot be changed just now."
        if story.decisions and not (assignment.is_incomplete and story.state == OPEN):
            return "The answers about this story have been decided, so yours can no longer be changed."
        return ""
    if assignment.is_skipped:
        return "You have skipped this story, so it is left to other readers."
    if assignment.place is not None:
        return ""
    if not study.is_open or not _with_room_for(study, _reader_of(assignment)).filter(pk=story.pk).exists():
        return "This story lay unfinished for a while, and no longer needs your answers."
    return ""


def own_assignments(reader: User) -> QuerySet[Assignment]:
    """Give all that a reader may see: their own places, in the studies that they are still on."""
    return reader.assignments.filter(story__study__readers=reader)


def last_read(study: Study, reader: User) -> list[Assignment]:
    return list(finished_by(study, reader).select_related("story").defer("story__text")[:MOST_LAST_READ])


def finished_by(study: Study, reader: User) -> QuerySet[Assignment]:
    return reader.assignments.filter(story__study=study).exclude(finished_at=None).order_by("-finished_at")


def progress_of(study: Study, reader: User) -> OwnProgress:
    finished = finished_by(study, reader)
    midnight = localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    return OwnProgress(finished.count(), finished.filter(finished_at__gte=midnight).count())


def _begun(study: Study, reader: User) -> Assignment | None:
    """Find a correction or a story that the reader has yet to finish, or one that has a further question for them."""
    for assignment in last_read(study, reader):
        if assignment.draft and not why_closed(study, assignment):
            return assignment
    own = reader.assignments.filter(story__study=study, is_skipped=False).order_by("pk")
    still_wanted = Exists(stories.covered(study).filter(pk=OuterRef("story"), state=OPEN))
    unfinished = own.filter(finished_at=None).exclude(place=None)
    unfinished.exclude(still_wanted).update(place=None)
    return unfinished.first() or own.filter(still_wanted, is_incomplete=True).first()


def _with_room_for(study: Study, reader: User) -> QuerySet[StudyStory]:
    """Give the stories that need another reader, and that this one has neither finished nor skipped."""
    at_story = Assignment.objects.filter(story=OuterRef("pk"))
    is_done_with = Exists(at_story.filter(Q(is_skipped=True) | Q(finished_at__isnull=False), reader=reader))
    held = at_story.filter(_is_held(study)).annotate(count=Func(F("pk"), function="COUNT")).values("count")
    unread = study.stories.filter(~is_done_with, state=OPEN)
    with_room: QuerySet[StudyStory] = unread.filter(LessThan(Subquery(held), study.readers_per_story))
    # In this order, since SQLite tries conditions as they are written, and the last costs most.
    return with_room & stories.covered(study)


def _is_held(study: Study) -> Q:
    """Match the assignments that have all their answers, or can be expected to get them."""
    is_complete = Q(finished_at__isnull=False, is_incomplete=False)
    is_being_read = Q(place__isnull=False, active_at__gt=now() - PLACE_KEPT_FOR)
    is_awaited = Q(is_incomplete=True, active_at__gt=now() - RETURN_AWAITED_FOR)
    can_answer = Q(reader__in=study.readers.values("pk"), is_skipped=False)
    return is_complete | (can_answer & (is_being_read | is_awaited))


def _take_place(study: Study, story: StudyStory, reader: User) -> Assignment:
    """Give a reader a place at a story that has room. An abandoned place is taken away only if there is no other."""
    held = story.assignments.filter(_is_held(study)).values_list("pk", flat=True)
    spare_count = study.readers_per_story - len(held) - 1
    abandoned = story.assignments.filter(finished_at=None, place__isnull=False).exclude(pk__in=held)
    needed = list(abandoned.order_by("-active_at").values_list("pk", flat=True))[spare_count:]
    story.assignments.filter(pk__in=needed).update(place=None)
    taken = set(story.assignments.values_list("place", flat=True))
    place = min(set(range(len(taken) + 1)) - taken)
    assignment, _ = story.assignments.update_or_create(
        reader=reader, defaults={"reader_name": reader.username, "place": place, "active_at": now()}
    )
    return assignment


def _add_to_draft(study: Study, assignment: Assignment, entries: Entries) -> None:
    """Store those entries that differ from the finished answers, and renew the reader's place."""
    finished = entries_of(assignment.answers)
    known = {question.id for question in (SUBJECT, *study.questions)}
    entered = {**assignment.draft, **entries}
    changes = {key: entry for key, entry in entered.items() if key in known and entry != finished.get(key, "")}
    reason = why_closed(study, assignment)
    is_sent_again = assignment.finished_at and not changes
    if reason and not is_sent_again:
        raise FieldmarkError(reason)
    if assignment.place is None:
        assignment.place = _take_place(study, assignment.story, _reader_of(assignment)).place
    assignment.draft = changes
    assignment.active_at = now()
    assignment.save()


def _lock_assignment(assignment: Assignment) -> tuple[Study, Assignment]:
    study = _lock(assignment.story.study, _reader_of(assignment))
    return study, Assignment.objects.select_related("story", "reader").get(pk=assignment.pk)


def _lock(study: Study, reader: User) -> Study:
    keep_from_deletion(User, [reader.pk])
    study = stories.lock(study)
    if not study.readers.filter(pk=reader.pk).exists():
        raise FieldmarkError("You are no longer among the readers of these stories.")
    return study


def _reader_of(assignment: Assignment) -> User:
    assert assignment.reader is not None
    return assignment.reader
