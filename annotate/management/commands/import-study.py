from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.actions.importer import describe_study
from annotate.actions.imports import Target
from annotate.actions.study_imports import import_study
from annotate.formats.mapped import Mapped
from annotate.management import base, tables


class Command(tables.Command):
    help = "Import ratings collected elsewhere, SummEval's among them, as a finished study."
    in_project = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--corpus", required=True, metavar="NAME", help="created if it is new")
        parser.add_argument(
            "--articles", type=Path, metavar="FILE", help="the articles, if the corpus lacks them"
        )
        parser.add_argument("--name", help="default: the file's name")
        parser.add_argument("--system", metavar="NAME", help="for every row")

    def handle(
        self, *, file: Path, corpus: str, articles: Path | None, name: str | None, **options: Any
    ) -> None:
        source = self.table(file, options, system=options["system"])
        texts = Mapped(articles) if articles else None
        with base.progress_bar("Importing"):
            study = import_study(
                source, Target.named(corpus, options["project"]), name or file.stem[:100], texts
            )
        self.say_how_read(source)
        if texts:
            self.say_how_read(texts)
        self.stdout.write(f"{describe_study(study)} It is at {study.get_absolute_url()}")
