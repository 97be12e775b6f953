"""Learns a redesigned source again from the records that are already known.

`sightings` finds where those records now stand, `search` chooses a few to mark, and `relearning` judges the outcome.
For data, `data` first finds the list, and `keys` the new names of its keys.
"""

from crawlers.repair.data import relearn_source
from crawlers.repair.relearning import Repair, relearn, relearn_details

__all__ = ["Repair", "relearn", "relearn_details", "relearn_source"]
