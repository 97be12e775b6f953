"""Marks on rows of data: finding the list and the parts that they mean, and learning which take a value whole."""
