"""A page's text as a visitor sees it, made from the flattened text and the looks of its elements.

text    the visible text of a stretch, with the way back to places in the page's text
raised  what raised text means: cents, minutes, a power, an ordinal's ending or a footnote's sign
struck  whether struck text has been replaced, and by what

`moments` finds the dates that a page states for machines, and `descriptions` does all this for the HTML in a feed.
"""
