"""Procrastinate's tables, which the first worker makes.

They are no Django migrations, so that the database still opens on a machine without the extra.
"""

from pathlib import Path

from django.db import connection, transaction
from procrastinate.schema import SchemaManager

from crawlers import FieldmarkError
from webapp.postgresql import migration_lock
from webapp.worker.shared_queue import presence

# The database itself clears a crawler's `job_id` with the job, so no kill can leave a crawler waiting for none.
# The model does not have the column, so saving a crawler cannot bring an old value back.
OUR_PART = """
    ALTER TABLE webapp_crawler DROP COLUMN IF EXISTS job_id;
    ALTER TABLE webapp_crawler ADD job_id bigint REFERENCES procrastinate_jobs ON DELETE SET NULL;
    CREATE INDEX crawlers_queued ON webapp_crawler (job_id) WHERE job_id IS NOT NULL;
    CREATE INDEX crawlers_to_queue ON webapp_crawler (next_run_at) WHERE job_id IS NULL;
    CREATE INDEX jobs_by_lane ON procrastinate_jobs (lock, id)
"""


def migrations() -> list[Path]:
    return sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))


def bring_up_to_date() -> None:
    """The comment on the table of jobs names the last of Procrastinate's migrations that it has had."""
    latest = migrations()[-1].name
    with migration_lock(), transaction.atomic(), connection.cursor() as cursor:
        if presence.has_schema():
            cursor.execute("SELECT obj_description('procrastinate_jobs'::regclass, 'pg_class')")
            scripts = _after(cursor.fetchone()[0])
        else:
            scripts = [SchemaManager.get_schema(), OUR_PART]
        for script in scripts:
            cursor.execute(script)
        if scripts:
            cursor.execute(f"COMMENT ON TABLE procrastinate_jobs IS '{latest}'")


def _after(applied: str | None) -> list[str]:
    if applied is None:
        raise FieldmarkError("Another program keeps Procrastinate's tables in this database; give Fieldmark its own.")
    if applied > migrations()[-1].name:
        raise FieldmarkError("This database was last used by a newer worker; upgrade Fieldmark on this machine.")
    return [path.read_text("utf-8") for path in migrations() if path.name > applied]
