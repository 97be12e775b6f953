"""Crawlers in the tests' own database."""

import json
from datetime import timedelta

from django.utils.timezone import now
from lxml import etree

from crawlers.definition import parse_definition
from crawlers.exports import FORMATS
from tests.support.processes import ROOT
from webapp.models import Crawler
from webapp.services.crawlers import definitions
from webapp.services.exports import exports
from webapp.services.runs import leases
from webapp.services.runs.run import run_crawler


def add_crawler(feed, **definition):
    """`feed` is a Feed, or just an address."""
    definition = (
        {"name": "agenda", "url": feed, **definition} if isinstance(feed, str) else feed.definition(**definition)
    )
    return fresh(definitions.add_crawler(parse_definition(json.dumps(definition).encode())).crawler)


def fresh(crawler):
    return Crawler.objects.get(pk=crawler.pk)


def run(crawler):
    return run_crawler(leases.take(crawler.pk))


def make_due(crawler, **ago):
    Crawler.objects.filter(pk=crawler.pk).update(next_run_at=now() - timedelta(**ago))


def records(crawler):
    """As exported, but in the order in which they were first seen, which no run changes."""
    exported = in_exported_order(crawler)
    # Read afterwards, so that it has every record that a run has added meanwhile.
    first_seen = dict(crawler.rows.values_list("key", "pk"))
    return sorted(exported, key=lambda record: first_seen[record["id"]])


def in_exported_order(crawler):
    return json.loads(b"".join(exports.export(fresh(crawler), FORMATS["json"])))["records"]


def titles(crawler):
    return [record["text"]["title"] for record in records(crawler)]


def valid_xml(data):
    tree = etree.fromstring(data)
    etree.XMLSchema(file=str(ROOT / "static" / "records.xsd")).assertValid(tree)
    return tree
