import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.errors import Refused
from annotate.formats.articles import read_articles
from annotate.formats.files import replacing
from annotate.management import base, tables
from ctrlsum.control.contributions import extract_contributions


class Command(tables.Command):
    help = "Make a test set from papers whose introductions list their contributions."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--out", type=Path, required=True, metavar="FILE.jsonl")

    def handle(self, *, file: Path, out: Path, **options: Any) -> None:
        source = self.table(file, options)
        papers = kept = 0
        with replacing(out) as lines, base.progress_bar("Reading") as progress:
            for paper in read_articles(source):
                papers += 1
                progress(papers, 0)
                if found := extract_contributions(paper.text):
                    row = {"id": paper.key, "article": found.source, "reference": found.reference}
                    lines.write(json.dumps(row | {"control": "contribution"}).encode() + b"\n")
                    kept += 1
            if not kept:
                raise Refused(f"{file.name}: no introduction announces a list of contributions.")
        self.say_how_read(source)
        self.stdout.write(f"Wrote {out}. Papers with a list of contributions: {kept:,} of {papers:,}.")
