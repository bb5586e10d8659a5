"""Measures the statistics of side-by-side choices on simulated studies whose truth is known.

Run `python benchmarks/side_by_side.py [PART ...] [--studies N]`.
It fails if intervals cover under 93%, or if a false-positive rate is over 7%.
"""

import argparse
import csv
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from ctrlsum.stats import Choice, analyze_choices, plan_choices
from ctrlsum.stats.choices.simulation import ChoiceSimulation

PREFERENCES = Path(__file__).resolve().parents[2] / "shared" / "data" / "ratings" / "preferences.csv"
LEAST_COVERAGE, MOST_FALSE_POSITIVES = 0.93, 0.07
# System 1 mostly meets the best system, and system 3 mostly the worst, so 3 has the higher win rate.
UNEVEN: dict[str, Any] = {
    "strengths": (1.2, 0.5, 0.0, -0.5, -1.2),
    "schedule": {(0, 1): 8, (3, 4): 8, (1, 2): 2, (2, 3): 2, (0, 2): 1, (2, 4): 1, (1, 3): 1},
    "items": 200,
}
PANELS: dict[str, dict[str, Any]] = {
    "30 raters": {"raters": 30},
    "6 raters": {"raters": 6},
    "6 raters of strong taste, uneven loads": {
        "raters": 6,
        "taste": 0.3,
        "ragged": True,
        "ratings_per_item": 2,
    },
    "3 raters of strong taste": {"raters": 3, "taste": 0.3},
}
EQUAL: dict[str, dict[str, Any]] = {
    **PANELS,
    "2 raters of strong taste": {"raters": 2, "ratings_per_item": 2, "taste": 0.3},
    "3 raters, 10 items": {"raters": 3, "items": 10},
    "30 raters, 5 items": {"raters": 30, "items": 5, "ratings_per_item": 30},
    "5 systems, uneven schedule, 6 raters of strong taste": UNEVEN | {"strengths": (0,) * 5, "taste": 0.3},
    "5 systems, best-worst, 10 raters": {"strengths": (0,) * 5, "shown": 4, "raters": 10, "items": 40},
}


def row(*cells: object) -> None:
    print("|", " | ".join(f"{c:.1%}" if isinstance(c, float) else str(c) for c in cells), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def recovery(studies: int) -> bool:
    header("Raters", "Win rates in order", "Strengths in order", "Largest bias", "Coverage", "Least coverage")
    passed = True
    for name, panel in PANELS.items():
        simulation = ChoiceSimulation(**UNEVEN, **panel)
        truth = simulation.true_strengths()
        by_wins, by_strength, errors, covered = [], [], [], []
        for seed in range(studies):
            systems = analyze_choices(simulation.choices(seed)).systems
            by_strength.append(list(systems) == list(truth))
            by_wins.append(sorted(systems, key=lambda each: -systems[each].win_rate) == list(truth))
            errors.append([systems[each].strength - true for each, true in truth.items()])
            # A missing interval counts as a miss.
            ends = [(systems[each].low, true, systems[each].high) for each, true in truth.items()]
            covered.append(
                [low is not None and high is not None and low <= x <= high for low, x, high in ends]
            )
        bias = np.abs(np.mean(errors, axis=0)).max()
        coverage = np.mean(covered, axis=0)
        row(name, np.mean(by_wins), np.mean(by_strength), f"{bias:.2f}", coverage.mean(), coverage.min())
        passed = passed and coverage.min() >= LEAST_COVERAGE
    return passed


def false_positives(studies: int) -> bool:
    header("Equal systems", "Any raters", "These raters", "First-summary bias")
    passed = True
    for name, settings in EQUAL.items():
        any_raters, these_raters, first = [], [], []
        for seed in range(studies):
            analysis = analyze_choices(ChoiceSimulation(**settings).choices(seed))
            any_raters.append(any(pair.significant for pair in analysis.pairs))
            first.append((analysis.biases["first"].p or 1) < 0.05)
            if not settings.get("ragged"):
                pairs = analyze_choices(ChoiceSimulation(**settings, fair_panel=True).choices(seed)).pairs
                these_raters.append(any((pair.p_panel or 1) < 0.05 for pair in pairs))
        # With uneven loads the busiest rater's taste is the panel's, so the systems are not equal for it.
        rates = [float(np.mean(each)) if each else "" for each in (any_raters, these_raters, first)]
        row(name, *rates)
        passed = passed and all(rate <= MOST_FALSE_POSITIVES for rate in rates if isinstance(rate, float))
    return passed


def planner(studies: int) -> bool:
    header("Study", "Planned power", "Simulated")
    plans = {
        "2 systems, 6 raters, 100 items": (2, 2, 1, 6, 100),
        "4 systems, 2 pairs an item, 12 raters, 100 items": (4, 2, 2, 12, 100),
        "4 systems, best-worst, 12 raters, 60 items": (4, 4, 1, 12, 60),
    }
    for name, (systems, shown, screens, raters, items) in plans.items():
        # The first two systems differ by a win rate of 65%. The variances are the planner's.
        gap, ties = 0.62, 0.0
        strengths = [gap / 2, -gap / 2, *[0.0] * (systems - 2)]
        simulation = ChoiceSimulation(strengths, raters, items, 3, screens, shown, 0.055, 0.51, ties)
        found = []
        for seed in range(studies):
            pairs = analyze_choices(simulation.choices(seed)).pairs
            found.append(any(pair.significant for pair in pairs if (pair.a, pair.b) == ("0", "1")))
        sizes = {
            "systems": systems,
            "shown": shown,
            "screens_per_item": screens,
            "raters": raters,
            "items": items,
        }
        planned = plan_choices(
            **sizes, ratings_per_item=3, win_share=0.65, tie_share=ties, seconds_per_screen=60, hourly_wage=12
        )
        row(name, planned.power, np.mean(found))
    return True


def real(studies: int) -> bool:
    if not PREFERENCES.exists():
        print(f"\nSkipped: there is no {PREFERENCES.name}.")
        return True
    with PREFERENCES.open(encoding="utf-8") as file:
        rows = [each | {"winner": None} if each["winner"] == "tie" else each for each in csv.DictReader(file)]
    print(f"\n{analyze_choices([Choice(**each) for each in rows]).conclusion}")  # type: ignore[arg-type]
    return True


def speed(studies: int) -> bool:
    header("Choices", "Systems", "Raters", "Seconds")
    for systems, items, raters in ((2, 33_334, 30), (9, 33_334, 30), (50, 10_000, 1000)):
        choices = ChoiceSimulation(np.linspace(1, -1, systems).tolist(), raters, items).choices(0)
        start = time.process_time()
        analyze_choices(choices)
        row(f"{len(choices):,}", systems, raters, f"{time.process_time() - start:.1f}")
    return True


PARTS = {
    "recovery": recovery,
    "false-positives": false_positives,
    "planner": planner,
    "real": real,
    "speed": speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of: {', '.join(PARTS)}")
    parser.add_argument("--studies", type=int, default=500)
    options = parser.parse_args()
    passed = [PARTS[name](options.studies) for name in options.parts or PARTS]
    sys.exit(0 if all(passed) else "A target was missed.")


if __name__ == "__main__":
    main()
