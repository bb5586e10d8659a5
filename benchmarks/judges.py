"""Whether intervals that are corrected by people cover the truth when the judge is wrong.

Run `python benchmarks/judges.py [simulated] [summeval] [--studies N]`. It fails if a simulation covers less
than 93%.
"""

import argparse
import csv
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ctrlsum.stats.judges.correction import Corrected, corrected_mean

RATINGS = Path(__file__).resolve().parents[2] / "shared" / "data" / "ratings" / "judges_summeval.csv"
LEAST = 0.93
POPULATION = 200_000
JUDGED = 500
Scores = tuple[np.ndarray, np.ndarray]


def on_scale(values: np.ndarray) -> np.ndarray:
    return np.clip(values.round(), 1, 5)


def population(mean: float, judge: Callable[[np.ndarray, np.ndarray], np.ndarray], seed: int) -> Scores:
    """Each item's mean of three people's scores, and the judge's score."""
    chance = np.random.default_rng(seed)
    worth = chance.normal(mean, 0.9, POPULATION)
    people = on_scale(worth + chance.normal(0, 0.5, (3, POPULATION))).mean(axis=0)
    return people, on_scale(judge(worth, chance.normal(size=POPULATION)))


def cases() -> Iterator[tuple[str, Scores, tuple[float, float]]]:
    lenient = population(3, lambda worth, noise: worth + 1 + 0.4 * noise, 0)
    yield "Lenient by a point", lenient, (1, 5)
    yield "Unrelated to people", population(3, lambda worth, noise: 4 + noise, 1), (1, 5)
    yield (
        "Harsh, on mostly top scores",
        population(5.5, lambda worth, noise: worth - 1.5 + 0.5 * noise, 2),
        (1, 5),
    )
    yield "Yes or no, too often yes", ((lenient[0] > 2) * 1.0, (lenient[1] > 2) * 1.0), (0, 1)
    better = population(3.3, lambda worth, noise: worth - 0.5 + 0.4 * noise, 3)
    yield "A difference, the wrong way round", (better[0] - lenient[0], better[1] - lenient[1]), (-4, 4)


def trial(
    scores: Scores, bounds: tuple[float, float], sample: int, judged: int, chance: np.random.Generator
) -> Corrected:
    drawn = chance.integers(len(scores[0]), size=judged)
    people, judge = (each[drawn] for each in scores)
    names = list(map(str, range(judged)))
    return corrected_mean(
        dict(zip(names[:sample], people, strict=False)), dict(zip(names, judge, strict=True)), bounds
    )


def figures(trials: list[tuple[Corrected, float]]) -> tuple[float, ...]:
    """The coverage of the corrected, the people's and the judge's intervals, and the width saved."""
    ways = ("corrected", "people", "judge")
    ends = {
        way: np.array([(getattr(each, way).low, getattr(each, way).high) for each, _ in trials])
        for way in ways
    }
    truth = np.array([value for _, value in trials])
    covered = [np.mean((ends[way][:, 0] <= truth) & (truth <= ends[way][:, 1])) for way in ways]
    return *covered, 1 - np.diff(ends["corrected"]).mean() / np.diff(ends["people"]).mean()


def row(*cells: object) -> None:
    print("|", " | ".join(f"{c:.1%}" if isinstance(c, float) else str(c) for c in cells), "|", flush=True)


def simulated(studies: int) -> list[float]:
    row("Judge", "People's items", "Corrected", "People alone", "Judge alone", "Narrower by")
    coverages = []
    for name, scores, bounds in cases():
        for sample in (20, 50):
            chance, truth = np.random.default_rng(sample), scores[0].mean()
            found = figures([(trial(scores, bounds, sample, JUDGED, chance), truth) for _ in range(studies)])
            row(name, sample, *found)
            coverages.append(found[0])
    return coverages


def summeval(studies: int) -> list[float]:
    """Each system's 100 articles stand for all. GPT-4o rates 500 drawn from them, and the experts 50."""
    given: dict[tuple[str, str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with RATINGS.open() as file:
        for each in csv.DictReader(file):
            who = "people" if each["kind"] == "human" else each["rater"]
            given[each["criterion"], each["system"], who][each["item"]].append(float(each["score"]))
    row("Criterion", "Corrected", "People alone", "Judge alone", "Narrower by")
    systems, chance = sorted({system for _, system, _ in given}), np.random.default_rng(0)
    for criterion in sorted({criterion for criterion, _, _ in given}):
        trials = []
        for system in systems:
            people, judge = (
                np.array([np.mean(scores) for _, scores in sorted(given[criterion, system, who].items())])
                for who in ("people", "gpt-4o")
            )
            for _ in range(max(1, studies // len(systems))):
                trials.append((trial((people, judge), (1, 5), 50, JUDGED, chance), people.mean()))
        row(criterion, *figures(trials))
    return []


def main() -> None:
    parts = {part.__name__: part for part in (simulated, summeval)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}; both by default")
    parser.add_argument("--studies", type=int, default=2000)
    options = parser.parse_args()
    coverages = [share for name in options.parts or parts for share in parts[name](options.studies)]
    sys.exit(int(min(coverages, default=1) < LEAST))


if __name__ == "__main__":
    main()
