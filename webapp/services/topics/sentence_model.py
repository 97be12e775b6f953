"""The sentence model in the application: fetching it in the background, its status, and keeping its vectors."""

from datetime import timedelta

from django.utils.timezone import now

from crawlers.topics import sentences
from crawlers.topics.sentences import State
from webapp.batching import BATCH, batches, short_transaction
from webapp.models import Workspace
from webapp.models.topics import SentenceModelStatus, SentenceVector, Topic
from webapp.services.captures import disk

# The vector of a text that has changed or gone is never used again, and so it expires.
KEPT_UNUSED = timedelta(days=180)
NOTED_AS_USED_EVERY = timedelta(days=30)


def start_fetching() -> None:
    """Fetch the model once there is a topic, and tell the screens how that stands. It is a periodic job."""
    if not Topic.objects.exists():
        return
    stored = SentenceModelStatus.objects.first() or SentenceModelStatus()
    if _is_due() or stored.is_retry_wanted:
        sentences.start_fetching(again=stored.is_retry_wanted)
    present = _status_here()
    if stored.is_retry_wanted:
        present.state = State.FETCHING
    if stored.is_retry_wanted or (stored.state, stored.problem) != (present.state, present.problem):
        present.save()


def fetch_and_wait() -> None:
    """Do the same for a crawler process that runs only once."""
    if Topic.objects.exists() and _is_due():
        sentences.fetch()


def _is_due() -> bool:
    return sentences.state() is State.ABSENT and not disk.is_full()


def ask_for_retry() -> None:
    SentenceModelStatus.objects.filter(state=State.FAILED).update(is_retry_wanted=True)


def status() -> SentenceModelStatus:
    """Return what the crawler process has said, or else how things stand on this machine."""
    stored = SentenceModelStatus.objects.first()
    if stored and Workspace.get().crawler_process_is_alive:
        return stored
    return _status_here()


def _status_here() -> SentenceModelStatus:
    return SentenceModelStatus(pk=1, state=sentences.state(), problem=sentences.failure())


class StoredVectors:
    """Keeps vectors in the database, so that each text is read once for all topics and processes."""

    def get(self, keys: list[str]) -> dict[str, bytes]:
        today = now().date()
        found: dict[str, bytes] = {}
        for batch in batches(keys):
            stored = list(SentenceVector.objects.filter(pk__in=batch))
            found |= {each.key: bytes(each.vector) for each in stored}
            aged = [each.key for each in stored if today - each.used_on > NOTED_AS_USED_EVERY]
            SentenceVector.objects.filter(pk__in=aged).update(used_on=today)
        return found

    def put(self, vectors: dict[str, bytes]) -> None:
        new = [SentenceVector(key=key, vector=vectors[key], used_on=now().date()) for key in sorted(vectors)]
        SentenceVector.objects.bulk_create(new, BATCH, ignore_conflicts=True)


def remove_unused_vectors() -> None:
    unused = SentenceVector.objects.filter(used_on__lt=now().date() - KEPT_UNUSED)
    for keys in batches(list(unused.values_list("pk", flat=True))):
        with short_transaction():
            unused.filter(pk__in=keys).delete()
