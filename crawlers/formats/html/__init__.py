"""Web pages: their flattened text, what they say about themselves, and what may stand in their way."""
