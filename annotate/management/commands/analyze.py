import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.formats.files import BadFile
from annotate.formats.ratings import read_ratings
from annotate.management import tables


class Command(tables.Command):
    help = "Statistics for a long table of ratings: one row for each score."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        for name in ("item", "rater", "system"):
            parser.add_argument(f"--{name}", metavar="COL", help=f"the same as --map {name}=COL")
        parser.add_argument(
            "--score", action="append", default=[], metavar="COL", help="repeat it for a wide table's columns"
        )
        parser.add_argument("--position", metavar="COL", help="where each summary stood on the screen")
        parser.add_argument("--scale", choices=["ordinal", "binary", "rank", "choice"], default="ordinal")
        shape = parser.add_mutually_exclusive_group()
        shape.add_argument("--json", action="store_true", help="print one JSON object, not Markdown")
        shape.add_argument("--latex", action="store_true", help="print LaTeX tables, not Markdown")

    def handle(self, *, file: Path, scale: Any, **options: Any) -> None:
        # Imported late, so that `sumlab --help` does not wait for scipy.
        from ctrlsum.stats import Rating, analyze
        from ctrlsum.stats.tables import tables as tables_of

        named = [
            f"{name}={options[name]}" for name in ("item", "rater", "system", "position") if options[name]
        ]
        scores = [options["score"]] if isinstance(options["score"], str) else options["score"]
        named += [f"score={column}" for column in scores]
        source = self.table(file, options | {"map": [*options["map"], *named]})
        rows = read_ratings(source, {}, [], scale)
        try:
            analysis = analyze([Rating(*row) for row in rows], scale)
        except ValueError as error:
            raise BadFile(file.name, str(error)) from error
        self.say_how_read(source)
        if options["json"]:
            self.stdout.write(json.dumps(analysis.to_json(), indent=2, allow_nan=False))
        elif options["latex"]:
            self.stdout.write("\n\n".join(table.latex() for table in tables_of(analysis).values()))
        else:
            self.stdout.write(
                "\n\n".join([analysis.conclusion, *(t.markdown() for t in tables_of(analysis).values())])
            )
