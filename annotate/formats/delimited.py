"""Text files whose cells are parted by commas, semicolons, tabs or bars."""

import csv
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice

from annotate.formats.files import MAX_LINE, BadFile
from annotate.formats.grids import NumberedCells, Record, grid_records
from annotate.formats.headers import HEADER_ROWS, Header
from annotate.formats.mapped import SEPARATORS, Mapped

csv.field_size_limit(MAX_LINE)


def delimited_records(source: Mapped, header: Header) -> Iterator[Record]:
    lines = source.lines()
    top = list(islice(lines, HEADER_ROWS + (source.header_row or 0)))
    if not top:
        return
    separator = SEPARATORS.get(source.separator, source.separator)
    if not separator:
        candidates = "\t,;|" if ".tsv" in source.name.lower() else ",;\t|"
        separator = max(candidates, key=lambda each: _fit(top, each, header))
    names = {character: name for name, character in SEPARATORS.items()}
    source.notes.layout["Separator"] = names.get(separator, separator)
    if separator == "\t":
        rows = _tabbed_rows(source, chain(top, lines))
    else:
        rows = _quoted_rows(source, chain(top, lines), separator, _is_spaced(top, separator, header))
    yield from grid_records(source, rows, header)


def _split(lines: Sequence[str], separator: str, *, spaced: bool = True) -> list[list[str]]:
    rows = []
    with suppress(csv.Error):  # The real pass names the row.
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=spaced):
            rows.append(row)
    return rows or [[]]


def _fit(lines: Sequence[str], separator: str, header: Header) -> tuple[int, int, int]:
    """The right separator brings out the header, and gives most rows the same number of cells."""
    rows = _split(lines, separator)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return *max(map(header.score, rows)), max(widths.values(), default=0)


def _is_spaced(lines: Sequence[str], separator: str, header: Header) -> bool:
    """Whether the header has a space after a separator, as in `id, article`."""
    names = max(_split(lines, separator, spaced=False), key=header.score)
    return any(name.startswith(" ") for name in names[1:])


def _quoted_rows(
    source: Mapped, lines: Iterator[str], separator: str, spaced: bool
) -> Iterator[NumberedCells]:
    number = 0
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
        for number, row in enumerate(reader, 1):
            yield number, row
    except csv.Error as error:
        cause = f"a quotation mark is unclosed, or not doubled inside its cell ({error})."
        if "field limit" in str(error):
            cause = (
                f"a cell has over {MAX_LINE:,} characters, which is the limit. Is its quotation mark closed?"
            )
        raise BadFile(source.name, cause, number + 1) from error


def _tabbed_rows(source: Mapped, lines: Iterator[str]) -> Iterator[NumberedCells]:
    """Spreadsheets quote cells between tabs and scripts do not, so a quotation mark may be plain text."""
    waiting: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := waiting.popleft() if waiting else next(lines, ""):
            taken.append(line)
            yield line

    for number in count(1):
        taken.clear()
        try:
            row = next(csv.reader(feed(), delimiter="\t", strict=True))
        except StopIteration:
            return
        except csv.Error:
            row = None
        if row is None or _are_whole_rows(taken, len(row)):
            source.notes.count("Rows whose quotation marks are read as text", number)
            row = taken[0].rstrip("\r\n").split("\t")
            waiting.extendleft(reversed(taken[1:]))
        yield number, row


def _are_whole_rows(lines: Sequence[str], width: int) -> bool:
    """Whether what seemed one row with a quoted line break is several rows, each with all its cells."""
    return len(lines) > 1 and width > 1 and all(line.count("\t") == width - 1 for line in lines)
