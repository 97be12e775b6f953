"""Fetches all that one run needs: the pages that continue a list, and its records' own pages.

`gatherer` gets single pages, and `expectations` says when one needs a browser. `following` and `months` join pages into
a `listing`.
"""
