import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.formats.files import replacing
from annotate.management import base
from annotate.queries import exports
from annotate.queries.corpora import corpus_named


class Command(base.Command):
    help = "Write a corpus's accepted summaries in the NEWTS layout."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the corpus")
        parser.add_argument("--format", choices=["newts"], default="newts")
        parser.add_argument("--out", type=Path, required=True, metavar="FILE")
        parser.add_argument("--all", action="store_true", dest="everything", help="whatever their verdict")
        parser.add_argument("--manifest", type=Path, metavar="FILE", help="also write counts and a checksum")

    def handle(
        self, *, name: str, out: Path, everything: bool, manifest: Path | None, **options: Any
    ) -> None:
        corpus = corpus_named(name)
        with replacing(out) as file, base.progress_bar("Exporting"):
            written = exports.write_corpus(corpus, file, everything=everything)
            if manifest:
                with replacing(manifest) as beside:
                    beside.write(json.dumps(written, indent=2).encode())
        self.stdout.write(f"Wrote {out}. Rows: {written['rows']:,}. Summaries: {written['summaries']:,}.")
        if not written["rows"]:
            self.stdout.write(exports.why_empty(corpus))
