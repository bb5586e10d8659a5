"""Plain SQL for the reads of a rating cycle.

Building a statement through the ORM takes ten times as long as running it, and took most of a cycle's time.
Values are always passed as parameters. Anything less frequent uses the ORM.
"""

from typing import Any, TypeVar

from django.db import connections
from django.db.models import Model

# These two were defined here in release 0.1.
from annotate.models.sql_writes import insert as insert
from annotate.models.sql_writes import update as update

M = TypeVar("M", bound=Model)


def rows(statement: str, *values: Any, lock: str = "") -> list[tuple]:
    """Run a query. `lock` is a clause such as "FOR NO KEY UPDATE", which is left out on SQLite."""
    connection = connections["default"]
    if connection.features.has_select_for_update:
        statement = f"{statement} {lock}"
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall()


def first(model: type[M], where: str, *values: Any) -> M | None:
    found = model._default_manager.raw(f"SELECT * FROM {model._meta.db_table} WHERE {where} LIMIT 1", values)
    return next(iter(found), None)
