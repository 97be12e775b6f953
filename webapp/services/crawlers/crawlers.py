"""Creating and changing crawlers."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from itertools import chain, count
from urllib.parse import urlsplit

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils.timezone import now

from crawlers import Document, FieldmarkError
from crawlers.definition import MAX_NAME_LENGTH
from crawlers.formats.text import plain_line
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.schedule import Schedule
from crawlers.scope import SCOPE_KEYS, STORY_FIELDS, Retention, Scope
from crawlers.source_keys import SourceKeys
from crawlers.sources import Source, without_credentials
from crawlers.training import TrainingSet, extractor_of
from webapp.batching import REQUEST_SECONDS, Budget, short_transaction
from webapp.database import AdvisoryLock, exclusive_transaction
from webapp.models import Crawler, Run, Tag, Version, Workspace
from webapp.models.collections import Collection
from webapp.models.sites import Site
from webapp.services import versions
from webapp.services.runs import details, plans, resending, run, ways
from webapp.services.runs.store import Plan

TITLE_LENGTH = 60
DAILY = Schedule("1d")
FIRST_MARKS = "The first marks."


@dataclass(frozen=True, slots=True)
class Settings:
    name: str
    source: Source
    schedule: Schedule
    timezone: str
    tags: tuple[str, ...] = ()
    fixed: tuple[tuple[str, str], ...] = ()
    announces_records: bool = False
    # None leaves it as it is.
    retention: Retention | None = None


class NameInUse(FieldmarkError):
    def __init__(self, name: str, owner: str = "crawler") -> None:
        super().__init__(f"There is a {owner} named “{name}” already. Choose another name.")


def check_name_is_free(name: str, crawler_id: int | None = None) -> None:
    """Commands take either a crawler or a collection by its name, so the two cannot share one."""
    if Crawler.objects.filter(~Q(pk=crawler_id), name=name).exists():
        raise NameInUse(name)
    if Collection.objects.filter(name=name).exists():
        raise NameInUse(name, "collection")


def free_name(wanted: str) -> str:
    """Return the name, with a number after it if it is in use."""
    stem = wanted[: MAX_NAME_LENGTH - 6].rstrip()
    taken = set(Crawler.objects.filter(name__startswith=stem).values_list("name", flat=True))
    taken.update(Collection.objects.values_list("name", flat=True))
    numbered = (f"{stem} {number}" for number in count(2))
    return next(name for name in chain([wanted[:MAX_NAME_LENGTH]], numbered) if name not in taken)


def name_for(title: str, url: str) -> str:
    """Make a free name of a source's own title."""
    printable = "".join(filter(str.isprintable, plain_line(SourceKeys(url).strip_text(title))))[:TITLE_LENGTH].strip()
    return free_name(printable or urlsplit(url).hostname or "source")


def find_followers(source: Source) -> list[Crawler]:
    """Find the crawlers that ask for the same, also with or without "https", "www." or tracking parameters."""
    host = (urlsplit(source.url).hostname or "").removeprefix("www.")
    found = []
    for crawler in Crawler.objects.filter(Q(url__icontains=host) | Q(moved_to__icontains=host)).order_by("pk"):
        has_address = address_key(source.url) in map(address_key, (crawler.url, crawler.moved_to))
        if has_address and _asks_alike(crawler.source, source):
            found.append(crawler)
    return found


def address_key(url: str) -> str:
    """Give what all spellings of an address share. Any parameter but a campaign's may choose another list."""
    parts = urlsplit(without_credentials(url))
    query = [pair for pair in parts.query.split("&") if pair and not pair.startswith("utm_")]
    return f"{parts.netloc.removeprefix('www.')}{parts.path.rstrip('/')}?{'&'.join(query)}#{parts.fragment}"


def _asks_alike(one: Source, other: Source) -> bool:
    return replace(one.request, headers=()) == replace(other.request, headers=())


def create(
    settings: Settings,
    training_set: TrainingSet,
    first: FetchedDocument,
    alongside: Callable[[], object] | None = None,
    page_requests: str = "",
    is_as_suggested: bool = False,
) -> Run:
    """Save a crawler together with its first run. `alongside` joins that transaction, and may refuse it."""
    crawler, version, plan = plan_first_run(settings, training_set, first)
    if is_as_suggested:
        version = replace(version, origin="The suggested table was accepted.", kind=Version.ACCEPTED)
    crawler.way = ways.first_way(crawler, version.extractor, first, page_requests)
    with short_transaction():
        if alongside:
            alongside()
        save(crawler, settings)
        versions.add(crawler, version)
        return run.write_first_run(crawler, plan)


def create_due(settings: Settings, training_set: TrainingSet) -> Crawler:
    """Save a crawler whose source is not at hand. Its first run is due at once."""
    crawler = Crawler(next_run_at=now())
    extractor = extractor_of(training_set, settings.timezone or Workspace.get().timezone)
    with short_transaction():
        save(crawler, settings)
        versions.add(crawler, versions.NewVersion(training_set, extractor, FIRST_MARKS))
    return crawler


def plan_first_run(
    settings: Settings, training_set: TrainingSet, first: FetchedDocument
) -> tuple[Crawler, versions.NewVersion, Plan]:
    """Learn from the marks and read the first document, for a crawler that is not saved."""
    crawler = Crawler(url=settings.source.url, access=settings.source.stored_access(), timezone=settings.timezone)
    version = versions.NewVersion(training_set, extractor_of(training_set, crawler.zone_name), FIRST_MARKS)
    crawler.version = versions.unsaved(version)
    return crawler, version, plans.plan_first_run(crawler, version.extractor, first)


