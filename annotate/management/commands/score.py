import json
from argparse import ArgumentParser
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotate.formats.articles import MAX_SUMMARY
from annotate.formats.requests import read_requests
from annotate.management import base


class Command(base.Command):
    help = "Metrics for a file of outputs, against its references where it has them."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--json", action="store_true", help="print one JSON object, not Markdown")
        parser.add_argument("--seed", type=int, default=0, help="of the bootstrap intervals")

    def handle(self, *, file: Path, seed: int, **options: Any) -> None:
        # Imported late, so that `sumlab --help` does not wait for scipy.
        from ctrlsum.metrics.report import Case, score, signature
        from ctrlsum.stats.tables import Table
        from ctrlsum.stats.wording import interval, number

        seed = abs(seed)
        groups = defaultdict(list)
        for each in read_requests(file, "summary"):
            summary = each.row.text("summary", 5 * MAX_SUMMARY, required=False)
            key = each.row.name("system", 500, required=False), each.request.control, each.oracle
            groups[key].append(Case(each.request, summary, each.references))
        results, tables = [], []
        with base.progress_bar("Scoring") as progress:
            for done, ((system, control, oracle), cases) in enumerate(sorted(groups.items())):
                progress(done, len(groups))
                figures = dict(sorted(score(cases, seed).items()))
                metrics = {name: asdict(figure) for name, figure in figures.items()}
                results.append({"system": system, "control": control, "oracle": oracle, "metrics": metrics})
                rows = tuple(
                    (name, number(f.value), interval(f.low, f.high), str(f.n)) for name, f in figures.items()
                )
                caption = f"{system or 'Outputs'}, control: {control}{' (an oracle)' * oracle}."
                tables.append(Table(caption, ("Metric", "Value", "95% interval", "n"), rows).markdown())
        report = {"signature": signature(seed), "results": results}
        self.stdout.write(
            json.dumps(report, indent=2) if options["json"] else "\n".join([*tables, signature(seed)])
        )
