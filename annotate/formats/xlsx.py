"""Workbooks, and the choice of the sheet that holds the table."""

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from django.utils.translation import gettext

from annotate.formats.files import BadColumns, BadFile, open_bytes
from annotate.formats.grids import Record, grid_records
from annotate.formats.headers import HEADER_ROWS, Header
from annotate.formats.mapped import Mapped
from annotate.formats.names import key, option, quoted
from annotate.formats.unpacking import Allowed, require_modest_workbook

MAX_COLUMNS = 256
MAX_ROWS = 2**20
# Of a longer run of empty rows, only this many are handed on. Formatting alone can make a million.
LONGEST_GAP = 1000
# What zipfile and openpyxl raise on a workbook that is damaged.
DAMAGE = (
    zipfile.BadZipFile,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    SyntaxError,
    OSError,
    RuntimeError,
)
_ABOUT_THE_DATA = re.compile("readme|instruction|codebook|dictionary|legend|^(notes?|about|info|help|guide)$")


def workbook(path: Path, allowed: Allowed | None = None) -> Any:
    """An xlsx file, opened for streaming its values."""
    import openpyxl  # A web process loads it only when someone uploads such a file.

    file = open_bytes(path)
    try:
        require_modest_workbook(file, path.name, allowed or Allowed())
        return openpyxl.load_workbook(file, read_only=True, data_only=True)
    except DAMAGE as error:
        raise BadFile(path.name, gettext("it is not an xlsx workbook, or it is damaged.")) from error


def sheet_rows(sheet: Any, width: int = MAX_COLUMNS) -> Iterator[tuple[int, list[Any]]]:
    """Each row with its number, cut or filled up to `width`. Empty rows at the end are left out."""
    for number, cells in _rows(sheet, width):
        yield number, cells[:width]


def _rows(sheet: Any, width: int) -> Iterator[tuple[int, list[Any]]]:
    """A row is filled up to `width`, and is longer only if it has a value further on."""
    from openpyxl.utils.escape import unescape

    last = 0
    try:
        for number, row in _stored_rows(sheet):
            if number > MAX_ROWS:
                raise ValueError(f"a sheet has more than {MAX_ROWS:,} rows")
            if number <= last or row.count(None) == len(row):
                continue
            for empty in range(last + 1, min(number, last + 1 + LONGEST_GAP)):
                yield empty, [None] * width
            last = number
            if row[width:].count(None) == len(row[width:]):
                row = row[:width]
            cells = [unescape(cell) if isinstance(cell, str) else cell for cell in row]
            yield number, cells + [None] * (width - len(cells))
    except (LookupError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError("one of its sheets is damaged") from error


def _stored_rows(sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """As `iter_rows` does it, but without making up each of the million rows that a file may skip."""
    from openpyxl.worksheet._reader import WorkSheetParser

    book = sheet.parent
    formats = {"date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
    with sheet._get_source() as source:
        parser = WorkSheetParser(source, sheet._shared_strings, data_only=True, epoch=book.epoch, **formats)
        for number, cells in parser.parse():
            yield number, sheet._get_row(cells, values_only=True)


def xlsx_records(source: Mapped, header: Header) -> Iterator[Record]:
    tabs = workbook(source.path).worksheets
    if not tabs:
        raise BadFile(source.name, "it has no sheet with cells.")
    tab = _named(source, tabs) if source.sheet else _fittest(source, tabs, header)
    others = [each.title for each in tabs if each is not tab]
    source.notes.layout["Sheet"] = f"'{tab.title}', and not {quoted(others)}" if others else f"'{tab.title}'"
    yield from grid_records(source, _within_limit(source, tab), header)


def _within_limit(source: Mapped, tab: Any) -> Iterator[tuple[int, list[Any]]]:
    for number, cells in _rows(tab, MAX_COLUMNS):
        if len(cells) > MAX_COLUMNS:
            cause = f"a sheet may have {MAX_COLUMNS} columns. Save this one as CSV, which may have more."
            raise BadColumns(source.name, cause, number)
        yield number, cells


def _named(source: Mapped, tabs: list[Any]) -> Any:
    by_name = {str(number): tab for number, tab in enumerate(tabs, 1)}
    by_name |= {key(tab.title): tab for tab in tabs} | {tab.title: tab for tab in tabs}
    for name in (source.sheet, key(source.sheet)):
        if name in by_name:
            return by_name[name]
    titles = quoted(tab.title for tab in tabs)
    raise BadColumns(source.name, f"it has no sheet '{source.sheet}'. Choose from: {titles}.")


def _fittest(source: Mapped, tabs: list[Any], header: Header) -> Any:
    """The sheet with most of the wanted columns. One that is hidden, or describes the data, comes last."""

    def fit(tab: Any) -> tuple[bool, bool, bool, int, int]:
        top = [row for _, row in islice(sheet_rows(tab), HEADER_ROWS)] or [[]]
        names = top[header.best(top)]
        known, listlike = header.score(names)
        is_data = tab.sheet_state == "visible" and not _ABOUT_THE_DATA.search(key(tab.title))
        return listlike > 0, is_data, not header.missing(names), known, listlike

    ranked = sorted(((fit(tab), tab) for tab in tabs), key=lambda pair: pair[0], reverse=True)
    best_fit, best = ranked[0]
    known = best_fit[3]
    if len(ranked) > 1 and ranked[1][0] == best_fit and known:
        raise BadColumns(
            source.name,
            f"the sheets '{best.title}' and '{ranked[1][1].title}' both fit. "
            f"Choose one, as in {option('--sheet', best.title)}.",
        )
    return best
