"""Questions that people answer about stories, and what their answers come to."""
