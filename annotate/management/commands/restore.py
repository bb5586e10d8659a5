import os
import zipfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotate.actions.backups import restore
from annotate.formats.files import BadFile, readable, replacing
from annotate.management import base


def _keep_key(key: str) -> None:
    if not os.environ.get("SUMLAB_SECRET_KEY"):
        with replacing(settings.HOME / "secret.key", private=True) as file:
            file.write(key.encode())


class Command(base.Command):
    help = "Fill an empty installation from a backup. This is also the way from SQLite to PostgreSQL."
    # `restore` runs the migrations itself, in two steps.
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.zip")

    def handle(self, *, file: Path, **options: Any) -> None:
        with readable(file), zipfile.ZipFile(file) as archive, base.progress_bar("Restoring"):
            try:
                key = restore(archive, _keep_key)
            except KeyError as error:
                raise BadFile(file.name, f"it is not a whole sumlab backup: {error}") from error
        self.stdout.write(f"Restored {file}.")
        if os.environ.get("SUMLAB_SECRET_KEY") and key != settings.SECRET_KEY:
            self.stdout.write(
                "Set SUMLAB_SECRET_KEY to the one in its backup.json, or old links will not work."
            )
