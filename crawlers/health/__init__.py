"""Tells a source that has broken from one that has only moved on."""
