"""Renders pages in Chromium. The browser has no network of its own: the fetcher makes each of its requests.

`renderer` is the way in, `chromium` has the processes, `traffic` the requests, and `tab` the waiting and the result.
"""
