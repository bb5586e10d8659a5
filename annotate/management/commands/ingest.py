from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.actions.importer import KINDS, import_table, preview
from annotate.actions.imports import Target
from annotate.management import base, tables


class Command(tables.Command):
    help = "Import articles, a NEWTS file, outputs, ratings or a Mechanical Turk batch."
    in_project = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "file",
            type=Path,
            help="a table, a .source or .hypo file, a folder or zip of stories, or hf:NAME[:CONFIG]",
        )
        add("--corpus", required=True, metavar="NAME", help="created if it is new")
        add("--as", choices=list(KINDS), default="", dest="kind", help="by default, told by its columns")
        add("--split", choices=["train", "validation", "test"], help="for every row")
        add("--system", metavar="NAME", help="for every row")
        add("--preview", action="store_true", help="show how the file is read, and store nothing")

    def handle(self, *, file: Path, corpus: str, project: str, kind: str, **options: Any) -> None:
        source = self.table(file, options, split=options["split"], system=options["system"])
        if options["preview"]:
            found = preview(source, kind)
            self.stdout.write(f"{KINDS[found.kind].label}\n{found.notes.describe(source.name)}")
            self.stdout.write("The first row:")
            for name, cell in zip(found.names, found.rows[0], strict=True):
                self.stdout.write(f"  {name[:30]:32}{cell[:60]!r}")
            if found.problem:
                self.stdout.write(f"An import would stop here: {found.problem}")
            return
        with base.progress_bar("Importing") as progress:
            _, said = import_table(source, kind, Target.named(corpus, project, progress))
        self.say_how_read(source)
        self.stdout.write(said)
