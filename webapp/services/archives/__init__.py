"""Imports ARC and WARC files, and exports captures as WARC."""
