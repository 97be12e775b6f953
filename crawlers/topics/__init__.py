"""Learns to sort texts into topics from a few examples. See docs/developer/methods.md."""

from crawlers.topics.learning import learn_topics
from crawlers.topics.model import TopicModel

__all__ = ["TopicModel", "learn_topics"]
