"""Measures ctrlsum.stats: error rates and power on simulated studies, the planner, and speed.

Run `python benchmarks/significance.py [PART ...] [--studies N]`.
It fails if a false-positive rate is over 7%.
"""

import argparse
import csv
import itertools
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

# numpy is imported inside the functions, after `main` has limited it to one thread.
ROOT = Path(__file__).resolve().parents[1]
RATINGS = ROOT.parent / "shared" / "data" / "ratings"
LIMIT = 0.07
DIFFERENCE = 0.5


def row(*cells: object) -> None:
    print("|", " | ".join(f"{c:.1%}" if isinstance(c, float) else str(c) for c in cells), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def rates(studies: int, **settings: Any) -> tuple[float, float]:
    """The shares of simulated studies in which our test, and Welch's, find any difference."""
    from ctrlsum.stats import analyze
    from ctrlsum.stats.simulation import Simulation

    simulation, ours, welch = Simulation(**settings), 0, 0
    for seed in range(studies):
        pairs = analyze(simulation.ratings(seed), simulation.scale or "ordinal").pairs
        ours += any(pair.significant for pair in pairs)
        welch += any(pair.p_welch is not None and pair.p_welch < 0.05 for pair in pairs)
    return ours / studies, welch / studies


def errors(studies: int) -> list[float]:
    """False positives and power, for 100 items and the variance of the public rating sets."""
    header("Design", "Raters", "False positives", "Welch's", f"Power for {DIFFERENCE}", "Welch's")
    false = []
    for design, raters in itertools.product(("crossed", "nested", "ragged"), (3, 6, 30)):
        # Three raters on every item would make the three designs one.
        study = {"design": design, "raters": raters, "ratings_per_item": 1 if raters == 3 else 3}
        null = rates(studies, **study)
        row(design, raters, *null, *rates(studies, **study, means=(3 - DIFFERENCE / 2, 3 + DIFFERENCE / 2)))
        false.append(null[0])
    return false


def stress(studies: int) -> list[float]:
    """False positives from no rater taste to a great deal, in awkward designs and on every scale."""
    tastes = (0, 0.2, 0.5, 1.5)
    cases = {
        "crossed, 3 raters": {},
        "crossed, 2 raters": {"raters": 2},
        "crossed, 3 raters, 10 items": {"items": 10},
        "crossed, 30 raters, 3 items": {"raters": 30, "items": 3},
        "crossed, 3 raters, 5 systems (any pair)": {"means": (3,) * 5},
        "nested, 6 raters": {"design": "nested", "raters": 6},
        "ragged, 6 raters": {"design": "ragged", "raters": 6},
        "one system a rater, 6 raters": {"design": "between", "raters": 6},
        "one system a screen, 3 raters": {"design": "split"},
        "yes/no, 3 raters": {"scale": "binary"},
        "forced choice, 3 raters": {"scale": "choice"},
        "ranks, 3 raters, 3 systems (any pair)": {"scale": "rank", "means": (3,) * 3},
    }
    header("False positives (Welch's)", *(f"Taste SD {taste}" for taste in tastes))
    false = []
    for name, study in cases.items():
        found = [rates(studies, **study, taste_sd=taste) for taste in tastes]
        row(name, *(f"{ours:.1%} ({welch:.0%})" for ours, welch in found))
        false += [ours for ours, _ in found]
    return false


def false_positives(studies: int, **settings: Any) -> dict[str, tuple[float, float]]:
    """For each test, how often it separates the first two systems at its own level, and any two at all."""
    from ctrlsum.stats.pairs import compare_systems
    from ctrlsum.stats.ratings import ScoreArrays
    from ctrlsum.stats.scales import measurement_of
    from ctrlsum.stats.simulation import Simulation

    simulation = Simulation(**settings)
    counts = {"raters": [0, 0], "panel": [0, 0]}
    for seed in range(studies):
        scores = ScoreArrays.of(simulation.ratings(seed))
        pairs = compare_systems(scores, scores.systems, measurement_of("ordinal"))
        # One pair is judged by its interval, since a corrected p would flatter the test.
        first = pairs[0]
        counts["raters"][0] += not first.low <= 0 <= first.high
        counts["panel"][0] += not first.low_panel <= 0 <= first.high_panel
        counts["raters"][1] += any(pair.significant for pair in pairs)
        counts["panel"][1] += any(pair.p_panel < 0.05 for pair in pairs)
    return {test: (one / studies, family / studies) for test, (one, family) in counts.items()}


def families(studies: int) -> list[float]:
    """Each test under its own null, for three raters on 100 items. System 0 is the most divisive."""
    header("Systems", "Taste SD", "Any raters: a pair", "Any pair", "These raters: a pair", "Any pair")
    false = []
    for systems in (2, 5, 16):
        tastes: dict[str, dict[str, Any]] = {
            "0.3 for all": {"taste_sd": 0.3},
            "1 for one, 0.1 for the rest": {"taste_sd": 0.1, "divisive": [1.0]},
        }
        if systems > 2:
            tastes["0.6 for a third, 0.1 for the rest"] = {
                "taste_sd": 0.1,
                "divisive": [0.6] * round(systems / 3),
            }
        for name, taste in tastes.items():
            study = {"means": (3,) * systems, **taste}
            for_raters = false_positives(studies, **study)["raters"]
            # Rounding would move the panel's true means apart, so its null has unrounded scores.
            for_panel = false_positives(studies, **study, fair_panel=True, scale=None)["panel"]
            row(systems, name, *for_raters, *for_panel)
            false += [*for_raters, *for_panel]
    return false


def summeval(studies: int) -> None:
    """The pairs that each test tells apart among SummEval's 16 systems, by its three experts."""
    import pandas

    from ctrlsum.stats import analyze_each

    if not RATINGS.exists():
        print("\nSkipped SummEval: it needs ../shared/data/ratings.")
        return
    frame = pandas.read_csv(RATINGS / "judges_summeval.csv")
    header("Criterion", "Any raters", "These raters")
    for criterion, analysis in analyze_each(frame[frame["kind"] == "human"]).items():
        by_panel = sum(pair.p_panel is not None and pair.p_panel < 0.05 for pair in analysis.pairs)
        row(criterion, sum(pair.significant for pair in analysis.pairs), by_panel)


def advice(studies: int) -> None:
    """How often a study of the advised size settles a pair that differs as much as it looked."""
    from dataclasses import replace

    from ctrlsum.stats import analyze
    from ctrlsum.stats.simulation import Simulation

    header("Taste SD", "Studies that got advice", "Settled after it")
    for taste in (0.1, 0.2, 0.4):
        first_study = Simulation(means=(3, 3.4), taste_sd=taste, scale=None)
        settled = []
        for seed in range(studies):
            analysis = analyze(first_study.ratings(seed))
            if not analysis.advice or not (step := analysis.advice[0]).screens:
                continue
            second_study = replace(
                first_study,
                raters=3 + step.raters,
                items=100 + step.new_items,
                means=(3, 3 + analysis.pairs[0].difference),
            )
            # The same seed would draw other raters for a study of another size, so all are drawn afresh.
            ratings = [
                rating
                for rating in second_study.ratings(studies + seed)
                if _is_advised(int(rating.rater), int(rating.item), step)
            ]
            settled.append(analyze(ratings).pairs[0].significant)
        row(str(taste), len(settled), sum(settled) / max(1, len(settled)))


def _is_advised(rater: int, item: int, step: Any) -> bool:
    """Whether this screen is in the first study, of three raters and 100 items, or in the advised work."""
    if item >= 100:
        return (rater - 3 * item) % (3 + step.raters) < 3
    return rater < 3 or (item - (rater - 3) * step.items_each) % 100 < step.items_each


def planner(studies: int) -> None:
    """Planned power beside the power of `analyze`, on unrounded scores and three ratings an item."""
    from ctrlsum.stats import plan

    header("Raters", "Items", "Difference", "Planned", "Simulated, even loads", "Simulated, uneven loads")
    for raters, items, gap in ((3, 100, 0.5), (3, 100, 1.0), (6, 50, 0.5), (6, 200, 0.5), (30, 100, 0.3)):
        size = {"raters": raters, "items": items, "ratings_per_item": 3}
        power = plan(**size, difference=gap, seconds_per_screen=60, hourly_wage=12).power
        found = (
            rates(studies, design=d, **size, means=(0, gap), scale=None)[0] for d in ("nested", "ragged")
        )
        row(raters, items, str(gap), power, *found)


def components(studies: int) -> None:
    """The planner's defaults: standard deviations on a 1-5 scale, over all pairs of systems."""
    import numpy as np

    from ctrlsum.stats.inference import variance_components
    from ctrlsum.stats.ratings import Rating, ScoreArrays

    if not RATINGS.exists():
        print("\nSkipped the variance components: they need ../shared/data/ratings.")
        return
    likert = csv.DictReader((RATINGS / "coherence_likert.csv").read_text("utf-8").splitlines())
    sets = {
        "Steen and Markert, coherence (1-7, rescaled)": [
            Rating(r["document"], r["annotator"], r["system"], float(r["score"]) * 4 / 6) for r in likert
        ]
    }
    summeval = [json.loads(line) for line in (RATINGS / "summeval_ratings.jsonl").read_bytes().splitlines()]
    for criterion in ("coherence", "consistency", "fluency", "relevance"):
        sets[f"SummEval experts, {criterion}"] = [
            Rating(r["id"], str(expert), r["model_id"], scores[criterion])
            for r in summeval
            for expert, scores in enumerate(r["expert_annotations"])
        ]
    variances = {}
    for name, ratings in sets.items():
        sheet = ScoreArrays.of(ratings)
        first = sheet.system == 0  # in these sets every screen holds every system
        pairs = itertools.combinations(sheet.score.reshape(len(sheet.systems), -1), 2)
        found = [variance_components(a - b, sheet.rater[first], sheet.item[first]) for a, b in pairs]
        variances[name] = np.mean(found, axis=0) / 2
    variances["Default: root of the mean variance"] = np.mean(list(variances.values()), axis=0)
    header("Ratings", "taste_sd", "item_sd", "noise_sd")
    for name, variance in variances.items():
        row(name, *(f"{sd:.2f}" for sd in np.sqrt(variance)))


def speed(studies: int) -> None:
    """`analyze` on 38,400 ratings, and on about 100,000."""
    from ctrlsum.stats import analyze
    from ctrlsum.stats.simulation import Simulation

    header("Design", "Systems", "Raters", "Ratings", "Seconds")
    for design, systems, raters, items in (
        ("crossed", 16, 24, 100),
        ("ragged", 2, 300, 16_667),
        ("ragged", 12, 300, 2_778),
        ("ragged", 100, 30, 334),
        ("between", 12, 120, 834),
    ):
        ratings = Simulation(design, raters, items, means=(3,) * systems).ratings(0)
        start = time.perf_counter()
        analyze(ratings)
        row(design, systems, raters, f"{len(ratings):,}", f"{time.perf_counter() - start:.1f}")


def main() -> None:
    parts = {
        part.__name__: part
        for part in (errors, stress, families, summeval, advice, planner, components, speed)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}; errors by default")
    parser.add_argument("--studies", type=int, default=1000, help="simulated studies for each figure")
    options = parser.parse_args()
    if options.studies < 1 or not set(options.parts) <= set(parts):
        parser.error(f"give at least one study, and parts from: {', '.join(parts)}")
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sys.path.insert(0, str(ROOT))
    false = [rate for name in options.parts or ["errors"] for rate in parts[name](options.studies) or []]
    if false:
        print(f"\nHighest false-positive rate: {max(false):.1%}; the limit is {LIMIT:.0%}.")
        sys.exit(max(false) > LIMIT)


if __name__ == "__main__":
    main()
