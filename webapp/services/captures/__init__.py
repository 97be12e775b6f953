"""Captures, and the room that they take."""
