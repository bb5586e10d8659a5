"""Plain SQL for the writes that must be quick, which only actions may call. `queries.sql` has the reason."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.db import connections
from django.db.models import Model


def update(model: type[Model], where: Mapping[str, Any], **changes: Any) -> int:
    """Set these fields in the rows that have the values in `where`, and count the rows."""
    connection = connections["default"]
    terms, values = [], []
    for name, value in [*changes.items(), *where.items()]:
        field: Any = model._meta.get_field(name)
        terms.append(f'"{field.column}" = %s')
        values.append(field.get_db_prep_save(value, connection))
    assignments = ", ".join(terms[: len(changes)])
    conditions = " AND ".join(terms[len(changes) :])
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {model._meta.db_table} SET {assignments} WHERE {conditions}", values)
        return cursor.rowcount


def prepared_updates(changes: Mapping[tuple[type[Model], int], Mapping[str, Any]]) -> Callable[[], None]:
    """A function that sets these fields in each row, named by its model and id.

    The values are converted now, so that the transaction which calls it holds its lock for less time.
    """
    connection = connections["default"]
    statements = defaultdict(list)
    for (model, pk), values in changes.items():
        fields: list[Any] = [model._meta.get_field(name) for name in values]
        assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
        converted = [field.get_db_prep_save(values[field.name], connection) for field in fields]
        statements[f"UPDATE {model._meta.db_table} SET {assignments} WHERE id = %s"].append([*converted, pk])

    def run() -> None:
        with connection.cursor() as cursor:
            for statement, rows in statements.items():
                cursor.executemany(statement, rows)

    return run


def insert(model: type[Model], columns: str, values: Sequence[Sequence[Any]]) -> None:
    """Insert rows of values that the database takes as they are: numbers, text and None."""
    row = f"({', '.join(['%s'] * len(values[0]))})"
    statement = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {', '.join([row] * len(values))}"
    with connections["default"].cursor() as cursor:
        cursor.execute(statement, [value for each in values for value in each])


def create(row: Model) -> None:
    """Store a new row, and give it its id. Every field needs a value or a default in Python."""
    connection = connections["default"]
    fields = [field for field in row._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    marks = ", ".join(["%s"] * len(values))
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {row._meta.db_table} ({columns}) VALUES ({marks}) RETURNING id", values)
        (row.pk,) = cursor.fetchone()
    row._state.adding, row._state.db = False, "default"
