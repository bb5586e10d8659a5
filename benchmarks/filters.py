"""Measure the quality checks on labelled NEWTS summaries and on injected faults."""

import argparse
import csv
import os
import resource
import time
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from scipy.optimize import minimize
from spoiling import FAULTS

from ctrlsum.checks import CHECKS, POLICIES, Attempt, Finding, TopicBrief, grounding, live_marks
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.neural.audit import audit, seed_topics
from ctrlsum.neural.checker import Checker

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "newts"
LABELS = ("ungrounded", "garbled", "borderline", "ok")
# The labels ignore the first two rules, and benchmarks/faithfulness.py measures the third.
JUDGED = [name for name in CHECKS if name not in ("length", "copy", "faithfulness")]
# The share of good summaries that each fitted threshold was set to flag.
ALLOWANCE = {"grounding": 0.03, "language": 0.015, "topic": 0.015}


class Remembering(Checker):
    """Runs each model once on a text, however many policies and faults bring it back."""

    def remember(self) -> None:
        embed = cache(self._embedder.embed)
        self._embedder.embed = lambda texts: embed(tuple(texts))
        self._recognizer.entities = cache(self._recognizer.entities)
        self._language.surprisal = cache(self._language.surprisal)


def read(data: Path, labels: Path) -> tuple[list[Attempt], np.ndarray]:
    """The attempts, and a label for each summary in turn."""
    with data.open(encoding="utf-8", newline="") as rows, labels.open(encoding="utf-8", newline="") as marks:
        label = {(row["AssignmentId"], row["which"]): row["label"] for row in csv.DictReader(marks)}
        attempts = []
        found = []
        for row in csv.DictReader(rows):
            first, second = (
                TopicBrief(int(row[f"tid{which}"]), row[f"words{which}"], row[f"phrases{which}"])
                for which in "12"
            )
            attempts.append(Attempt(row["article"], (first, second), (row["summary1"], row["summary2"])))
            found += [label.get((row["AssignmentId"], which), "") for which in "12"]
    return attempts, np.array(found)


def hit(summaries: Sequence[list[Finding]], names: Collection[str], only_fail: bool = False) -> np.ndarray:
    """For each summary, whether one of the named checks flagged or failed it."""
    outcomes = ("fail",) if only_fail else ("flag", "fail")
    return np.array(
        [
            any(finding.name in names and finding.outcome in outcomes for finding in found)
            for found in summaries
        ]
    )


def share(hits: np.ndarray) -> str:
    return f"{hits.mean():.1%} ({hits.sum()})" if len(hits) else "-"


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def peak_memory() -> str:
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"


def speed(attempts: Sequence[Attempt], checker: Checker) -> None:
    """What the checks worker does: one submission at a time, with the article's features at hand."""
    topic_model = seed_topics(attempts)
    times = []
    for attempt in attempts[:41]:
        clock = [time.perf_counter()]
        features = checker.article_features(attempt.article)
        clock.append(time.perf_counter())
        checker.check(attempt, POLICIES["default"], topic_model, features)
        clock.append(time.perf_counter())
        live_marks(attempt.summaries[0], attempt.article)
        times.append(np.diff([*clock, time.perf_counter()]))
    quantiles = np.quantile(times[1:], [0.5, 0.95], axis=0).T * 1000
    steps = ("Article features, once", "Checking a submission", "Live marks")
    rows = [
        (step, f"{median:.0f} ms", f"{slow:.0f} ms")
        for step, (median, slow) in zip(steps, quantiles, strict=True)
    ]
    table(["Step", "Median", "95th percentile"], rows)
    print(
        f"Peak memory with warm models: {peak_memory()}. Load average: {os.getloadavg()[0]:.1f}\n", flush=True
    )


