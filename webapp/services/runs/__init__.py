"""A crawler's run, from its lease to its stored records."""
