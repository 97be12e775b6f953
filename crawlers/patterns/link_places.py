"""Where a row's links stand in its text, so that a mark on words can be moved to their link."""

from bisect import bisect_left

from crawlers.formats import Row
from crawlers.formats.attributes import WORDS
from crawlers.patterns.marks import Mark

# So many of the links that begin before a mark's end may reach it.
MOST_NEAR = 8


class LinkPlaces:
    def __init__(self, row: Row) -> None:
        self._row = row
        # Of two links around the same words, the later one is the inner.
        places = [
            (*value.place, part) for part, value in row.attributes.items() if value.attribute == WORDS and value.place
        ]
        self._places = sorted(places, key=lambda place: place[:2])

    def move_to_link(self, mark: Mark) -> Mark:
        """Move a mark to the link that has most of its words, or else to an icon there. Any other stays."""
        after = bisect_left(self._places, (mark.part, mark.end), key=lambda place: place[:2])
        best = mark
        most = 0
        for text_part, start, end, part in self._places[max(0, after - MOST_NEAR) : after]:
            shared = min(end, mark.end) - max(start, mark.start)
            if text_part != mark.part or shared <= 0:
                continue
            value = self._row.attributes[part]
            if value.text == value.address != self._row.parts[text_part][start:end]:
                shared = 0
            if shared >= most:
                best = Mark(mark.field, part, start, end)
                most = shared
        return best
