"""The formats that a table may be saved in, each brought to the same numbered records."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from annotate.formats import aligned, labelstudio, sources
from annotate.formats.crowd_forms import with_plain_answers
from annotate.formats.delimited import delimited_records
from annotate.formats.files import BadColumns, BadFile, readable
from annotate.formats.grids import Record
from annotate.formats.headers import Header
from annotate.formats.mapped import Mapped
from annotate.formats.names import has_word, is_answer, tidy, word_set
from annotate.formats.parquet import parquet_rows
from annotate.formats.xlsx import workbook, xlsx_records

Reader = Callable[[Mapped, Header], Iterator[Record]]

_OUTPUTS = word_set("outputs summaries predictions generations candidates hypotheses")


def read_records(source: Mapped, header: Header) -> Iterator[Record]:
    """Each row of data as the file has it, but with one column for each question of a crowd's form."""
    last_names: Sequence[str] = ()
    is_batch = False
    for record in _reader(source)(source, header):
        _, names, _ = record
        if names is not last_names:
            last_names = names
            is_batch = any(map(is_answer, names))
        yield with_plain_answers(source.name, record) if is_batch else record


def sheet_names(path: Path) -> list[str]:
    """Of a workbook. Any other file has none."""
    if _suffix(path) != ".xlsx":
        return []
    with readable(path):
        return [tab.title for tab in workbook(path).worksheets]


def is_delimited(path: Path) -> bool:
    return READERS.get(_suffix(path)) is delimited_records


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
            rows = labelstudio.task_rows(record) if labelstudio.is_task(record) else [_spread_outputs(record)]
            for cells in rows:
                if list(cells) != keys:
                    keys, names = list(cells), [tidy(name) for name in cells]
                yield number, names, list(cells.values())

    return reader


def _spread_outputs(record: dict[str, Any]) -> dict[str, Any]:
    """An object such as `"outputs": {"bart": "…", "t5": "…"}` becomes a column for each system."""
    spread: dict[str, Any] = {}
    for name, cell in record.items():
        is_by_system = isinstance(cell, dict) and has_word(name, _OUTPUTS) and record.keys().isdisjoint(cell)
        if is_by_system and all(isinstance(text, str | None) for text in cell.values()):
            spread |= cell
        else:
            spread[name] = cell
    return spread


READERS: dict[str, Reader] = {
    ".csv": delimited_records,
    ".tsv": delimited_records,
    ".txt": delimited_records,
    ".jsonl": _named_cells(sources.json_lines),
    ".ndjson": _named_cells(sources.json_lines),
    ".json": _named_cells(sources.json_document),
    ".xlsx": xlsx_records,
    ".parquet": _named_cells(parquet_rows),
    **dict.fromkeys(aligned.ENDINGS, _named_cells(aligned.aligned)),
    ".story": _named_cells(sources.story),
    ".zip": _named_cells(sources.archive),
}