def logistic(signals: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each signal's weight in a ridge logistic regression."""
    spread = signals.std(axis=0)
    sign = np.where(truth, 1, -1)
    standardised = (signals - signals.mean(axis=0)) / spread

    def loss(parameters: np.ndarray) -> float:
        intercept = parameters[0]
        weights = parameters[1:]
        return np.logaddexp(0, -sign * (standardised @ weights + intercept)).sum() + 0.3 * weights @ weights

    return minimize(loss, np.zeros(signals.shape[1] + 1)).x[1:] / spread


def cross_validate(
    attempts: Sequence[Attempt], labels: np.ndarray, found: Sequence[list[Finding]], checker: Checker
) -> tuple[np.ndarray, np.ndarray]:
    """Stopped and failed, with the grounding weights and three checks' thresholds refitted without the fold.

    Ten folds, by article. A check flags its allowance of the other folds' good summaries, and fails what
    scores above them all.
    """
    topic_model = seed_topics(attempts)
    readings = [checker.read(attempt, topic_model) for attempt in attempts]
    cases = [
        CheckedSummary(attempt, which, pair)
        for attempt, pair in zip(attempts, readings, strict=True)
        for which in (0, 1)
    ]
    signals = np.array([grounding.signals(case) if case.sentences else (0, 0, 0) for case in cases])
    findings = [finding for of_summary in found for finding in of_summary]
    scores = {
        name: np.array([finding.score or 0 for finding in findings if finding.name == name])
        for name in ALLOWANCE
    }
    articles = sorted({attempt.article for attempt in attempts})
    Random(0).shuffle(articles)
    folds = np.array([articles.index(case.attempt.article) % 10 for case in cases])
    fixed = set(JUDGED) - set(ALLOWANCE)
    stopped = hit(found, fixed)
    failed = hit(found, {*fixed, "topic"}, only_fail=True)
    for fold in range(10):
        held = folds == fold
        good = (folds != fold) & (labels == "ok")
        seen = good | (~held & (labels == "ungrounded"))
        scores["grounding"] = signals @ logistic(signals[seen], labels[seen] == "ungrounded")
        for name, score in scores.items():
            stopped |= held & (score > np.quantile(score[good], 1 - ALLOWANCE[name]))
            if name != "topic":
                failed |= held & (score > score[good].max())
    return stopped, failed


def labelled(attempts: Sequence[Attempt], labels: np.ndarray, checker: Checker) -> None:
    start = time.perf_counter()
    ours = [found for pair in audit(attempts, POLICIES["default"], checker=checker) for found in pair]
    print(f"Audit of {len(attempts)} rows: {time.perf_counter() - start:.0f} s, peak {peak_memory()}\n")
    paper = [found for pair in audit(attempts, POLICIES["paper"], checker=checker) for found in pair]
    columns = {"Stopped": hit(ours, JUDGED), "Failed": hit(ours, JUDGED, only_fail=True)}
    columns["Stopped, cross-validated"], columns["Failed, cross-validated"] = cross_validate(
        attempts, labels, ours, checker
    )
    columns["Paper's policy, stopped"] = hit(paper, JUDGED)
    rows = [
        (name, sum(labels == name), *(share(column[labels == name]) for column in columns.values()))
        for name in LABELS
    ]
    table(["Label", "Summaries", *columns], rows)
    by_check = [
        (check, *(share(hit(ours, {check})[labels == label]) for label in LABELS)) for check in CHECKS
    ]
    table(["Stopped by", *LABELS], by_check)


def injected(good: Sequence[Attempt], count: int, checker: Checker) -> None:
    rows = []
    for name, (fault, checks) in FAULTS.items():
        random = Random(name)
        made = [fault(attempt, good, random) for attempt in random.sample(good, len(good))]
        spoilt = [attempt for attempt in made if attempt][:count]
        ours, paper = (
            [first for first, _ in audit(spoilt, POLICIES[policy], checker=checker)]
            for policy in ("default", "paper")
        )
        credited = ", ".join(sorted(checks))
        rows.append((name, len(spoilt), credited, share(hit(ours, checks)), share(hit(paper, checks))))
    table(["Fault", "Summaries", "Checks counted", "Stopped", "Paper's policy"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA / "dev.csv")
    parser.add_argument("labels", nargs="?", type=Path, default=DATA / "dev_labels.csv")
    parser.add_argument("--faults", type=int, default=150, help="summaries to spoil with each fault")
    parser.add_argument("--speed-only", action="store_true")
    args = parser.parse_args()
    attempts, labels = read(args.data, args.labels)
    checker = Remembering()
    speed(attempts, checker)
    if not args.speed_only:
        checker.remember()
        labelled(attempts, labels, checker)
        pairs = zip(attempts, labels.reshape(-1, 2), strict=True)
        injected([attempt for attempt, pair in pairs if set(pair) == {"ok"}], args.faults, checker)


if __name__ == "__main__":
    main()
