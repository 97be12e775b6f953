"""Lets Procrastinate use the connections that the process has anyway."""

import asyncio
import json
import logging
from typing import Any, LiteralString

from django.db import Error
from procrastinate.contrib.django.django_connector import DjangoConnector
from procrastinate.exceptions import ConnectorException
from psycopg.errors import RaiseException

from webapp.database import releasing_connection

FAILURES = (ConnectorException, Error)

logger = logging.getLogger(__name__)


class Connector(DjangoConnector):
    @releasing_connection()
    def execute_query(self, query: LiteralString, **arguments: Any) -> None:
        super().execute_query(query, **arguments)

    @releasing_connection()
    def execute_query_one(self, query: LiteralString, **arguments: Any) -> dict[str, Any]:
        return super().execute_query_one(query, **arguments)

    @releasing_connection()
    def execute_query_all(self, query: LiteralString, **arguments: Any) -> list[dict[str, Any]]:
        return super().execute_query_all(query, **arguments)

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        """Heartbeats and ends of jobs. After one failed heartbeat, Procrastinate would work on and never send another.

        A job whose end is lost counts as stalled.
        """
        try:
            # Not in Django's one thread for such calls, where a heartbeat would wait behind a locked crawler.
            await asyncio.to_thread(self.execute_query, query, **arguments)
        except FAILURES as error:
            # Procrastinate's own complaint is that the job has gone already, which is no harm.
            if not isinstance(error.__cause__, RaiseException):
                warn(error)

    async def execute_query_one_async(self, query: LiteralString, **arguments: Any) -> dict[str, Any]:
        """Django leaves it to its fields to decode JSON, such as a job's arguments."""
        row = await super().execute_query_one_async(query, **arguments)
        return row | {"args": json.loads(row["args"])} if row.get("args") else row

    async def execute_query_all_async(self, query: LiteralString, **arguments: Any) -> list[dict[str, Any]]:
        """Tidying up and looking for jobs to abort, neither of which Fieldmark depends on."""
        try:
            return await super().execute_query_all_async(query, **arguments)
        except FAILURES as error:
            warn(error)
            return []


def warn(error: Exception) -> None:
    logger.warning("The queue cannot be used just now: %s", str(error.__cause__ or error).partition("\n")[0])
