"""Notices such as "Cancelled" and "Sold out": their words in many languages, and where a text has one."""
