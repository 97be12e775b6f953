"""What is stored. Importing this package registers every model."""

from webapp.models import accounts, alerts, archives, changes, collections, edits, search, sites, studies, topics
from webapp.models.captures import Asset, Capture, Content
from webapp.models.crawlers import Crawler, Run, Tag
from webapp.models.records import Record, SourceRow
from webapp.models.versions import Draft, Version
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
    "collections",
    "edits",
    "search",
    "sites",
    "studies",
    "topics",
]
