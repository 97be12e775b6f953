"""The installation as a whole: backups, the move to PostgreSQL, and metrics."""
