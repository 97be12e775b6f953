"""Paging of data, which has no link to click.

`signs` reads what an answer says about the rest of its list, `parameters` edits a request, and `ways` has the ways in
which a list may go on. Nothing here fetches: `crawlers.gathering` tries the ways.
"""
