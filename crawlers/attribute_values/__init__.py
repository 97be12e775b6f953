"""Finds links, pictures and attributes, as `formats.attributes` describes them.

elements  the values of one element, and of a whole page
markers   what tells apart links that look alike
pieces    a date or other words within an attribute
rows      those of a page's row, each with what tells it from the others
feeds     those of a feed's row
"""
