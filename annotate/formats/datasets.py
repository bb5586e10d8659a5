"""A dataset's tables, and the formats that they leave in. The same rows give the same bytes."""

import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby, islice
from pathlib import Path
from typing import IO, Any

from annotate.designs.kinds import export_columns
from annotate.errors import Refused
from annotate.formats.newts import Brief, write_newts
from annotate.formats.xlsx_text import write_text
from ctrlsum.stats.tables import Table

Record = dict[str, Any]
TOPIC = {"id": int, "words": str, "phrases": str, "sentence": str}
# When a rating was given, and what its rater wrote beside it. Times are in UTC, as ISO 8601 writes them.
ANSWER_COLUMNS = {"dealt_at": str, "answered_at": str, "seconds": float, "revision": int, "comment": str}
# Each table's columns, with their types.
TABLES: dict[str, dict[str, type]] = {
    "summaries": {"row": str, "assignment_id": str, "which": int, "article_id": str, "split": str}
    | {"article": str, "reference": str}
    | {f"{side}_{name}": kind for side in ("topic", "other_topic") for name, kind in TOPIC.items()}
    | {"summary": str, "writer": str, "verdict": str, "control": str},
    "ratings": {"study": str, "item": int}
    | dict.fromkeys(("article_id", "split", "control", "value", "group", "rater", "panel", "system"), str)
    | {"position": int, "criterion": str, "score": float}
    | dict.fromkeys(("summary", "scale", "status", "provenance"), str)
    | ANSWER_COLUMNS
    | export_columns(),
    "articles": dict.fromkeys(("id", "split", "article", "reference"), str),
}
MAX_SHEET_ROWS = 2**20 - 1


def brief_of(record: Record, side: str = "topic") -> Brief:
    tid, *wording = (record[f"{side}_{name}"] for name in TOPIC)
    return Brief(tid, tid, *wording)


def is_pair_of_topics(record: Record) -> bool:
    """Whether the summary's task had two of a topic model's topics, as a row of the NEWTS layout does."""
    return record["topic_id"] is not None and record["other_topic_id"] is not None


def read_records(path: Path) -> Iterator[Record]:
    """Of a JSON Lines file that we wrote."""
    with path.open("rb") as file:
        yield from map(json.loads, file)


def _json_lines(file: IO[bytes], table: str, records: Iterable[Record]) -> None:
    """An older release's records lack the columns that later kinds of question have added."""
    file.writelines(
        json.dumps({name: each.get(name) for name in TABLES[table]}).encode() + b"\n" for each in records
    )


def _csv(file: IO[bytes], table: str, records: Iterable[Record]) -> None:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""

    def line(cells: Iterable[object]) -> bytes:
        return Table("", tuple("" if cell is None else str(cell) for cell in cells), ()).csv().encode()

    file.write(line(TABLES[table]))
    file.writelines(line(record.get(name) for name in TABLES[table]) for record in records)


def _parquet(file: IO[bytes], table: str, records: Iterable[Record]) -> None:
    import pyarrow  # Here and for xlsx: a web process loads neither until someone asks for such a file.
    from pyarrow.parquet import ParquetWriter

    kinds = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64()}
    schema, records = (
        pyarrow.schema({name: kinds[kind] for name, kind in TABLES[table].items()}),
        iter(records),
    )
    with ParquetWriter(file, schema, write_statistics=False) as writer:
        while batch := list(islice(records, 1000)):
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))


def _xlsx(file: IO[bytes], table: str, records: Iterable[Record]) -> None:
    from xlsxwriter.exceptions import FileCreateError

    try:
        _write_sheets(file, table, records)
    except FileCreateError as error:
        # XlsxWriter wraps the system's error, such as that of a full disk, in one of its own.
        raise error.args[0] from None


def _write_sheets(file: IO[bytes], table: str, records: Iterable[Record]) -> None:
    """Text is typed as text, so none of it runs as a formula. Rows that fill a sheet go on in the next."""
    from xlsxwriter import Workbook

    with (
        tempfile.TemporaryDirectory() as scratch,
        Workbook(file, {"constant_memory": True, "use_zip64": True, "tmpdir": scratch}) as book,
    ):
        book.set_properties({"created": datetime(2000, 1, 1)})
        for number, record in enumerate(records):
            if not (row := number % MAX_SHEET_ROWS):
                sheet = book.add_worksheet(f"{table} {number // MAX_SHEET_ROWS + 1}" if number else table)
                sheet.write_row(0, 0, list(TABLES[table]), book.add_format({"bold": True}))
                sheet.freeze_panes(1, 0)
            for column, cell in enumerate(record.get(name) for name in TABLES[table]):
                if isinstance(cell, str):
                    write_text(sheet, row + 1, column, cell, "Cut here: see the JSON Lines file.")
                else:
                    sheet.write(row + 1, column, cell)


def write_newts_records(
    file: IO[bytes], table: str, records: Iterable[Record], more: Sequence[str] = ()
) -> None:
    """A row with one such summary has the other's cell empty.

    `more` names columns to follow the published ones: reference, split, verdict1 or verdict2.
    """
    if table != "summaries":
        raise Refused(f"The NEWTS layout holds summaries. For {table}, choose jsonl, parquet or xlsx.")

    def rows() -> Iterator[tuple[str, str, str, str, tuple[Brief, Brief], list[str]]]:
        for label, group in groupby(records, lambda record: record["row"]):
            pair = list(group)
            first = pair[0]
            if not is_pair_of_topics(first):
                raise Refused(
                    "The NEWTS layout holds two of a topic model's topics in each row, and some of these "
                    "summaries answer other requests. Choose csv, jsonl, parquet or xlsx."
                )
            cells = {"reference": first["reference"], "split": first["split"]}
            for record in pair:
                cells[f"summary{record['which']}"] = record["summary"]
                cells[f"verdict{record['which']}"] = record["verdict"]
            own, other = brief_of(first), brief_of(first, "other_topic")
            briefs = (own, other) if first["which"] == 1 else (other, own)
            start = label, first["assignment_id"], first["article_id"], first["article"]
            yield *start, briefs, [cells.get(name, "") for name in ("summary1", "summary2", *more)]

    write_newts(file, rows(), more)


WRITERS: dict[str, Callable[[IO[bytes], str, Iterable[Record]], None]] = {
    "newts": write_newts_records,
    "csv": _csv,
    "jsonl": _json_lines,
    "parquet": _parquet,
    "xlsx": _xlsx,
}
