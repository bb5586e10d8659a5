import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.errors import Refused
from annotate.formats.articles import read_articles
from annotate.management import base, tables
from ctrlsum.training import PRESETS, TOPIC_METHODS, Example, Progress, TrainingError, launch, prepare


class Command(tables.Command):
    help = "Train a summarizer on articles with references. Run it again to resume."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
        parser.add_argument("--preset", choices=list(PRESETS), default="quick")
        parser.add_argument("--set", action="extend", nargs="+", default=[], metavar="NAME=VALUE")

    def handle(self, *, file: Path, out: Path, preset: str, **options: Any) -> None:
        if out.exists():
            raise Refused(f"{out} exists already. Name a new folder.")
        work = out.with_name(out.name + ".partial")
        source = self.table(file, options)
        rows = (row for row in read_articles(source) if row.reference.strip() and row.split != "test")
        try:
            recipe = PRESETS[preset].changed(options["set"])
            if recipe.method in TOPIC_METHODS:
                raise Refused("The NEWTS methods learn from a release: use `sumlab grid`.")
            # Counting reads to the end, so any bad row is named before anything is written.
            if not sum(row.split == "train" for row in read_articles(source) if row.reference.strip()):
                raise Refused(f"{file.name}: no article of the training split has a 'reference'.")
            self.say_how_read(source)
            prepare(work, recipe, (Example(row.text, row.reference, row.split != "train") for row in rows))
            with base.progress_bar("Training") as progress:

                def report(now: Progress) -> None:
                    progress(now.step, now.steps)
                    if now.begins:
                        self.stdout.write(f"The {now.stage}: from step {now.step:,} to {now.steps:,}.")

                launch(work, report).rename(out)
        except (ValueError, TrainingError) as error:
            raise Refused(str(error)) from error
        shutil.rmtree(work)
        self.stdout.write(f"Wrote {out}. Use it with `sumlab summarize --system {out}`.")
