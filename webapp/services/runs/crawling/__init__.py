"""How a site's rows are found. `run.py` stores them, and ends the run, as it does for a list.

`crawl` is the loop. Once `start` has said what it keeps to, it takes pages from the `frontier`, where `revisits` has
put back known ones, gets them through `fetching`, and notes in `visits` what each turned out to be. `stories` settles
whose story a page has, among its batch's `story_pages`: `joining` adds a story's further pages, `updates` takes its
edits, and `looks` says when to fetch it again. Afterwards, `diagnosis` says how it went.
"""
