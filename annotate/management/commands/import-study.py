from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.actions.imports import Target
from annotate.actions.study_imports import import_study
from annotate.management import base
from annotate.queries.ratings import counted


class Command(base.Command):
    help = "Import ratings collected elsewhere, SummEval's among them, as a finished study."
    in_project = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--corpus", required=True, metavar="NAME", help="created if it is new")
        parser.add_argument(
            "--articles", type=Path, metavar="FILE", help="the articles, if the corpus lacks them"
        )
        parser.add_argument("--name", help="default: the file's name")

    def handle(
        self, *, file: Path, corpus: str, articles: Path | None, name: str | None, **options: Any
    ) -> None:
        with base.progress_bar("Importing"):
            study = import_study(
                file, Target.named(corpus, options["project"]), name or file.stem[:100], articles
            )
        self.stdout.write(
            f"“{study.name}” has {counted(study).count():,} ratings, at {study.get_absolute_url()}"
        )
