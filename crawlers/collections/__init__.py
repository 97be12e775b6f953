"""A collection: a view over the records of many sources, with their fields lined up and doubles merged."""
