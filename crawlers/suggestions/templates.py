"""Cuts the texts of a column that share a template, such as `date - act - hall`."""

from crawlers.suggestions.tables import Table


def cut_columns(table: Table) -> Table:
    return table
