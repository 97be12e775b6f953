"""What a person does to a topic: making it, changing its words, and answering about its records."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Coalesce, Lower, TruncDate

from crawlers import FieldmarkError
from webapp.database import keep_from_deletion, lock_and_delete
from webapp.models import Crawler, Record, Workspace
from webapp.models.changes import current_cursor
from webapp.models.studies import Study
from webapp.models.topics import Filing, Tick, Topic
from webapp.services.topics import filing, learning, texts

# The value of `Tick.is_in` for each answer.
ANSWERS = {"in": True, "out": False, "skip": None}
ANSWER_NAMES = {is_in: name for name, is_in in ANSWERS.items()}
# The answer that takes a tick away.
FORGET = "forget"


def create(name: str, words: Sequence[str], required: Sequence[str] = (), excluded: Sequence[str] = ()) -> Topic:
    topic = Topic.objects.create(
        name=name,
        words=list(words),
        required=list(required),
        excluded=list(excluded),
        # The records that there are now are filed by its first model, so following starts after them.
        followed_change=current_cursor() + 1,
    )
    if not _learn_unless_in_background(topic):
        filing.file_by_words(topic)
    return topic


def edit(
    topic: Topic, name: str, words: Sequence[str], required: Sequence[str] = (), excluded: Sequence[str] = ()
) -> None:
    all_words = {"words": list(words), "required": list(required), "excluded": list(excluded)}
    with transaction.atomic():
        stored = _lock(topic)
        Topic.objects.filter(pk=topic.pk).update(name=name, **all_words)
        if all(getattr(stored, kind) == given for kind, given in all_words.items()):
            return
        learning.mark_stale(topic)
    _learn_unless_in_background(topic)


@transaction.atomic
def remove(topic: Topic) -> None:
    lock_and_delete(Study.objects.filter(topic=topic))
    lock_and_delete(Topic.objects.filter(pk=topic.pk))


def answer(topic: Topic, row: int, given: str) -> str:
    """Tick a record, and see that the topic learns from it. Return the answer that undoes it."""
    earlier = tick(topic, row, given)
    _learn_unless_in_background(topic)
    return earlier


def _learn_unless_in_background(topic: Topic) -> bool:
    """Learn here only if no crawler process will, since it takes seconds. Return whether it was done here."""
    if Workspace.get().crawler_process_is_alive:
        return False
    filing.relearn(topic.pk)
    return True


@transaction.atomic
def tick(topic: Topic, row: int, given: str, may_wait: bool = False) -> str:
    """Store an answer and place its record, and leave learning to the background. Return the answer that undoes it.

    With `may_wait`, one that only confirms the topic's own verdict is learned from along with the next that does not.
    """
    if given not in (*ANSWERS, FORGET):
        raise FieldmarkError("That is not an answer. Choose “In”, “Out” or “Skip”.")
    is_in = ANSWERS.get(given)
    text = _keep_record(row)
    stored = _lock(topic)
    earlier = FORGET
    if replaced := topic.ticks.filter(row=row).first():
        earlier = ANSWER_NAMES[replaced.is_in]
        replaced.delete()
    if given != FORGET:
        Tick.objects.create(topic=topic, row_id=row, text=text.text, is_in=is_in)
    only_confirms = earlier == FORGET and is_in == filed(topic).filter(row=row).exists()
    if is_in is not None:
        filing.place(topic, {text: is_in})
    is_out_of_questions = given == "skip" and question(stored) is None
    is_news = is_in != ANSWERS.get(earlier) and not (may_wait and only_confirms)
    if is_news or is_out_of_questions:
        learning.mark_stale(topic)
    return earlier


def _keep_record(row: int) -> texts.RecordText:
    """Read a record that cannot be deleted before the transaction ends."""
    # The number comes from an address, and may be too large for the database.
    if row < texts.beyond_last_row():
        keep_from_deletion(Crawler, list(Record.objects.filter(pk=row).values_list("crawler", flat=True)))
        for text in texts.of_rows([row]):
            return text
    raise FieldmarkError("That record has been withdrawn or removed, so there is nothing to answer.")


def _lock(topic: Topic) -> Topic:
    stored = Topic.objects.select_for_update().filter(pk=topic.pk).first()
    if stored is None:
        raise FieldmarkError("This topic has just been removed.")
    return stored


def question(topic: Topic) -> int | None:
    """Return the row that is most worth asking about."""
    answered = topic.ticks.filter(row__in=topic.questions).values("row")
    unanswered = texts.published().filter(pk__in=topic.questions).exclude(pk__in=answered)
    open_rows = set(unanswered.values_list("pk", flat=True))
    return next((row for row in topic.questions if row in open_rows), None)


def named(name: str) -> Topic:
    topic = Topic.objects.filter(name=" ".join(name.split())).first()
    if topic is None:
        raise FieldmarkError(f"There is no topic named “{name}”.")
    return topic


def with_counts() -> QuerySet[Topic]:
    inside = Q(filings__is_in=True, filings__row__record__withdrawn=False, filings__crawler__is_removed=False)
    return Topic.objects.annotate(count=Count("filings", filter=inside)).order_by(Lower("name"))


def filed(topic: Topic) -> QuerySet[Filing]:
    return topic.filings.filter(is_in=True, row__record__withdrawn=False).order_by("-row")


def filed_by_date(topic: Topic, order: str = "") -> QuerySet[Filing]:
    """Sort by a record's own date, or else by the day when it was first seen. `order` may be "oldest"."""
    dated = filed(topic).alias(day=Coalesce("row__record__entry__day", TruncDate("row__first_seen")))
    if order == "oldest":
        return dated.order_by("day", "row")
    return dated.order_by("-day", "-row")
