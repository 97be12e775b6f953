"""Reads a JavaScript page without a browser, by making the request from which the page itself takes its list.

The answer is filled into a template of the page's rows. That gives a page again, which is read, compared and stored
like a rendering, so that nothing else needs to know which way it came.
"""
