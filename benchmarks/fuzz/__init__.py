"""A bounded fuzz run of the readers. docs/reference/figures.md has the method."""
