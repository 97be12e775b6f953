"""A bounded fuzz run of the readers. docs/limits.md has the method."""
