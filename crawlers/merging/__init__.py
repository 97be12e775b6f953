"""Finds the records of different sources that are the same thing."""
