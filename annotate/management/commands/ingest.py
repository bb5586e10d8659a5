from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.actions.imports import ingest
from annotate.management import base


class Command(base.Command):
    help = "Import articles, or a NEWTS file with its topics and summaries."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="CSV, TSV, JSON Lines, xlsx or Parquet, gzipped or not")
        parser.add_argument("--corpus", required=True, metavar="NAME", help="created if it is new")

    def handle(self, *, file: Path, corpus: str, **options: Any) -> None:
        with base.progress_bar("Importing") as progress:
            report = ingest(file, corpus, progress=progress)
        self.stdout.write(str(report))
