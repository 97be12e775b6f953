"""Recognises records of data by their values, whatever their keys, and so tells whether their ids can be believed."""

from collections import Counter
from collections.abc import Collection, Sequence

from crawlers.formats import Row
from crawlers.formats.data.volatile import without_volatile
from crawlers.identity.links import names_a_position

# So many earlier rows show what has become of all.
MOST_COMPARED = 300
# A shorter number may be a price in one row and a count of seats in the next.
SHORTEST_NUMBER = 5
# So few records may all have been edited past recognition at once.
FEW_RECORDS = 2


def pair_by_values(earlier: Sequence[Row], rows: Sequence[Row], read: Collection[str]) -> list[tuple[Row, Row]]:
    """Pair earlier rows with those that have most of the values which were theirs alone. Ids do not count."""
    earlier = earlier[:MOST_COMPARED]
    own_values = [_telling_values(row, read) for row in earlier]
    counts = Counter(value for values in own_values for value in values)
    holders: dict[str, list[int]] = {value: [] for value, count in counts.items() if count == 1}
    for number, row in enumerate(rows):
        for value in holders.keys() & row.parts.values():
            holders[value].append(number)

    pairs = []
    for old, values in zip(earlier, own_values, strict=True):
        own = values & holders.keys()
        votes = Counter(number for value in own for number in holders[value]).most_common(2)
        is_tied = len(votes) > 1 and votes[0][1] == votes[1][1]
        if votes and not is_tied and 3 * votes[0][1] >= len(own):
            pairs.append((old, rows[votes[0][0]]))
    return pairs


def have_lasting_ids(earlier: Sequence[Row], rows: Sequence[Row], read: Collection[str]) -> bool:
    """Whether most ids that are in use again have stayed with their records, as places in the list do not."""
    guids = {row.guid for row in rows}
    if len(guids) < len(rows):
        return False
    reused = [row for row in earlier if row.guid and row.guid in guids][:MOST_COMPARED]
    if len(reused) <= FEW_RECORDS:
        return True
    kept = sum(old.guid == new.guid for old, new in pair_by_values(reused, rows, read))
    return 2 * kept >= len(reused)


def are_numbered(rows: Sequence[Row]) -> bool:
    """Whether the ids count up one by one, as places in the list do, and the ids of a young database too."""
    numbers = [int(row.guid) for row in rows if row.guid and _is_small_number(row.guid) and row.guid.isdecimal()]
    return bool(numbers) and numbers == list(range(numbers[0], numbers[0] + len(rows)))


def could_be_anything(text: str) -> bool:
    """Whether a value says too little to show by itself which key it has moved to."""
    return text in ("true", "false") or _is_small_number(text)


def _telling_values(row: Row, read: Collection[str]) -> set[str]:
    values = set(without_volatile(row, read).parts.values())
    return {text for text in values if not (_is_small_number(text) or names_a_position(text))}


def _is_small_number(text: str) -> bool:
    return len(text) < SHORTEST_NUMBER and text.replace(".", "").isdecimal()
