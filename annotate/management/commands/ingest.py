from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.actions.importer import KINDS, import_table, preview
from annotate.actions.imports import Target
from annotate.errors import Refused
from annotate.formats.tables import Mapped
from annotate.management import base


class Command(base.Command):
    help = "Import articles, a NEWTS file, outputs, ratings or a Mechanical Turk batch."
    in_project = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "file", type=Path, help="a table, a .source file, a folder or zip of stories, or hf:NAME[:CONFIG]"
        )
        add("--corpus", required=True, metavar="NAME", help="created if it is new")
        add(
            "--as", choices=list(KINDS), default="", dest="kind", help="by default articles, NEWTS or a batch"
        )
        add(
            "--map",
            action="extend",
            nargs="+",
            default=[],
            metavar="OURS=THEIRS",
            help="such as article=story",
        )
        add("--split", choices=["train", "validation", "test"], help="for every row")
        add("--system", metavar="NAME", help="for every row")
        add("--preview", action="store_true", help="show how the columns are read, and store nothing")

    def handle(self, *, file: Path, corpus: str, project: str, kind: str, **options: Any) -> None:
        if not all("=" in each for each in options["map"]):
            raise Refused("--map takes OURS=THEIRS, such as --map article=story.")
        columns = dict(each.split("=", 1) for each in options["map"])
        source = Mapped(file, columns, {name: options[name] for name in ("split", "system") if options[name]})
        if options["preview"]:
            found = preview(source, kind)
            ours = {theirs: name for name, theirs in (found.found | columns).items()}
            self.stdout.write(KINDS[found.kind].label)
            for name, cell in zip(found.names, found.rows[0], strict=True):
                self.stdout.write(f"  {ours.get(name, '-'):14}{name[:30]:32}{cell[:60]!r}")
            return
        with base.progress_bar("Importing") as progress:
            _, said = import_table(source, kind, Target.named(corpus, project, progress))
        self.stdout.write(said)
