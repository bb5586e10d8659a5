from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotate.errors import Refused
from annotate.languages import updating
from annotate.languages.catalogues import BUILT_IN_FOLDER, ENGLISH, source_path
from annotate.languages.extraction import marked_messages
from annotate.management import base
from ctrlsum.text import LANGUAGES


class Command(base.Command):
    help = "Start, update and compile the translations of participants' pages, in SUMLAB_HOME/locale."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "codes", nargs="*", metavar="CODE", help="such as fr; by default, all that are there"
        )
        parser.add_argument("--built-in", action="store_true", help="work on sumlab's own, in a checkout")

    def handle(self, *, codes: list[str], built_in: bool, **options: Any) -> None:
        folder = BUILT_IN_FOLDER if built_in else Path(settings.LOCALE_PATHS[0])
        codes = codes or sorted(path.parts[-3] for path in folder.glob("*/LC_MESSAGES/django.po"))
        if not codes:
            raise Refused(f"{folder} has no catalogue yet. Name a language to start one, such as fr.")
        for code in codes:
            if code not in LANGUAGES or code == ENGLISH:
                raise Refused(f"Give the two-letter code of a language other than English, not {code!r}.")
        marked = marked_messages()
        for code in codes:
            catalogue = updating.update(folder, code, marked)
            left = len(updating.untranslated(catalogue))
            self.stdout.write(
                f"{source_path(folder, code)}: {left} of {len(catalogue)} messages left to translate."
            )
