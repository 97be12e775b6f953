"""Data as programs exchange it: a tree is parsed, its lists of records are found, and one of them gives the rows."""
