"""Small tables, written for one test each."""

import json

from annotate.formats.mapped import Mapped, parse_map
from tests.samples import write_csv

FERRY = "The ferry to Inchmoor will run twice a day from May, the harbour board said on Friday."
MILL = "The old mill at Dray has been sold to a cheese maker, who plans to hire twelve people."
CLOSE, LOOSE = "The ferry will run twice a day.", "A board met on Friday."


def table(folder, header, *rows, map=(), **overrides):
    """A CSV file. `header` has its names between commas."""
    names = header.split(",") if isinstance(header, str) else header
    return Mapped(write_csv(folder / "t.csv", [names, *rows]), parse_map(map), **overrides)


def json_lines(folder, *records, map=(), **overrides):
    (folder / "t.jsonl").write_text("\n".join(json.dumps(record) for record in records))
    return Mapped(folder / "t.jsonl", parse_map(map), **overrides)


def raw(folder, name, content, map=(), **overrides):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Mapped(folder / name, parse_map(map), **overrides)


def said(source):
    return source.notes.describe(source.name)
