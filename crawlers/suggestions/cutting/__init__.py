"""Cuts the texts of a column that share a template, such as `date - act - hall`.

Dates, times and prices are hidden first (`masks`). A spread of the texts is then shown to each way of splitting in turn
(`templates`): at `labels`, at `lines`, around a value or brackets (`anchors`), at `separators`, around `numbers` and at
constant `words`. The first that finds a template splits all the texts into `pieces`, and each piece is treated as a
column of its own. Texts in which nothing recurs stay whole.
"""

from crawlers.suggestions.cutting.templates import cut_columns

__all__ = ["cut_columns"]
