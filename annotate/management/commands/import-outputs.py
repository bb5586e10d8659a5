from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.actions.imports import Target
from annotate.actions.outputs import import_outputs
from annotate.management import base


class Command(base.Command):
    help = "Import a table of any model's outputs, for rating studies."
    in_project = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--corpus", required=True, metavar="NAME", help="created if it is new")

    def handle(self, *, file: Path, corpus: str, **options: Any) -> None:
        with base.progress_bar("Importing"):
            report = import_outputs(file, Target.named(corpus, options["project"]))
        self.stdout.write(str(report))
