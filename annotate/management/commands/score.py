import json
from argparse import ArgumentParser
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotate.errors import Refused
from annotate.formats.outputs import failure_of, read_scored
from annotate.management import base, tables
from annotate.management.faithfulness import require_article, score_each
from ctrlsum.control.request import buckets_in


class Command(tables.Command):
    help = "Metrics for a file of outputs, against its references where it has them."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--json", action="store_true", help="print one JSON object, not Markdown")
        parser.add_argument("--bertscore", action="store_true", help="add BERTScore, which is slow on a CPU")
        parser.add_argument(
            "--faithfulness", action="store_true", help="add how well the article supports it"
        )
        parser.add_argument(
            "--out", type=Path, metavar="FILE.jsonl", help="write each row with its faithfulness"
        )
        parser.add_argument("--system", metavar="NAME", help="for every row")
        parser.add_argument("--seed", type=int, default=0, help="of the bootstrap intervals")

    def handle(self, *, file: Path, seed: int, **options: Any) -> None:
        # Imported late, so that `sumlab --help` does not wait for scipy.
        from ctrlsum.metrics import ScoredOutput, Scorer
        from ctrlsum.metrics.catalogue import label_of
        from ctrlsum.stats.tables import Table
        from ctrlsum.stats.wording import interval, number

        if options["out"] and not options["faithfulness"]:
            raise Refused("--out writes each row with its faithfulness, so add --faithfulness.")
        groups, outputs = defaultdict(list), []
        source = self.table(file, options, system=options["system"])
        for each, summary in read_scored(source):
            system = each.row.label("system", 2000, required=False)
            signature = each.row.name("signature", 2000, required=False)
            key = system, each.request.control, each.oracle
            case = ScoredOutput(
                each.request, summary, each.references, buckets_in(signature), failure=failure_of(each.row)
            )
            groups[key].append(case)
            if options["faithfulness"]:
                require_article(each.row, case)
                outputs.append((each.row, system, case))
        self.say_how_read(source)
        results, printed = [], []
        score = Scorer(abs(seed), bertscore=options["bertscore"], faithfulness=options["faithfulness"])
        if score.entailment:
            score_each(outputs, score.entailment, options["out"])
        with base.progress_bar("Scoring") as progress:
            for done, ((system, control, oracle), cases) in enumerate(sorted(groups.items())):
                progress(done, len(groups))
                figures = score(cases)
                metrics = {name: asdict(figure) for name, figure in figures.items()}
                empty = sum(case.is_empty and not case.failure for case in cases)
                results.append(
                    {
                        "system": system,
                        "control": control,
                        "oracle": oracle,
                        "empty": empty,
                        "metrics": metrics,
                    }
                )
                rows = tuple(
                    (label_of(name), number(f.value), interval(f.low, f.high), str(f.n))
                    for name, f in figures.items()
                )
                caption = f"{system or 'Outputs'}, control: {control}{' (an oracle)' if oracle else ''}."
                if empty:
                    caption += f" Empty outputs: {empty} of {len(cases)}. They count in every figure."
                printed.append(Table(caption, ("Metric", "Value", "95% interval", "n"), rows).markdown())
        report = {"signature": score.signature, "results": results}
        self.stdout.write(
            json.dumps(report, indent=2) if options["json"] else "\n".join([*printed, score.signature])
        )
