from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.actions.importer import import_table
from annotate.actions.imports import Target
from annotate.formats.kinds import guess_kind
from annotate.management import base, tables


class Command(tables.Command):
    help = "Import a table of any model's outputs, for rating studies."
    in_project = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--corpus", required=True, metavar="NAME", help="created if it is new")
        parser.add_argument("--system", metavar="NAME", help="for every row")

    def handle(self, *, file: Path, corpus: str, **options: Any) -> None:
        source = self.table(file, options, system=options["system"])
        kind = "mturk-summaries" if guess_kind(source, "outputs") == "mturk-summaries" else "outputs"
        with base.progress_bar("Importing") as progress:
            _, said = import_table(source, kind, Target.named(corpus, options["project"], progress))
        self.say_how_read(source)
        self.stdout.write(said)
