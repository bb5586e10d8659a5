from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.actions.backups import note_backup, write_backup
from annotate.formats.files import replacing
from annotate.management import base


class Command(base.Command):
    help = "Write the database, the artifacts and the secret key to one file. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.zip")

    def handle(self, *, file: Path, **options: Any) -> None:
        with replacing(file, private=True) as out, base.progress_bar("Backing up"):
            rows = write_backup(out)
        note_backup(file)
        self.stdout.write(f"Wrote {file}, with {rows:,} rows. It holds the secret key: keep it private.")
