"""A crawler as a definition file."""

import json
from dataclasses import asdict, dataclass, replace

from crawlers import FieldmarkError
from crawlers.definition import Definition
from crawlers.definition_file import MAX_BYTES
from crawlers.formats import UnreadableDocument
from crawlers.gathering.defining import first_page_for, lay_on_source
from crawlers.gathering.gatherer import FetchedDocument, Gatherer
from crawlers.source_definition import describe_source
from crawlers.source_keys import SourceKeys
from crawlers.sources import FetchError
from crawlers.sources.steps import load_more_button
from crawlers.training import training_set_of
from crawlers.training.from_definition import carried_document
from crawlers.training.to_definition import describe
from webapp.models import Crawler
from webapp.services.crawlers import crawlers
from webapp.services.runs import leases, store
from webapp.services.runs.run import run_crawler
from webapp.services.sources import sources

# The failures of a fetch that may end by themselves.
MAY_PASS = ("busy", "connection", "damaged", "dns", "not_found", "server", "status", "timeout", "tls")
SITE_ADDED = "Its first crawl is due now."
KEY_WARNING = (
    "The definition holds the key in the source’s address, which the crawler needs. Share it as you would the key."
)


def key_warning(crawler: Crawler) -> str:
    """Return a warning if the crawler's address has a key in it, and otherwise nothing."""
    return KEY_WARNING if SourceKeys(crawler.url).names else ""


def definition_json(crawler: Crawler) -> bytes:
    """Write the definition with the time zone in force and all that runs have settled, to read the same elsewhere."""
    extractor = store.current_extractor(crawler)
    settings: dict[str, object] = {
        "every": crawler.every,
        "at": crawler.at,
        "on": crawler.on,
        "timezone": crawler.zone_name,
        "tags": sorted(crawler.tags.values_list("name", flat=True)),
        "fixed": dict(crawler.fixed),
        **asdict(crawler.retention),
    }
    if crawler.is_site:
        settings |= asdict(crawlers.scope_of(crawler))
    answers = extractor.settled
    if extractor.detail:
        answers = extractor.detail.settled | answers
    marks = describe(replace(crawler.version.training_set, answers=answers), extractor.all_types)
    keys = {"name": crawler.name, "kind": crawler.kind, **describe_source(crawler.source)}
    keys |= {key: value for key, value in settings.items() if value}
    keys |= marks
    data = f"{json.dumps(keys, ensure_ascii=False, indent=2)}\n".encode()
    if len(data) > MAX_BYTES:
        raise FieldmarkError(
            f"With its marked pages the definition is over {MAX_BYTES // 1_000_000} MB, too large to import. "
            "Remove the marks from some of them."
        )
    return data


@dataclass(frozen=True, slots=True)
class Added:
    crawler: Crawler
    message: str


def add_crawler(definition: Definition, with_further_pages: bool = True) -> Added:
    """Create a definition's crawler. Further pages that are not fetched here are left to its next run."""
    followers = crawlers.find_followers(definition.source)
    added = _add(definition, with_further_pages)
    if not followers:
        return added
    return replace(added, message=f"{added.message} The crawler “{followers[0].name}” follows this address too.")


def _add(definition: Definition, with_further_pages: bool) -> Added:
    crawlers.check_name_is_free(definition.name)
    settings = crawlers.Settings(
        definition.name, definition.source, definition.schedule, definition.timezone, definition.tags, definition.fixed
    )
    settings = replace(settings, retention=definition.keeps)
    if definition.scope:
        return Added(_add_site(definition, settings), SITE_ADDED)
    try:
        with sources.open_session(definition.source, definition.timezone) as session:
            gatherer = Gatherer(session)
            first, training_set = lay_on_source(definition, first_page_for(definition, gatherer), gatherer)
    except (FetchError, UnreadableDocument) as error:
        return _add_from_sample(definition, settings, error)
    run = crawlers.create(settings, training_set, first)
    # Later pages and the records' own pages are not part of a first run.
    if with_further_pages and (run.crawler.is_paged or definition.detail):
        lease = leases.take(run.crawler_id, only_if_due=True)
        if lease:
            return Added(run.crawler, f"{run.message} Then, with its further pages: {run_crawler(lease).message}")
    remarks = [run.message, first.warning, _unpressed_button(definition, first)]
    return Added(run.crawler, " ".join(filter(None, remarks)))


def _add_from_sample(definition: Definition, settings: crawlers.Settings, error: FieldmarkError) -> Added:
    """Learn from the sample alone while the source is down. Any other error is for a person to mend first."""
    document = carried_document(definition)
    is_down = not isinstance(error, FetchError) or error.kind in MAY_PASS
    if document is None or not is_down:
        raise error
    training_set = training_set_of(definition, document, lambda link: sources.read(link, definition.source))
    message = f"Its source could not be read just now, so it has no records until a run succeeds. {error}"
    return Added(crawlers.create_due(settings, training_set), message)


def _unpressed_button(definition: Definition, first: FetchedDocument) -> str:
    page = first.document.page
    button = load_more_button(page) if page and not (definition.source.steps) else None
    if button is None:
        return ""
    return f"The list seems to go on behind “{button.words}”, which a step can press until it is gone."


def _add_site(definition: Definition, settings: crawlers.Settings) -> Crawler:
    assert definition.scope
    document = crawlers.document_of_site(definition.source.shown_url)
    training_set = training_set_of(definition, document, lambda link: sources.read(link, definition.source))
    return crawlers.create_site(settings, definition.scope, training_set)
