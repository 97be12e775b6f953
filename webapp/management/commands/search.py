import json as jsonlib
import time
from typing import Any

from django.core.management.base import CommandParser

from crawlers import FieldmarkError
from crawlers.search import TYPES
from webapp.forms.search import SearchForm
from webapp.management.base import PlainCommand
from webapp.services.exports import exports
from webapp.services.search import hits, index
from webapp.services.search.criteria import DATES, ORDERS
from webapp.services.topics import filing, topics
from webapp.wording import counted

USUAL_LIMIT = 100


class Command(PlainCommand):
    help = "Search records, stories and imported archives."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("words", metavar="WORDS", nargs="*", help='words, "a phrase", -unwanted, this OR that')
        parser.add_argument("--from", metavar="DATE", help="the first day, month or year, such as 2026-03")
        parser.add_argument("--to", metavar="DATE", help="the last one")
        parser.add_argument("--dates", choices=DATES, help="which dates those are (default: crawled)")
        for name in ("crawler", "tag", "topic"):
            parser.add_argument(f"--{name}", metavar="NAME")
        parser.add_argument("--type", choices=TYPES)
        parser.add_argument("--order", choices=ORDERS, help="default: best")
        parser.add_argument("--limit", type=int, default=USUAL_LIMIT, help="most hits to print (default: %(default)s)")
        parser.add_argument("--json", action="store_true", help="print the total and the hits as JSON")

    def run_from_argv(self, argv: list[str]) -> None:
        super().run_from_argv([_shield_exclusion(word) for word in argv])

    def handle(self, *, words: list[str], limit: int, json: bool, **options: Any) -> None:
        if limit < 0:
            raise FieldmarkError("--limit cannot be below 0.")
        criteria = SearchForm(options | _named(options) | {"q": " ".join(words)}).criteria()
        if criteria.topic:
            filing.catch_up()
        if not index.catch_up(seconds=2):
            self.stderr.write(f"Indexing {index.count_waiting():,} records first.")
            if not index.catch_up():
                self.stderr.write("The disk is nearly full, so they are left out.")
        started = time.monotonic()
        total = criteria.hits(criteria.query).count()
        found = hits.described(criteria, 0, min(total, limit))
        if json:
            seconds = round(time.monotonic() - started, 3)
            self.stdout.write(jsonlib.dumps({"total": total, "seconds": seconds, "hits": found}, indent=2))
            return
        for hit in found:
            about = f"{hit['url']} ({hit['date'] or 'undated'}, crawled {hit['crawled']})"
            self.stdout.write("\n  ".join(filter(None, [hit["title"], about, hit["snippet"]])) + "\n\n")
        if total > len(found):
            self.stdout.write(f"{counted(total, 'hit')}; --limit prints more than these {len(found):,}.")
        else:
            self.stdout.write(f"{counted(total, 'hit')}.")


def _shield_exclusion(word: str) -> str:
    """Put a space before a word such as -unwanted, so that it is not taken for an option."""
    if word.startswith("-") and not word.startswith("--") and word != "-h":
        return f" {word}"
    return word


def _named(options: dict[str, Any]) -> dict[str, int]:
    finders = {"crawler": exports.crawler_named, "tag": exports.tag_named, "topic": topics.named}
    return {kind: find(options[kind]).pk for kind, find in finders.items() if options[kind]}
