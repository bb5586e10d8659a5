import json
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from annotate.formats.files import replacing
from annotate.formats.newts import read_newts
from annotate.management import base, tables
from ctrlsum.checks.policy import standard_policies


class Command(tables.Command):
    help = "Run the quality checks on a NEWTS-layout file."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--out", type=Path, required=True, metavar="FILE.jsonl")
        parser.add_argument("--policy", choices=list(standard_policies()), default="default")

    def handle(self, *, file: Path, out: Path, policy: str, **options: Any) -> None:
        source = self.table(file, options)
        rows = list(read_newts(source))
        self.say_how_read(source)
        # Imported late, so that a bad file is named before torch has taken its seconds to load.
        from ctrlsum.neural.audit import audit

        chosen = standard_policies()[policy]
        verdicts: Counter[str] = Counter()
        with replacing(out) as lines, base.progress_bar("Checking") as progress:
            results = audit([row.attempt for row in rows], chosen, progress=progress)
            for row, pair in zip(rows, results, strict=True):
                for which, findings in enumerate(pair, 1):
                    verdict = chosen.verdict(findings)
                    verdicts[verdict] += 1
                    checks = [
                        {
                            "name": finding.name,
                            "outcome": finding.outcome,
                            "reason": finding.reason,
                            "signature": finding.signature,
                        }
                        for finding in findings
                    ]
                    line = {"AssignmentId": row.assignment, "docId": row.article.key, "row": row.number}
                    lines.write(
                        json.dumps(line | {"which": which, "verdict": verdict, "checks": checks}).encode()
                        + b"\n"
                    )
        counts = ", ".join(f"{verdict} {verdicts[verdict]:,}" for verdict in ("accept", "review", "reject"))
        self.stdout.write(f"Wrote {out}: {counts}.")
