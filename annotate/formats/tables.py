"""The one reader for tables, whatever their format, gzipped or not."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from annotate.formats import aligned, labelstudio, sources
from annotate.formats.crowd_forms import with_plain_answers
from annotate.formats.delimited import delimited_records
from annotate.formats.files import MAX_BYTES, BadColumns, BadFile, open_bytes, readable
from annotate.formats.grids import Record
from annotate.formats.headers import HEADER_ROWS, Columns, Header, no_such_column
from annotate.formats.mapped import Mapped, Source
from annotate.formats.names import bare, is_answer, key, tidy, with_prefixes
from annotate.formats.rows import Row
from annotate.formats.xlsx import sheet_rows, workbook, xlsx_records

__all__ = [
    "HEADER_ROWS",
    "Columns",
    "Header",
    "Mapped",
    "Source",
    "first_rows",
    "read_table",
    "sheet_rows",
    "workbook",
]

Reader = Callable[[Mapped, Header], Iterator[Record]]

# Rows of JSON may lack a key, so a column is looked for in this many rows before it is called missing.
ROWS_SEARCHED = 1000
# Enough rows to tell what a column holds.
SAMPLE_ROWS = 50


@dataclass(frozen=True)
class _Places:
    """Where things are in the rows that have these names."""

    names: Sequence[str]
    wanted: dict[str, int]
    headings: dict[str, str]
    spare: list[str]
    # Each condition of `--where`: its column, and the value that it asks for.
    conditions: list[tuple[str, str]]


def read_table(source: Source, columns: Columns, required: Collection[str]) -> Iterator[Row]:
    """Stream the rows of data, numbered as a spreadsheet or an editor shows them.

    `source.notes` learns how they were read. A column of ours for which the user names several of the
    file's is absent from the rows, and those columns are among the spare ones.
    """
    source = Mapped.of(source)
    notes, header = source.notes, _header(source, columns, required)
    notes.start_pass()
    places, kept = None, 0
    with readable(source.path):
        for number, names, values in islice(_checked(source, header), source.limit):
            if not places or names != places.names:
                places = _locate(source, header, names)
            notes.rows += 1
            named = {name: value for name, value in zip(names, values, strict=False) if name}
            cells = {ours: values[place] for ours, place in places.wanted.items() if place < len(values)}
            cells |= source.constants
            row = Row(source.name, number, cells, named, places.headings, places.spare, notes)
            if all(_meets(row, column, value) for column, value in places.conditions):
                kept += 1
                yield row
            else:
                row.count(f"Rows skipped by --where {' '.join(source.where)}")
    if not notes.rows:
        raise BadFile(source.name, "it has no rows of data.")
    if not kept:
        raise BadFile(source.name, f"no row has {' and '.join(source.where)}.")


def first_rows(source: Source, columns: Columns, count: int = SAMPLE_ROWS) -> list[Row]:
    """A look ahead. It stops before a bad row, which the real pass names in its turn."""
    found: list[Row] = []
    with closing(read_table(Mapped.of(source).for_a_look(), columns, ())) as rows:  # type: ignore[type-var]
        try:
            for row in islice(rows, count):
                found.append(row)
        except BadFile:
            if not found:
                raise
    return found


def sheet_names(path: Path) -> list[str]:
    """Of a workbook. Any other file has none."""
    if _suffix(path) != ".xlsx":
        return []
    with readable(path):
        return [tab.title for tab in workbook(path).worksheets]


def is_delimited(path: Path) -> bool:
    return READERS.get(_suffix(path)) is delimited_records


def require_known(source: Mapped, ours: Collection[str]) -> None:
    """Refuses a `--map` or a constant for a column that this kind of table does not have."""
    if unknown := {*source.columns, *source.constants} - set(ours):
        cause = f"there is no column '{min(unknown)}' to fill. Choose from: {', '.join(ours)}."
        raise BadColumns(source.name, cause)


def _header(source: Mapped, columns: Columns, required: Collection[str]) -> Header:
    taken = {key(name) for ours in source.columns for name in with_prefixes(source.chosen(ours))}
    wanted, must = {}, list(required)
    for ours, aliases in columns.items():
        chosen = source.chosen(ours)
        if len(chosen) == 1:
            wanted[ours] = with_prefixes(chosen)
            must.append(ours)
        elif source.decides(ours):
            wanted[ours] = []
        else:
            wanted[ours] = [alias for alias in aliases if key(alias) not in taken]
    must = [ours for ours in must if ours not in source.constants]
    return Header(source.name, wanted, must, {key(name) for name in with_prefixes(source.ignore)})


def _checked(source: Mapped, header: Header) -> Iterator[Record]:
    """The records, once the first of them have shown every column that is required or that the user names."""
    named = [name for ours in source.columns if len(source.chosen(ours)) > 1 for name in source.chosen(ours)]
    named += [*source.ignore, *(condition.partition("=")[0] for condition in source.where)]
    records, top = _records(source, header), []
    names: list[str] = []
    for record in islice(records, ROWS_SEARCHED):
        top.append(record)
        known = set(names)
        names += [name for name in record[1] if name not in known]
        if not header.missing(names) and all(find_column(name, names) for name in named):
            break
    if top:
        header_row = source.notes.layout.get("Header row")
        number = int(header_row) if header_row else top[0][0]
        source.notes.roles = dict.fromkeys(filter(None, names), "") | source.notes.roles
        header.check(names, number, _other_advice(source))
        for name in named:
            if not find_column(name, names):
                raise no_such_column(source.name, name, names, number, "")
    yield from chain(top, records)


def _other_advice(source: Mapped) -> str:
    if "Sheet" in source.notes.layout:
        return f", or use --header-row or --sheet. The sheet read is {source.notes.layout['Sheet']}"
    return ", or the header's row with --header-row" if "Header row" in source.notes.layout else ""


def find_column(typed: str, names: Collection[str]) -> str:
    """The file's own name for a column that the user has typed, or nothing."""
    exact = (name for name in names if key(name) == key(typed))
    prefixed = (name for name in names if key(bare(name)) == key(typed))
    return next(chain(exact, prefixed), "")


