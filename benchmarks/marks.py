"""Marked errors on FaithBench: agreement, the planner's variances, and the tests' false alarms.

python benchmarks/marks.py [FILE]
"""

import math
import random
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from annotate.designs.kinds.support import sentence_bounds
from annotate.formats.studies import read_study
from ctrlsum.stats import Analysis, Rating, analyze
from ctrlsum.stats.marks import Mark, MarkedText, errors_per_100_words, errors_per_summary
from ctrlsum.stats.marks_report import ErrorReport
from ctrlsum.stats.results import LEVEL

FAITHBENCH = Path(__file__).parents[2] / "shared/data/faithfulness/faithbench_dev.jsonl"
SHUFFLES = 1000


def read(path: Path) -> list[MarkedText]:
    return [
        MarkedText(
            row.output.key,
            row.rater,
            row.output.system,
            row.output.text,
            tuple(
                Mark(mark["start"], mark["end"], tuple(mark["categories"])) for mark in row.detail["marks"]
            ),
        )
        for rows in read_study(path)
        for row in rows
    ]


def supported(marked: MarkedText) -> Rating:
    """FaithBench has no verdicts on sentences, so one that no mark touches counts as supported."""
    sentences = [Mark(*bounds) for bounds in sentence_bounds(marked.text)]
    clean = [not any(map(sentence.overlaps, marked.marks)) for sentence in sentences]
    return Rating(marked.item, marked.rater, marked.system, 100 * fmean(clean))


def spreads(analysis: Analysis) -> str:
    measured = [pair.spread for pair in analysis.pairs if pair.spread]
    variances = {name: fmean(getattr(each, name) for each in measured) for name in ("taste", "item", "noise")}
    return ", ".join(f"{name} {math.sqrt(max(0, variance)):.2f}" for name, variance in variances.items())


def false_alarms(ratings: Sequence[Rating], generator: random.Random) -> str:
    """Each item gives two summaries, at random, to two made-up systems that therefore do not differ."""
    by_item: dict[str, dict[str, list[Rating]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        by_item[rating.item][rating.system].append(rating)
    any_raters = these_raters = 0
    for _ in range(SHUFFLES):
        drawn = [
            replace(rating, system=name)
            for summaries in by_item.values()
            for name, summary in zip("AB", generator.sample(list(summaries.values()), 2), strict=True)
            for rating in summary
        ]
        (pair,) = analyze(drawn, "errors").pairs
        any_raters += pair.significant
        these_raters += pair.p_panel is not None and pair.p_panel < LEVEL
    return f"any raters {any_raters / SHUFFLES:.1%}, these raters {these_raters / SHUFFLES:.1%}"


def main(path: Path) -> None:
    texts = read(path)
    report = ErrorReport(texts)
    print(f"{sum(len(each.marks) for each in texts):,} marks in {len(texts):,} readings. {report.agreement}")
    print("Standard deviations of errors per summary:", spreads(report.analysis("errors")))
    print(
        "Of the percentage of sentences supported:",
        spreads(analyze(list(map(supported, texts)), "supported")),
    )
    print("False alarms per summary:", false_alarms(errors_per_summary(texts), random.Random(0)))
    print("False alarms per 100 words:", false_alarms(errors_per_100_words(texts), random.Random(0)))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else FAITHBENCH)
