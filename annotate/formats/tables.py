"""The one reader for tables, whatever their format, gzipped or not."""

import csv
import re
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from annotate.formats import sources
from annotate.formats.files import MAX_BYTES, MAX_LINE, BadFile, open_bytes, read_lines, readable
from annotate.formats.rows import Row

# Our name for each column wanted, with the names it goes by in files, best first.
Columns = Mapping[str, Sequence[str]]
# A row's number, the file's column names, the row's values, and where the wanted ones are.
Record = tuple[int, Sequence[Any], Sequence[Any], Mapping[str, int]]

Reader = Callable[[Path, "Header"], Iterator[Record]]

HEADER_ROWS = 30

csv.field_size_limit(MAX_LINE)


@dataclass(frozen=True)
class Mapped:
    """A table with the user's word on it: its names for some of our columns, or a value for every row."""

    path: Path
    # An empty name leaves a column out.
    columns: Mapping[str, str] = field(default_factory=dict)
    constants: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.path.name


Source = Path | Mapped


def read_table(source: Source, columns: Columns, required: Collection[str]) -> Iterator[Row]:
    """Stream the rows that are not blank. They are numbered as a spreadsheet or an editor shows them."""
    source = source if isinstance(source, Mapped) else Mapped(source)
    path, taken = source.path, set(map(_key, filter(None, source.columns.values())))
    columns = {ours: [each for each in names if _key(each) not in taken] for ours, names in columns.items()}
    chosen = {ours: [theirs] if theirs else [] for ours, theirs in source.columns.items() if ours in columns}
    required = [name for name in [*required, *filter(chosen.get, chosen)] if name not in source.constants]
    number = 0
    with readable(path):
        for number, names, values, places in _reader(path)(
            path, Header(path.name, columns | chosen, required)
        ):
            named = {str(name): value for name, value in zip(names, values, strict=False) if not _blank(name)}
            cells = {column: values[place] for column, place in places.items()}
            yield Row(path.name, number, {**cells, **source.constants}, named)
    if not number:
        raise BadFile(path.name, "it has no rows of data.")


def first_rows(source: Source, columns: Columns, count: int) -> list[Row]:
    with closing(read_table(source, columns, ())) as rows:  # type: ignore[type-var]
        return list(islice(rows, count))


def _reader(path: Path) -> Reader:
    if str(path).startswith(sources.HUB) or path.is_dir():
        return _records(sources.folder if path.is_dir() else sources.hub)
    if (suffix := Path(path.name.lower().removesuffix(".gz")).suffix) not in READERS:
        raise BadFile(path.name, f"its name must end in one of {', '.join(READERS)}, with or without .gz.")
    return READERS[suffix]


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
                wanted = " or ".join(f"'{alias}'" for alias in self.columns[column] or [column])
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

    def score(self, row: Sequence[Any]) -> tuple[int, int]:
        """The wanted names in it and, to settle a tie, whether it looks like a list of names."""
        filled = [str(cell) for cell in row if not _blank(cell)]
        listlike = len(filled) > 1 and max(map(len, filled)) <= 60
        return sum(not _blank(row[place]) for place in self.match(row).values()), bool(filled) + listlike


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
        if len(row) <= max(places.values(), default=0) or not all(map(_blank, row[len(names) :])):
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
        for line in top
        for mark in marks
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


def _records(read: Callable[[Path], Iterator[sources.Numbered]]) -> Reader:
    """For a source whose every row names its cells."""

    def reader(path: Path, header: Header) -> Iterator[Record]:
        names, places = None, {}
        for number, record in filter(lambda each: each[1], read(path)):
            if names != (names := list(record)):
                places = header.check(names, number)
            yield number, names, list(record.values()), places

    return reader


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
    def fit(sheet: Any) -> tuple[int, int]:
        return max((header.score(row) for _, row in islice(sheet_rows(sheet), HEADER_ROWS)), default=(0, 0))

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


READERS: dict[str, Reader] = {
    ".csv": _delimited,
    ".tsv": _delimited,
    ".txt": _delimited,
    ".jsonl": _records(sources.json_lines),
    ".ndjson": _records(sources.json_lines),
    ".json": _records(sources.json_document),
    ".xlsx": _xlsx,
    ".parquet": _parquet,
    ".source": _records(sources.aligned),
    ".target": _records(sources.aligned),
    ".story": _records(sources.story),
    ".zip": _records(sources.archive),
}
