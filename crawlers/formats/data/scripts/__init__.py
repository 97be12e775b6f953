"""The data that a page holds in its scripts and attributes, found without running anything."""

from crawlers.formats.data.scripts.page_data import script_trees

__all__ = ["script_trees"]
