"""What a collection's public page says: when each record is on, how it is presented, and in which words."""
