"""What is stored. docs/architecture.md has the picture."""

from webapp.models import accounts, alerts, archives, changes, edits, metrics, queue, search, sharing, sites, topics
from webapp.models.assets import Asset
from webapp.models.captures import Capture, Content
from webapp.models.crawlers import Crawler, Draft, Run, Tag, Version
from webapp.models.records import Record, SourceRow
from webapp.models.workspace import Host, RobotsFile, Workspace

__all__ = [
    "Asset",
    "Capture",
    "Content",
    "Crawler",
    "Draft",
    "Host",
    "Record",
    "RobotsFile",
    "Run",
    "SourceRow",
    "Tag",
    "Version",
    "Workspace",
    "accounts",
    "alerts",
    "archives",
    "changes",
    "edits",
    "metrics",
    "queue",
    "search",
    "sharing",
    "sites",
    "topics",
]
