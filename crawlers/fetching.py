"""The limits of a fetch. `crawlers.sources` does the fetching."""

from dataclasses import dataclass

DAY = 24 * 60 * 60


@dataclass(frozen=True, slots=True)
class Limits:
    """What one fetch may cost. Times are in seconds."""

    # After decompression.
    max_bytes: int = 100_000_000
    max_redirects: int = 10
    # All requests of a fetch together, robots.txt and redirects included, but not the waits between them.
    total_time: float = 120
    # For each of a host's IP addresses.
    connect_time: float = 10
    longest_silence: float = 30
    # For a host's delay to pass, before one request.
    longest_wait: float = 120
    # A site that asked for a longer pause than this is not waited for.
    longest_pause: float = 10
