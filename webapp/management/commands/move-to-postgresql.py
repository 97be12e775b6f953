from typing import Any

from django.db import connection

from crawlers import FieldmarkError
from webapp import data_folder
from webapp.management.base import PlainCommand


class Command(PlainCommand):
    help = "Move everything from SQLite into the empty database that FIELDMARK_DATABASE_URL names."

    def handle(self, **options: Any) -> None:
        if connection.vendor != "postgresql":
            raise FieldmarkError(
                "Set FIELDMARK_DATABASE_URL to the empty database to move to, "
                "such as postgresql://name:password@host/database."
            )
        from webapp.services.installation import moving  # It needs the driver, which is optional.

        total = moving.move(self._report)
        self.stdout.write(
            f"{total:,} rows are moved and verified. Set the same FIELDMARK_DATABASE_URL for every fieldmark command, "
            f"on every machine, and start Fieldmark again. {data_folder.sqlite_file()} is kept as it was."
        )

    def _report(self, table: str, rows: int) -> None:
        if rows:
            self.tell(f"{table}: {rows:,}")
