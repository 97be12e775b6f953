"""Studies: the questions of a topic or a collection, the readers who answer them, and what is settled."""
