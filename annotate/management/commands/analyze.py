import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.formats.files import BadFile
from annotate.formats.ratings import read_ratings
from annotate.management import base


class Command(base.Command):
    help = "Statistics for a long table of ratings: one row for each score."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        for name in ("item", "rater", "system", "score"):
            parser.add_argument(f"--{name}", default=name, metavar="COL", help=f"default: {name}")
        parser.add_argument("--position", metavar="COL", help="where each summary stood on the screen")
        parser.add_argument(
            "--where",
            action="append",
            default=[],
            metavar="COL=VALUE",
            help="keep only these rows; repeatable",
        )
        parser.add_argument("--scale", choices=["ordinal", "binary", "rank", "choice"], default="ordinal")
        shape = parser.add_mutually_exclusive_group()
        shape.add_argument("--json", action="store_true", help="print one JSON object, not Markdown")
        shape.add_argument("--latex", action="store_true", help="print LaTeX tables, not Markdown")

    def handle(self, *, file: Path, where: list[str], scale: Any, **options: Any) -> None:
        # Imported late, so that `sumlab --help` does not wait for scipy.
        from ctrlsum.stats import Rating, analyze
        from ctrlsum.stats.tables import tables

        columns = {name: options[name] for name in ("item", "rater", "system", "score", "position")}
        rows = read_ratings(file, {name: column for name, column in columns.items() if column}, where, scale)
        try:
            analysis = analyze([Rating(*row) for row in rows], scale)
        except ValueError as error:
            raise BadFile(file.name, str(error)) from error
        if options["json"]:
            self.stdout.write(json.dumps(analysis.to_json(), indent=2, allow_nan=False))
        elif options["latex"]:
            self.stdout.write("\n\n".join(table.latex() for table in tables(analysis).values()))
        else:
            self.stdout.write(
                "\n\n".join([analysis.conclusion, *(t.markdown() for t in tables(analysis).values())])
            )
