import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.formats.files import BadFile
from annotate.formats.ratings import read_ratings_table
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
        parser.add_argument(
            "--scale", choices=["ordinal", "binary", "rank", "choice"], help="if the table does not show it"
        )
        parser.add_argument("--criterion", metavar="COL", help="analyse each value of this column apart")
        parser.add_argument(
            "--metric", action="append", default=[], metavar="COL", help="correlate it with the ratings"
        )
        parser.add_argument(
            "--test",
            choices=["raters", "panel", "welch"],
            default="raters",
            help="for the ranking and the main table: any raters, these raters only, or Welch's test",
        )
        parser.add_argument("--baseline", default="", metavar="SYSTEM", help="star what differs from it")
        shape = parser.add_mutually_exclusive_group()
        shape.add_argument("--json", action="store_true", help="print one JSON object, not Markdown")
        shape.add_argument("--latex", action="store_true", help="print LaTeX tables, not Markdown")

    def handle(self, *, file: Path, scale: Any, **options: Any) -> None:
        # Imported late, so that `sumlab --help` does not wait for scipy.
        from ctrlsum.stats import Rating, analyze, correlate
        from ctrlsum.stats.printout import Printout

        roles = ("item", "rater", "system", "position", "criterion")
        named = [f"{role}={options[role]}" for role in roles if options[role]]
        scores = [options["score"]] if isinstance(options["score"], str) else options["score"]
        named += [f"score={column}" for column in scores]
        source = self.table(file, options | {"map": [*options["map"], *named]})
        table = read_ratings_table(source, scale, options["metric"])
        ratings = {name: [Rating(*row) for row in rows] for name, rows in table.scores.items()}
        scales: dict[str, Any] = table.scales
        try:
            printout = Printout(
                {name: analyze(each, scales[name]) for name, each in ratings.items()},
                {name: correlate(each, table.metrics, scales[name]) for name, each in ratings.items()},
                options["test"],
                options["baseline"],
            )
        except ValueError as error:
            raise BadFile(file.name, str(error)) from error
        self.say_how_read(source)
        if options["json"]:
            by_criterion = bool(options["criterion"]) or len(ratings) > 1
            self.stdout.write(json.dumps(printout.to_json(by_criterion), indent=2, allow_nan=False))
        else:
            self.stdout.write(printout.latex() if options["latex"] else printout.markdown())
