"""Fetches all that one run needs: the pages that continue a list, and its records' own pages."""
