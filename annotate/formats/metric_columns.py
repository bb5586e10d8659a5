"""A researcher's own metrics, as columns of a table with a row for each summary or rating."""

import math
from collections.abc import Collection, Iterator, Sequence

from annotate.formats import outputs
from annotate.formats.files import BadColumns, BadFile
from annotate.formats.headers import no_such_column
from annotate.formats.names import key
from annotate.formats.rows import Row
from annotate.formats.scores import ScoreReader
from annotate.formats.tables import Mapped, find_column, read_table

MAX_METRICS = 50
MAX_NAME = 100
MAX_ROWS = 2_000_000
# Each metric's value for each item and system.
Metrics = dict[str, dict[tuple[str, str], float]]


class MetricColumns:
    """Gathers the values of some columns, which must be the same in every row about one summary."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.values: Metrics = {}
        self._columns: dict[str, str] = {}
        self._reader = ScoreReader()

    def read(self, row: Row, item: str, system: str) -> None:
        for typed in self.names:
            column = self._columns.get(typed) or self._find(typed, row)
            values = self.values.setdefault(column, {})
            if self._reader.is_missing(row.whole_row.get(column)):
                row.count(f"Missing values of '{column}' left out")
                continue
            value = Row(row.file, row.number, {column: row.whole_row[column]}).decimal(column)
            first = values.setdefault((item, system), value)
            if not math.isclose(first, value):
                raise row.error(
                    f"'{column}' is {value:g} here, but {first:g} in another row about the same summary. "
                    "A metric has one value for each item and system."
                )

    def _find(self, typed: str, row: Row) -> str:
        column = find_column(typed, row.whole_row)
        if not column:
            raise no_such_column(row.file, typed, list(row.whole_row), None, "")
        row.notes.roles[column] = "a metric"
        self._columns[typed] = column
        return column


def read_metrics(source: Mapped, our_columns: Collection[str]) -> Metrics:
    """Every column of numbers in a table of items and systems, but for those of sumlab's own download."""
    ours, reader = {key(name) for name in our_columns}, ScoreReader()
    # A column is a metric if its first value is a number, so that a later slip is an error and not a reason
    # to drop the column.
    is_metric: dict[str, bool] = {}
    names: list[str] = []
    columns = MetricColumns(names)
    for count, row in enumerate(_rows(source), 1):
        if count > MAX_ROWS:
            raise row.error(f"the limit is {MAX_ROWS:,} rows.")
        for name in row.spare:
            cell = row.whole_row.get(name)
            if name and name not in is_metric and key(name) not in ours and not reader.is_missing(cell):
                is_metric[name] = _is_number(cell)
                if is_metric[name]:
                    names.append(_checked_name(name, names, row))
        columns.read(row, row.name("item").removesuffix(".0"), row.name("system"))
    if not columns.values:
        raise BadFile(source.name, "it has no column of numbers beside sumlab's own. Add your metrics.")
    return columns.values


def _rows(source: Mapped) -> Iterator[Row]:
    wanted = {"item": ["item"], "system": outputs.COLUMNS["system"]}
    try:
        yield from read_table(source, wanted, wanted)
    except BadColumns as error:
        # The reader's own advice is to map a column, which this upload does not offer.
        cause = "it needs the columns item and system, once each, as the raw ratings have them."
        raise BadFile(source.name, cause) from error


def _is_number(cell: object) -> bool:
    try:
        Row("", 0, {"cell": cell}).decimal("cell")
    except BadFile:
        return False
    return True


def _checked_name(name: str, earlier: Sequence[str], row: Row) -> str:
    if len(earlier) == MAX_METRICS:
        raise row.error(f"the limit is {MAX_METRICS} metrics.")
    if len(name) > MAX_NAME:
        raise row.error(f"a metric's name may have {MAX_NAME} characters. Shorten '{name[:60]}'.")
    return name
