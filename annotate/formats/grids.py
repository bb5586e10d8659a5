"""Tables laid out in rows and columns: where their header is, and which rows beneath it hold data."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from annotate.formats.files import BadColumns, BadFile
from annotate.formats.headers import HEADER_ROWS, Header
from annotate.formats.mapped import Mapped
from annotate.formats.names import key, tidy
from annotate.formats.rows import is_blank

# A row's number, the file's column names, and the row's values.
Record = tuple[int, Sequence[str], Sequence[Any]]
NumberedCells = tuple[int, Sequence[Any]]

# Beneath these names Qualtrics repeats them, in its row of questions.
QUALTRICS_NAMES = ("responseid", "startdate", "enddate", "recordeddate")
# A Mechanical Turk batch leaves these last cells off its rows.
MAY_BE_CUT = ("approve", "reject")


def grid_records(source: Mapped, rows: Iterator[NumberedCells], header: Header) -> Iterator[Record]:
    top = list(islice(rows, source.header_row or HEADER_ROWS))
    if not top:
        return
    if source.header_row and len(top) < source.header_row:
        raise BadColumns(source.name, f"--header-row is {source.header_row}, but it has {len(top)} rows.")
    start = len(top) - 1 if source.header_row else header.best([row for _, row in top])
    header_number, header_cells = top[start]
    source.notes.layout["Header row"] = str(header_number)
    for number, row in top[:start]:
        if not all(map(is_blank, row)):
            source.notes.count("Rows skipped above the header", number)
    names = [tidy(cell) for cell in header_cells]
    needed = [place for place in header.match(names).values() if key(names[place]) not in MAY_BE_CUT]
    # Any columns before the first name are an index, as pandas writes one.
    first_named = next((place for place, name in enumerate(names) if name), 0)
    unnamed = [place for place, name in enumerate(names) if not name and place > first_named]
    for number, row in chain(top[start + 1 :], rows):
        if all(map(is_blank, row)) or row == ["```"]:
            source.notes.count("Blank rows skipped", number)
        elif row == header_cells:
            source.notes.count("Repeats of the header skipped", number)
        elif number <= header_number + 4 and _is_qualtrics_header(names, row):
            source.notes.count("Extra header rows of Qualtrics skipped", number)
        elif len(row) <= max(needed, default=0) or not all(map(is_blank, row[len(names) :])):
            header.check(names, header_number, ", or the header's row with --header-row")
            cause = (
                f"it has {len(row)} cells and the header {len(names)}. Quote text that holds the separator."
            )
            raise BadFile(source.name, cause, number)
        else:
            if any(not is_blank(row[place]) for place in unnamed if place < len(row)):
                source.notes.count("Rows with a cell that is not read, as its column has no name", number)
            yield number, names, row


def _is_qualtrics_header(names: Sequence[str], row: Sequence[Any]) -> bool:
    """Qualtrics writes a row of the questions' wording, and then one of their ids."""
    if any(isinstance(cell, str) and cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in row):
        return True
    return any(
        key(name) in QUALTRICS_NAMES and key(cell) == key(name)
        for name, cell in zip(names, row, strict=False)
    )
