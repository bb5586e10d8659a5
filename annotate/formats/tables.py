"""The one reader for tables, whatever their format, gzipped or not."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice

from annotate.formats.files import BadColumns, BadFile, readable
from annotate.formats.grids import Record
from annotate.formats.headers import HEADER_ROWS, Columns, Header, no_such_column
from annotate.formats.mapped import Mapped, Source
from annotate.formats.names import bare, key, tidy, with_prefixes
from annotate.formats.records import READERS, Reader, read_records
from annotate.formats.rows import Row
from annotate.formats.xlsx import sheet_rows, workbook

__all__ = [
    "HEADER_ROWS",
    "READERS",
    "Columns",
    "Header",
    "Mapped",
    "Reader",
    "Source",
    "first_rows",
    "read_table",
    "sheet_rows",
    "workbook",
]

# Rows of JSON may lack a key, so a column is looked for in this many rows before it is called missing.
ROWS_SEARCHED = 1000
# Enough rows to tell what a column holds.
SAMPLE_ROWS = 50


@dataclass(frozen=True)
class _Places:
    """Where things are in the rows that have these names."""

    names: Sequence[str]
    # For each of our columns that the file has, its place and the file's name for it.
    wanted: dict[str, int]
    headings: dict[str, str]
    # The file's columns that are neither wanted nor ignored.
    spare: list[str]
    # Each condition of `--where`: its column, and the value that it asks for.
    conditions: list[tuple[str, str]]


def read_table(source: Source, columns: Columns, required: Collection[str]) -> Iterator[Row]:
    """Stream the rows of data, numbered as a spreadsheet or an editor shows them.

    `source.notes` learns how they were read. A column of ours for which the user names several of the
    file's is absent from the rows, and those columns are among the spare ones.
    """
    source = Mapped.of(source)
    header = _header(source, columns, required)
    notes = source.notes
    notes.start_pass()
    places: _Places | None = None
    kept = 0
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


def require_known(source: Mapped, ours: Collection[str]) -> None:
    """Refuses a `--map` or a constant for a column that this kind of table does not have."""
    if unknown := {*source.columns, *source.constants} - set(ours):
        cause = f"there is no column '{min(unknown)}' to fill. Choose from: {', '.join(ours)}."
        raise BadColumns(source.name, cause)


def _header(source: Mapped, columns: Columns, required: Collection[str]) -> Header:
    """What to look for: the user's name for a column where one is given, and else the usual names."""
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
    named += [*source.ignore, *source.where_columns]
    records = read_records(source, header)
    top: list[Record] = []
    names: list[str] = []
    for record in islice(records, ROWS_SEARCHED):
        top.append(record)
        _, own_names, _ = record
        known = set(names)
        names += [name for name in own_names if name not in known]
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
    spare = [name for name in names if name and name not in roles]
    return _Places(names, wanted, headings, spare, conditions)


def _meets(row: Row, column: str, value: str) -> bool:
    cell = Row(row.file, row.number, {column: row.whole_row.get(column)})
    return cell.name(column, 10**6, required=False).casefold() == tidy(value).casefold()
