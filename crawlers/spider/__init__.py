"""The policy by which a news site is walked for its stories. See docs/developer/methods.md."""
