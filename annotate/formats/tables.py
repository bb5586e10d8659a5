"""The one reader for tables: CSV, TSV, JSON Lines, xlsx and Parquet, gzipped or not."""

import csv
import json
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from annotate.formats.files import MAX_BYTES, MAX_LINE, BadFile, open_bytes, read_lines, readable
from annotate.formats.rows import Row

# Our name for each column wanted, with the names it goes by in files, best first.
Columns = Mapping[str, Sequence[str]]
# A row's number, the file's column names, the row's values, and where the wanted ones are.
Record = tuple[int, Sequence[Any], Sequence[Any], Mapping[str, int]]

HEADER_ROWS = 30

csv.field_size_limit(MAX_LINE)


def read_table(path: Path, columns: Columns, required: Collection[str]) -> Iterator[Row]:
    """Stream the rows that are not blank. They are numbered as a spreadsheet or an editor shows them."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in READERS:
        raise BadFile(path.name, f"its name must end in one of {', '.join(READERS)}, with or without .gz.")
    number = 0
    with readable(path):
        for number, names, values, places in READERS[suffix](path, Header(path.name, columns, required)):
            named = {str(name): value for name, value in zip(names, values, strict=False) if not _blank(name)}
            yield Row(path.name, number, {column: values[place] for column, place in places.items()}, named)
    if not number:
        raise BadFile(path.name, "it has no rows of data.")


@dataclass(frozen=True)
class Header:
    """Recognises the wanted columns, whatever their letter case, spacing and order."""

    file: str
    columns: Columns
    required: Collection[str]

    def match(self, names: Sequence[Any]) -> dict[str, int]:
        keys = [_key(name) for name in names]
        places = {key: place for place, key in enumerate(keys) if key}
        # The index that pandas writes has no name, and stands just before the named columns.
        if first := next((place for place, key in enumerate(keys) if key), 0):
            places[""] = first - 1
        return {
            column: places[_key(alias)]
            for column, aliases in self.columns.items()
            for alias in reversed(aliases)
            if _key(alias) in places
        }

    def check(self, names: Sequence[Any], row: int | None) -> dict[str, int]:
        found = self.match(names)
        for column in self.required:
            if column not in found:
                wanted = " or ".join(f"'{alias}'" for alias in self.columns[column])
                present = ", ".join(repr(str(name)[:40]) for name in names[:20] if name) or "nothing"
                raise BadFile(self.file, f"there is no column named {wanted}. Found {present}.", row)
        keys = [_key(name) for name in names]
        for place in found.values():
            if keys[place] and keys.count(keys[place]) > 1:
                raise BadFile(self.file, f"two columns are named '{names[place]}'. Rename one.", row)
        return found

    def best(self, rows: Iterable[Sequence[Any]]) -> int:
        """Which row is most like the header. A title may stand above it."""
        scores = [self.score(row) for row in rows]
        return scores.index(max(scores)) if scores else 0

    def score(self, row: Sequence[Any]) -> tuple[int, bool]:
        return sum(not _blank(row[place]) for place in self.match(row).values()), not all(map(_blank, row))


def _key(name: Any) -> str:
    return "" if name is None else re.sub(r"[\s_\-\ufeff]", "", str(name)).casefold()


def _blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _grid(rows: Iterator[tuple[int, Sequence[Any]]], header: Header) -> Iterator[Record]:
    top = list(islice(rows, HEADER_ROWS))
    if not top:
        return
    start = header.best(row for _, row in top)
    number, names = top[start]
    places = header.check(names, number)
    for number, row in chain(top[start + 1 :], rows):
        if all(map(_blank, row)) or row == names or row == ["```"]:
            continue
        if len(row) <= max(places.values()) or not all(map(_blank, row[len(names) :])):
            cause = (
                f"it has {len(row)} cells and the header {len(names)}. Quote text that holds the separator."
            )
            raise BadFile(header.file, cause, number)
        yield number, names, row, places


def _delimited(path: Path, header: Header) -> Iterator[Record]:
    lines = read_lines(path)
    top = list(islice(lines, HEADER_ROWS))
    # The separator is whichever brings out the header.
    marks = "\t,;|" if ".tsv" in path.name.lower() else ",;\t|"
    splits = [
        (mark, line, next(csv.reader([line], delimiter=mark, skipinitialspace=True), []))
        for mark in marks
        for line in top
    ]
    if not splits:
        return
    mark, line, _ = splits[header.best(split for _, _, split in splits)]
    reader = csv.reader(chain(top, lines), delimiter=mark, skipinitialspace=f"{mark} " in line, strict=True)

    def rows() -> Iterator[tuple[int, list[str]]]:
        number = 0
        try:
            for number, row in enumerate(reader, 1):
                yield number, row
        except csv.Error as error:
            cause = f"a quotation mark is unclosed, or not doubled inside its cell ({error})."
            raise BadFile(header.file, cause, number + 1) from error

    yield from _grid(rows(), header)


def _json_lines(path: Path, header: Header) -> Iterator[Record]:
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip() or line.startswith("```"):
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = (
                f"it is not one JSON object on one line ({getattr(error, 'msg', 'too deep or too long')})."
            )
            raise BadFile(header.file, cause, number) from error
        if not isinstance(record, dict):
            raise BadFile(header.file, "each line must hold one JSON object.", number)
        yield number, list(record), list(record.values()), header.check(list(record), number)


def workbook(path: Path) -> Any:
    """An xlsx file, opened for streaming its values."""
    import openpyxl  # Here and for Parquet: a web process loads neither until someone uploads such a file.

    file = open_bytes(path)
    try:
        if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MAX_BYTES:
            raise BadFile(path.name, "it unpacks to more than the limit of 2 GB.")
        return openpyxl.load_workbook(file, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise BadFile(path.name, "it is not an xlsx workbook, or it is damaged.") from error


def sheet_rows(sheet: Any, width: int = 256) -> Iterator[tuple[int, list[Any]]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(max_col=width, values_only=True), 1):
        yield number, [unescape(cell) if isinstance(cell, str) else cell for cell in row]


def _xlsx(path: Path, header: Header) -> Iterator[Record]:
    def fit(sheet: Any) -> tuple[int, bool]:
        return max(
            (header.score(row) for _, row in islice(sheet_rows(sheet), HEADER_ROWS)), default=(0, False)
        )

    sheets = sorted(workbook(path).worksheets, key=fit, reverse=True)
    if len(sheets) > 1 and fit(sheets[0]) == fit(sheets[1]) and fit(sheets[0])[0]:
        cause = f"the sheets '{sheets[0].title}' and '{sheets[1].title}' both fit. Keep one in the file."
        raise BadFile(header.file, cause)
    yield from _grid(sheet_rows(sheets[0]), header)


def _parquet(path: Path, header: Header) -> Iterator[Record]:
    from pyarrow.parquet import ParquetFile

    with open_bytes(path) as file:
        table = ParquetFile(file)
        if sum(table.metadata.row_group(i).total_byte_size for i in range(table.num_row_groups)) > MAX_BYTES:
            raise BadFile(path.name, "it unpacks to more than the limit of 2 GB.")
        names = table.schema_arrow.names
        places = header.check(names, None)
        records = chain.from_iterable(batch.to_pylist() for batch in table.iter_batches(500))
        for number, record in enumerate(records, 1):
            yield number, names, [record[name] for name in names], places


READERS = {
    ".csv": _delimited,
    ".tsv": _delimited,
    ".txt": _delimited,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".xlsx": _xlsx,
    ".parquet": _parquet,
}
