import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.errors import Refused
from annotate.formats.choices import has_only_choices, read_choices
from annotate.formats.files import BadFile
from annotate.formats.mapped import Mapped, parse_map
from annotate.formats.names import quoted
from annotate.formats.ratings import read_ratings_table
from annotate.management import tables
from ctrlsum.stats import Rating, analyze, analyze_choices, correlate
from ctrlsum.stats.choices.printout import ChoicePrintout
from ctrlsum.stats.printout import Printout

CHOICE_ROLES = ("a", "b", "winner", "length_a", "length_b")


class Command(tables.Command):
    help = "Statistics for a long table of ratings: one row for each score, or for each side-by-side choice."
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
            "--scale",
            choices=["ordinal", "binary", "rank", "choice", "errors"],
            help="if the table does not show it",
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
        add = parser.add_argument_group("side-by-side choices, in place of --system and --score").add_argument
        add("--a", metavar="COL", help="the system shown first")
        add("--b", metavar="COL", help="the system shown second")
        add("--winner", metavar="COL", help="the name of either system, or tie")
        add("--length-a", metavar="COL", help="with --length-b, measures the bias toward the longer summary")
        add("--length-b", metavar="COL")
        shape = parser.add_mutually_exclusive_group()
        shape.add_argument("--json", action="store_true", help="print one JSON object, not Markdown")
        shape.add_argument("--latex", action="store_true", help="print LaTeX tables, not Markdown")

    def handle(self, *, file: Path, **options: Any) -> None:
        roles = ("item", "rater", "system", "position", "criterion", *CHOICE_ROLES)
        named = [f"{role}={options[role]}" for role in roles if options[role]]
        scores = [options["score"]] if isinstance(options["score"], str) else options["score"]
        named += [f"score={column}" for column in scores]
        options["map"] = [*options["map"], *named]
        source = self.table(file, options)
        of_choices = any(role in CHOICE_ROLES for role in parse_map(options["map"]))
        of_choices = of_choices or (not scores and has_only_choices(source))
        try:
            printout = _of_choices(source, options) if of_choices else _of_scores(source, options)
        except ValueError as error:
            raise BadFile(file.name, str(error)) from error
        self.say_how_read(source)
        if options["json"]:
            by_criterion = bool(options["criterion"]) or len(printout.analyses) > 1
            self.stdout.write(json.dumps(printout.to_json(by_criterion), indent=2, allow_nan=False))
        else:
            self.stdout.write(printout.latex() if options["latex"] else printout.markdown())


def _of_scores(source: Mapped, options: dict[str, Any]) -> Printout:
    table = read_ratings_table(source, options["scale"], options["metric"])
    caveat = ""
    if table.models:
        caveat = f"These figures include raters that seem to be models: {quoted(table.models[:10])}."
        source.notes.remark(
            f"{caveat} Keep people and models apart with --where, and test a model with `sumlab validate`."
        )
    scales: dict[str, Any] = table.scales
    ratings = {name: [Rating(*row) for row in rows] for name, rows in table.scores.items()}
    return Printout(
        {name: analyze(each, scales[name]) for name, each in ratings.items()},
        {name: correlate(each, table.metrics, scales[name]) for name, each in ratings.items()},
        options["test"],
        options["baseline"],
        caveat,
    )


def _of_choices(source: Mapped, options: dict[str, Any]) -> Printout:
    for name in ("system", "score", "position", "metric"):
        if options[name]:
            raise Refused(f"--{name} is for scores, and cannot go with --a, --b and --winner.")
    if options["test"] == "welch":
        raise Refused("Welch's test is for scores. For choices, use --test raters or --test panel.")
    if bool(options["length_a"]) != bool(options["length_b"]):
        raise Refused("Give both --length-a and --length-b, or neither.")
    analyses = {name: analyze_choices(each) for name, each in read_choices(source).items()}
    return ChoicePrintout(analyses, {}, options["test"], options["baseline"])
