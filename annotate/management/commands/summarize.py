import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.actions.imports import batches
from annotate.errors import Refused
from annotate.formats.files import replacing
from annotate.formats.names import key
from annotate.formats.requests import COLUMNS, RequestRow, read_requests
from annotate.management import base, tables
from ctrlsum.systems import full_signature, load
from ctrlsum.systems.names import read_name, usage

BATCH = 32
WRITTEN = {"summary", "system", "signature", "note", "oracle", "value"}


class Command(tables.Command):
    help = "Summarize rows of article, control and value."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--out", type=Path, required=True, metavar="FILE.jsonl")
        parser.add_argument("--system", default="default", metavar="NAME", help=usage())

    def handle(self, *, file: Path, out: Path, system: str, **options: Any) -> None:
        # A first pass names any bad row before a model is loaded.
        source = self.table(file, options)
        controls = [row.request.control for row in read_requests(source)]
        if "summary" in source.notes.found:
            source.notes.roles[source.notes.found["summary"]] = "replaced by the new summary"
        noted = 0
        with replacing(out) as lines, base.progress_bar("Summarizing") as progress:
            try:
                read_name(system).kind.require_controls(controls)
                loaded = load(system)
                signatures = {control: full_signature(loaded, control) for control in set(controls)}
            except (OSError, ValueError) as error:
                cause = str(error).splitlines()[0]
                raise Refused(f"Cannot load '{system}': {cause} A system is {usage()}.") from error
            self.say_how_read(source)
            for index, rows in enumerate(batches(read_requests(source, buckets=loaded.buckets), BATCH)):
                progress(index * BATCH, len(controls))
                for row, output in zip(rows, loaded.summarize([row.request for row in rows]), strict=True):
                    if output.note:
                        noted += 1
                    signature = signatures[row.request.control]
                    if row.oracle:
                        signature += "|oracle"
                    made = {
                        "summary": output.text,
                        "system": system,
                        "signature": signature,
                        "note": output.note,
                    }
                    lines.write(json.dumps(_copied_columns(row) | made, default=str).encode() + b"\n")
        self.stdout.write(f"Wrote {out}. Rows: {len(controls):,}.")
        if noted:
            self.stdout.write(f"Not done quite as asked: {noted:,}. The column 'note' says why.")


def _copied_columns(row: RequestRow) -> dict[str, Any]:
    """The row as it came, less the columns that are written anew."""
    kept = {name: cell for name, cell in row.row.whole_row.items() if name.strip().lower() not in WRITTEN}
    # A column that the user has mapped is also written under our name, so that `score` finds it.
    for ours in ("article", "reference", "control", "other"):
        if ours in row.row.headings and key(row.row.headings[ours]) not in map(key, COLUMNS[ours]):
            kept[ours] = row.row.cells.get(ours)
    return kept | {"value": row.row.cells.get("value", ""), "oracle": row.oracle}
