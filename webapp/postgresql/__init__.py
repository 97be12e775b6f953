"""A database backend that gives the rest of Fieldmark on PostgreSQL what it counts on from SQLite."""