def change(crawler_id: int, settings: Settings) -> None:
    with transaction.atomic():
        _change(Crawler.objects.select_for_update(no_key=True).get(pk=crawler_id), settings)
    resending.carry_on(Budget(REQUEST_SECONDS), crawler_id)


@transaction.atomic
def change_source(crawler_id: int, changed: Callable[[Source], Source]) -> None:
    """Change how a crawler's source is asked for, and nothing else."""
    crawler = Crawler.objects.select_for_update(no_key=True).get(pk=crawler_id)
    tags = tuple(crawler.tags.values_list("name", flat=True))
    fixed = tuple((name, text) for name, text in crawler.fixed)
    source = changed(crawler.source)
    _change(
        crawler,
        Settings(crawler.name, source, crawler.schedule, crawler.timezone, tags, fixed, crawler.announces_records),
    )


def _change(crawler: Crawler, settings: Settings) -> None:
    has_other_source = settings.source != crawler.source
    is_retimed = settings.schedule != crawler.schedule or settings.timezone != crawler.timezone
    has_other_fixed = [list(pair) for pair in settings.fixed] != crawler.fixed
    # These are exported with every record.
    if settings.name != crawler.name or settings.timezone != crawler.timezone or has_other_fixed:
        resending.request([crawler.pk])
    if settings.source.url != crawler.url:
        crawler.former_addresses.get_or_create(url=crawler.url)
    if has_other_source:
        Site.objects.filter(crawler=crawler).update(home="")
        # What was learned of the old address says nothing of the new, and a run under way must not be stored.
        crawler.etag = crawler.last_modified = crawler.digest = crawler.moved_to = crawler.lease = ""
        crawler.failures = 0
        crawler.leased_until = None
    save(crawler, settings)
    if has_other_source and not crawler.paused:
        run_soon(crawler)
    elif is_retimed:
        reschedule(crawler)


def save(crawler: Crawler, settings: Settings) -> None:
    if crawler.name != settings.name:
        check_name_is_free(settings.name, crawler.pk)
    crawler.name = settings.name
    crawler.url = settings.source.url
    crawler.access = settings.source.stored_access()
    crawler.timezone = settings.timezone
    crawler.every = settings.schedule.every
    crawler.at = settings.schedule.at
    crawler.on = settings.schedule.on
    crawler.fixed = [list(pair) for pair in settings.fixed]
    crawler.announces_records = settings.announces_records
    if settings.retention:
        crawler.keep_assets = settings.retention.keep_assets
        crawler.keep_days = settings.retention.keep_days
    try:
        crawler.save()
    except IntegrityError:
        raise NameInUse(settings.name) from None
    set_tags(crawler, settings.tags)


def set_retention(crawler: Crawler, retention: Retention) -> None:
    Crawler.objects.filter(pk=crawler.pk).update(**asdict(retention))


def set_tags(crawler: Crawler, names: Iterable[str]) -> None:
    """Give the crawler these tags. Call it in a transaction, and `resending.carry_on` after that."""
    wanted = list(names)
    before = set(crawler.tags.values_list("name", flat=True))
    if set(wanted) == before:
        return
    # Whoever follows a tag with a cursor has not seen this crawler's records yet.
    if set(wanted) - before and crawler.records.exists():
        resending.request([crawler.pk])
    with exclusive_transaction(AdvisoryLock.TAGGING):
        crawler.tags.set([Tag.objects.get_or_create(name=name)[0] for name in wanted])
        if before - set(wanted):
            delete_unused_tags()


def delete_unused_tags() -> None:
    """Delete the tags without a crawler, whose secret addresses would otherwise serve whichever gets the name next."""
    with exclusive_transaction(AdvisoryLock.TAGGING):
        Tag.objects.filter(crawlers=None).delete()


def reschedule(crawler: Crawler) -> None:
    # An interval counts from the last run; a time of day is the next one to come.
    due = run.next_run(crawler, None if crawler.at else crawler.last_run_at)
    Crawler.objects.filter(pk=crawler.pk).update(next_run_at=due)


@transaction.atomic
def set_paused(crawler: Crawler, paused: bool) -> None:
    crawler.paused = paused
    crawler.save(update_fields=["paused"])
    reschedule(crawler)


def set_workspace_time_zone(name: str) -> None:
    following = Crawler.objects.filter(timezone="")
    with transaction.atomic():
        if name != Workspace.get().timezone:
            # Their events now fall at other moments.
            resending.request(following.values_list("pk", flat=True))
        Workspace.set(timezone=name)
    for crawler in following.filter(next_run_at__gt=now()).exclude(at=""):
        with short_transaction():
            reschedule(crawler)
    resending.carry_on(Budget(REQUEST_SECONDS))


def run_soon(crawler: Crawler) -> None:
    """Ask the crawler application for a run, through the only thing that the two share."""
    details.request_refresh([crawler])
    Crawler.objects.filter(pk=crawler.pk).update(next_run_at=now())


def create_site(settings: Settings, scope: Scope, training_set: TrainingSet | None = None) -> Crawler:
    """Save a site, which is due at once. `training_set` has the marks on a sample story, if any."""
    crawler = Crawler(kind=Crawler.SITE, url=settings.source.url, next_run_at=now())
    training_set = training_set or TrainingSet(document_of_site(crawler.shown_url))
    extractor = extractor_of(training_set, settings.timezone or Workspace.get().timezone)
    with short_transaction():
        save(crawler, settings)
        Site.objects.create(crawler=crawler, **asdict(scope))
        versions.add(crawler, versions.NewVersion(training_set, extractor, "The site was added."))
    return crawler


def scope_of(crawler: Crawler) -> Scope:
    return Scope(**{key: getattr(crawler.site, key) for key in SCOPE_KEYS})


def document_of_site(url: str) -> Document:
    return Document([], url, now(), fields=dict(STORY_FIELDS))
