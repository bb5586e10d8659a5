"""Plain SQL for the reads of a rating cycle.

Building a statement through the ORM takes ten times as long as running it, and took most of a cycle's time.
Values are always passed as parameters. Anything less frequent uses the ORM.
"""

from collections.abc import Callable, Sequence
from functools import cache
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
    found = rows(f"SELECT {columns_of(model)} FROM {model._meta.db_table} WHERE {where} LIMIT 1", *values)
    return instance(model, found[0]) if found else None


@cache
def columns_of(model: type[Model], table: str = "") -> str:
    """All the model's columns, in the order that `instance` takes. `table` is its alias in the statement."""
    prefix = f"{table}." if table else ""
    return ", ".join(f'{prefix}"{field.column}"' for field in model._meta.concrete_fields)


def instance(model: type[M], row: Sequence[Any]) -> M:
    """`Manager.raw` does this too, but works out for each statement how every column is converted."""
    values, connection = list(row), connections["default"]
    for place, column, convert in _converters(model):
        values[place] = convert(values[place], column, connection)
    return model.from_db("default", [field.attname for field in model._meta.concrete_fields], values)


@cache
def _converters(model: type[Model]) -> list[tuple[int, Any, Callable[..., Any]]]:
    connection = connections["default"]
    found = []
    for place, field in enumerate(model._meta.concrete_fields):
        column = field.get_col(model._meta.db_table)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection):
            found.append((place, column, convert))
    return found
