"""Search over records, stories and imported captures."""
