"""Plain SQL, for the statements of every rating cycle: building one through the ORM takes ten times as long
as running it. Values are always parameters. Anything less frequent uses the ORM.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from django.db import connections
from django.db.models import Model

M = TypeVar("M", bound=Model)


def rows(statement: str, *values: Any, lock: str = "") -> list[tuple]:
    """`lock` is such as "FOR NO KEY UPDATE". SQLite needs none: its transactions run in turn."""
    connection = connections["default"]
    with connection.cursor() as cursor:
        cursor.execute(f"{statement} {lock * connection.features.has_select_for_update}", values)
        return cursor.fetchall()


def first(model: type[M], where: str, *values: Any) -> M | None:
    found = model._default_manager.raw(f"SELECT * FROM {model._meta.db_table} WHERE {where} LIMIT 1", values)
    return next(iter(found), None)


def update(model: type[Model], where: Mapping[str, Any], **changes: Any) -> int:
    """Set these fields in the rows that have those values, and count the rows."""
    connection, pairs = connections["default"], [*changes.items(), *where.items()]
    fields: list[Any] = [model._meta.get_field(name) for name, _ in pairs]
    terms = [f'"{field.column}" = %s' for field in fields]
    sets, conditions = ", ".join(terms[: len(changes)]), " AND ".join(terms[len(changes) :])
    with connection.cursor() as cursor:
        values = [f.get_db_prep_save(value, connection) for f, (_, value) in zip(fields, pairs, strict=True)]
        cursor.execute(f"UPDATE {model._meta.db_table} SET {sets} WHERE {conditions}", values)
        return cursor.rowcount


def insert(model: type[Model], columns: str, values: Sequence[Sequence[Any]]) -> None:
    """For values that the database takes as they are: numbers, text and None."""
    row = f"({', '.join(['%s'] * len(values[0]))})"
    with connections["default"].cursor() as cursor:
        statement = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {', '.join([row] * len(values))}"
        cursor.execute(statement, [value for each in values for value in each])
