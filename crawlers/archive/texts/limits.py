"""What one document may cost. docs/reference/sources.md states these."""

MAX_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_SECONDS = 30.0
MAX_MEMORY = 1_000_000_000
MAX_TEXT = 1_000_000
MAX_TITLE = 500
MAX_CAPTIONS = 1_000
