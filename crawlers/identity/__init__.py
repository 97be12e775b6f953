"""One item of a source is one record, however its row changes. Start at `pairing`. See docs/identity.md."""

from crawlers.identity.keys import COMPARED_LENGTH, content_key, digest, words

__all__ = ["COMPARED_LENGTH", "content_key", "digest", "words"]
