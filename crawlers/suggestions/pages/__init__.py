"""Finds a page's lists and lines up their cells, with nothing marked. It starts at `tables.page_tables`.

From the bottom up:

    lists     all that may be a list: alike elements, runs of siblings, lines, a table's columns
    pieces    the texts that a visitor sees in a row, and their labels
    columns   those pieces, lined up
    ranking   which of the possible lists hold records, judged by a few rows each
    joining   the columns that are one field
    headings  the heads of columns, the headings of groups, and captions
    links     the links that are worth a column
    tables    the likeliest lists as tables, with those in the page's scripts

A table only shows which rows to mark, and how. `crawlers.pages` then finds the records from those marks.
"""
