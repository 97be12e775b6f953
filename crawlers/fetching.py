"""The limits of a fetch, under the name that release 0.1.0 documents."""

from crawlers.sources import Limits

__all__ = ["Limits"]
