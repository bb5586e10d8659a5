import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.errors import Refused
from annotate.formats.judges import read_with_judges
from annotate.management import tables
from ctrlsum.stats import alt_test
from ctrlsum.stats.judges import wording
from ctrlsum.stats.judges.alt_test import EPSILONS, USUAL_EPSILON

USUAL = ", ".join(f"{value} for {people}" for people, value in EPSILONS.items())


class Command(tables.Command):
    help = "Test whether model judges may replace the people in a table of ratings."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        for name in ("item", "rater", "system"):
            parser.add_argument(f"--{name}", metavar="COL", help=f"the same as --map {name}=COL")
        parser.add_argument(
            "--score", action="append", default=[], metavar="COL", help="repeat it if each rater has a column"
        )
        parser.add_argument("--criterion", metavar="COL", help="test each value of this column apart")
        parser.add_argument(
            "--judges",
            action="append",
            required=True,
            metavar="NAME,NAME",
            help="the models to test; all others are people, unless the file marks them as models",
        )
        parser.add_argument(
            "--epsilon", type=float, default=USUAL_EPSILON, help=f"the allowance for a cheaper rater: {USUAL}"
        )
        parser.add_argument("--categories", action="store_true", help="the scores are labels with no order")
        shape = parser.add_mutually_exclusive_group()
        shape.add_argument("--json", action="store_true", help="print one JSON object, not Markdown")
        shape.add_argument("--latex", action="store_true", help="print a LaTeX table, not Markdown")

    def handle(self, *, file: Path, epsilon: float, **options: Any) -> None:
        if not 0 <= epsilon < 1:
            raise Refused(f"--epsilon is from 0 to below 1, and not {epsilon:g}. The usual ones are {USUAL}.")
        named = [
            f"{role}={options[role]}" for role in ("item", "rater", "system", "criterion") if options[role]
        ]
        options["map"] = [*options["map"], *named, *(f"score={column}" for column in options["score"])]
        source = self.table(file, options)
        read = read_with_judges(source, options["judges"])
        tests = {
            criterion: {
                name: alt_test(people, ratings, epsilon, categories=options["categories"])
                for name, ratings in judges.items()
            }
            for criterion, (people, judges) in read.criteria.items()
        }
        self.say_how_read(source)
        if options["json"]:
            results = {
                criterion: {
                    "epsilon": epsilon,
                    "judges": {name: each.to_json() for name, each in found.items()},
                    "models_left_out": read.left_out,
                    "caveat": read.caveat,
                }
                for criterion, found in tests.items()
            }
            by_criterion = bool(options["criterion"]) or len(results) > 1
            self.stdout.write(
                json.dumps({"criteria": results} if by_criterion else results.popitem()[1], indent=2)
            )
            return
        for criterion, found in tests.items():
            table = wording.judges_table(found).about(criterion, read.caveat)
            if options["latex"]:
                self.stdout.write(table.latex())
            else:
                verdicts = [wording.verdict(name, test) for name, test in found.items()]
                self.stdout.write("\n".join([*verdicts, "", table.markdown(), ""]))
