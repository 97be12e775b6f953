"""Collections: saving them, keeping their merged records up to date, and answers about merging."""