def _locate(source: Mapped, header: Header, names: Sequence[str]) -> _Places:
    notes, wanted = source.notes, header.match(names)
    headings = {ours: names[place] for ours, place in wanted.items()}
    notes.found = headings | notes.found
    conditions = []
    for condition in source.where:
        typed, _, value = condition.partition("=")
        conditions.append((find_column(typed, names), value))
    roles = {column: f"only rows with '{value}' are read" for column, value in conditions}
    roles |= {name: "ignored, as asked" for name in names if key(name) in header.ignored}
    roles |= {name: ours for ours, name in headings.items()}
    for name in filter(None, names):
        notes.roles[name] = notes.roles.get(name) or roles.get(name, "")
    return _Places(
        names, wanted, headings, [name for name in names if name and name not in roles], conditions
    )


def _meets(row: Row, column: str, value: str) -> bool:
    cell = Row(row.file, row.number, {column: row.whole_row.get(column)})
    return cell.name(column, 10**6, required=False).casefold() == tidy(value).casefold()


def _records(source: Mapped, header: Header) -> Iterator[Record]:
    names: Sequence[str] = ()
    is_batch = False
    for record in _reader(source)(source, header):
        if record[1] is not names:
            names, is_batch = record[1], any(map(is_answer, record[1]))
        yield with_plain_answers(source.name, record) if is_batch else record


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _reader(source: Mapped) -> Reader:
    path, suffix = source.path, _suffix(source.path)
    if source.sheet and suffix != ".xlsx":
        raise BadColumns(path.name, "it is not a workbook, so it takes no --sheet.")
    if source.separator and not is_delimited(path):
        raise BadColumns(path.name, "only a CSV or TSV file takes a --separator.")
    if source.header_row and suffix != ".xlsx" and not is_delimited(path):
        raise BadColumns(path.name, "it has no header row, so it takes no --header-row.")
    if str(path).startswith(sources.HUB) or path.is_dir():
        return _named_cells(sources.folder if path.is_dir() else sources.hub)
    if suffix not in READERS:
        raise BadFile(path.name, f"its name must end in one of {', '.join(READERS)}, with or without .gz.")
    return READERS[suffix]


def _named_cells(read: Callable[[Mapped], Iterator[sources.Numbered]]) -> Reader:
    """For a source whose every row names its cells."""

    def reader(source: Mapped, header: Header) -> Iterator[Record]:
        keys: list[str] = []
        names: list[str] = []
        for number, record in read(source):
            if not record:
                source.notes.count("Blank rows skipped", number)
                continue
            for cells in labelstudio.task_rows(record) if labelstudio.is_task(record) else [record]:
                if list(cells) != keys:
                    keys, names = list(cells), [tidy(name) for name in cells]
                yield number, names, list(cells.values())

    return reader


def _parquet(source: Mapped) -> Iterator[sources.Numbered]:
    from pyarrow.parquet import ParquetFile  # A web process loads it only when someone uploads such a file.

    with open_bytes(source.path) as file:
        table = ParquetFile(file)
        if sum(table.metadata.row_group(i).total_byte_size for i in range(table.num_row_groups)) > MAX_BYTES:
            raise BadFile(source.name, "it unpacks to more than the limit of 2 GB.")
        yield from enumerate(chain.from_iterable(batch.to_pylist() for batch in table.iter_batches(500)), 1)


READERS: dict[str, Reader] = {
    ".csv": delimited_records,
    ".tsv": delimited_records,
    ".txt": delimited_records,
    ".jsonl": _named_cells(sources.json_lines),
    ".ndjson": _named_cells(sources.json_lines),
    ".json": _named_cells(sources.json_document),
    ".xlsx": xlsx_records,
    ".parquet": _named_cells(_parquet),
    **dict.fromkeys(aligned.ENDINGS, _named_cells(aligned.aligned)),
    ".story": _named_cells(sources.story),
    ".zip": _named_cells(sources.archive),
}
