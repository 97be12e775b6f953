"""Review: the rows that wait for a person, the best guess at each, and what an answer does."""
