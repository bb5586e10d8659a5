"""Measure the quality checks on labelled NEWTS summaries and on injected faults."""

import argparse
import csv
import json
import os
import resource
import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel
from remembering import Remembering
from scipy.optimize import minimize
from spoiling import FAULTS, swapped_topics, unrelated_topic

from ctrlsum.checks import (
    CHECKS,
    POLICIES,
    Attempt,
    CheckedSummary,
    Finding,
    Length,
    Policy,
    TopicBrief,
    grounding,
    live_findings,
    topic,
)
from ctrlsum.neural.audit import audit, seed_topics
from ctrlsum.neural.checker import Checker
from ctrlsum.text import sentences, words

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
DEFAULT = POLICIES["default"]
# The entailment model is slow, so it is left out where its check is not counted.
QUICK = Policy("quick", {name: DEFAULT.rules[name] for name in CHECKS if name != "faithfulness"}, ignored=())
# The labels ignore the length rule.
JUDGED = [name for name in CHECKS if name != "length"]
OWN_WORDS = "ok, in own words"
# The share of sound summaries that each fitted threshold was set to flag.
ALLOWANCE = {"grounding": 0.015, "language": 0.01, "off topic": 0.012, "swapped": 0.02}
FOLDS = 10
PARTS = ("speed", "labelled", "freelance", "topics", "faults")


def read(data: Path) -> dict[str, Attempt]:
    """The attempts, by assignment or else by row."""
    attempts = {}
    with data.open(encoding="utf-8", newline="") as rows:
        for number, row in enumerate(csv.DictReader(rows)):
            topics = tuple(
                TopicBrief(int(row[f"tid{which}"]), row[f"words{which}"], row[f"phrases{which}"])
                for which in "12"
            )
            summaries = (row["summary1"], row["summary2"])
            attempts[row["AssignmentId"] or str(number)] = Attempt(row["article"], topics, summaries)
    return attempts


def read_labels(file: Path, assignments: Collection[str]) -> np.ndarray:
    """A label for each summary in turn."""
    with file.open(encoding="utf-8", newline="") as rows:
        label = {(row["AssignmentId"], row["which"]): row["label"] for row in csv.DictReader(rows)}
    return np.array([label.get((assignment, which), "") for assignment in assignments for which in "12"])


def in_own_words(summary: str, article: str) -> bool:
    """Whether no sentence is 70% the same as one of the article's, by the words that both have in order."""
    ours, theirs = ([words(sentence) for sentence in sentences(text)] for text in (summary, article))
    return process.cdist(ours, theirs, scorer=Indel.normalized_similarity).max(initial=0) < 0.7


def folds_of(attempts: Sequence[Attempt]) -> np.ndarray:
    """The fold of each summary. An article is in only one."""
    articles = sorted({attempt.article for attempt in attempts})
    Random(0).shuffle(articles)
    return np.array([articles.index(each.article) % FOLDS for each in attempts for _ in each.summaries])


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
        checker.check(attempt, DEFAULT, topic_model, features)
        clock.append(time.perf_counter())
        live_findings(attempt.summaries[0], attempt.article, DEFAULT, Length(), "en")
        times.append(np.diff([*clock, time.perf_counter()]))
    quantiles = np.quantile(times[1:], [0.5, 0.95], axis=0).T * 1000
    steps = ("Article features, once", "Checking a submission", "Live findings")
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


def cases_of(attempts: Sequence[Attempt], checker: Checker) -> list[CheckedSummary]:
    """Each summary with what `topic` and `grounding` read of it."""
    topic_model = seed_topics(attempts)
    cases = []
    for attempt in attempts:
        readings = checker._read_meaning(attempt, topic_model, None)
        cases += [CheckedSummary(attempt, which, readings) for which in range(len(readings))]
    return cases


def topic_doubts(cases: Sequence[CheckedSummary]) -> dict[str, np.ndarray]:
    return {
        "off topic": np.array([-topic.evidence(case) for case in cases]),
        "swapped": np.array([topic.gain_from_swapping(case, 1 - case.which) for case in cases]),
    }


def over_allowance(
    name: str, scores: np.ndarray, of_sound: np.ndarray, is_sound: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """Whether each score is over the threshold that flags its share of the other folds' sound ones."""
    thresholds = [
        np.quantile(of_sound[is_sound & (folds != fold)], 1 - ALLOWANCE[name]) for fold in range(FOLDS)
    ]
    return scores > np.array(thresholds)[folds]


def cross_validate(
    attempts: Sequence[Attempt],
    groups: dict[str, np.ndarray],
    found: Sequence[list[Finding]],
    checker: Checker,
) -> np.ndarray:
    """Which are stopped, with grounding's weights and three checks' thresholds refitted without the fold."""
    cases = cases_of(attempts, checker)
    folds = folds_of(attempts)
    sound = groups[OWN_WORDS]
    stopped = hit(found, set(JUDGED) - {"grounding", "language", "topic"})
    language = np.array([each.score or 0 for of_one in found for each in of_one if each.name == "language"])
    stopped |= over_allowance("language", language, language, sound, folds)
    for name, scores in topic_doubts(cases).items():
        stopped |= over_allowance(name, scores, scores, groups["ok"], folds)
    signals = np.array([grounding.signals(case) for case in cases])
    for fold in range(FOLDS):
        seen = (folds != fold) & (sound | groups["ungrounded"])
        scores = signals @ logistic(signals[seen], groups["ungrounded"][seen])
        stopped |= (folds == fold) & over_allowance("grounding", scores, scores, sound, folds)
    return stopped


def with_faithfulness(
    attempts: Sequence[Attempt], found: list[list[Finding]], wanted: np.ndarray, checker: Checker
) -> None:
    """Add the slow check's finding to those of the wanted summaries."""
    summaries = [(attempt.article, summary) for attempt in attempts for summary in attempt.summaries]
    for index in np.flatnonzero(wanted):
        article, summary = summaries[index]
        (findings,) = checker.check(Attempt(article, (), (summary,)), DEFAULT)
        found[index] += [finding for finding in findings if finding.name == "faithfulness"]


def labelled(attempts: Sequence[Attempt], labels: np.ndarray, checker: Checker) -> None:
    own_words = np.array([in_own_words(text, each.article) for each in attempts for text in each.summaries])
    groups = {name: labels == name for name in ("ok", "ungrounded", "garbled")}
    groups[OWN_WORDS] = groups["ok"] & own_words
    shown = {name: groups[name] for name in (OWN_WORDS, "ungrounded", "garbled")}
    ours = [found for pair in audit(attempts, QUICK, checker=checker) for found in pair]
    with_faithfulness(attempts, ours, np.any(list(shown.values()), axis=0), checker)
    paper = [found for pair in audit(attempts, POLICIES["paper"], checker=checker) for found in pair]
    rejected = hit(ours, JUDGED, only_fail=True)
    columns = {
        "Rejected": rejected,
        "Held": hit(ours, JUDGED) & ~rejected,
        "Stopped": hit(ours, JUDGED),
        "Stopped, cross-validated": cross_validate(attempts, groups, ours, checker),
        "Stopped by the paper's policy": hit(paper, JUDGED),
    }
    rows = [
        (name, group.sum(), *(share(column[group]) for column in columns.values()))
        for name, group in shown.items()
    ]
    table(["Label", "Summaries", *columns], rows)
    by_check = [(check, *(share(hit(ours, {check})[group]) for group in shown.values())) for check in CHECKS]
    table(["Stopped by", *shown], by_check)
    print(
        f"Of all {groups['ok'].sum()} ok summaries, copy fails {share(hit(ours, {'copy'})[groups['ok']])}.\n"
    )


def freelance(checker: Checker) -> None:
    """Honest work under a task with no topic. The writers were asked for about 50 words."""
    lines = (DATA / "crowd" / "freelance_summaries_dev.jsonl").read_text("utf-8").splitlines()
    length = Length("words", 25, 75)
    attempts = [
        Attempt(row["article"], (), (row["summary"],), length=length) for row in map(json.loads, lines)
    ]
    found = [findings for (findings,) in audit(attempts, DEFAULT, checker=checker)]
    rejected = hit(found, JUDGED, only_fail=True)
    rows = [("Rejected", share(rejected)), ("Held", share(hit(found, JUDGED) & ~rejected))]
    rows += [(f"Stopped by {check}", share(hit(found, {check}))) for check in CHECKS]
    table([f"Of {len(found)} freelance summaries", "Share"], rows)


def as_typed(attempt: Attempt, phrase_count: int | None) -> Attempt:
    """The attempt as if a researcher had typed the first phrases of each topic."""
    typed = [",".join(each.phrases.split(",")[:phrase_count]) for each in attempt.topics]
    return replace(attempt, topics=tuple(TopicBrief(0, "", phrases) for phrases in typed))


def topics(name: str, attempts: Sequence[Attempt], is_sound: np.ndarray, checker: Checker) -> None:
    """The topic check alone: on sound summaries, on sound pairs swapped, and with an unrelated topic."""
    random = Random(0)
    is_first = np.arange(len(is_sound)) % 2 == 0
    both_sound = is_sound.reshape(-1, 2).all(axis=1).repeat(2)
    trials = [
        (attempts, is_sound),
        ([swapped_topics(each, attempts, random) for each in attempts], both_sound & is_first),
        ([unrelated_topic(each, attempts, random) for each in attempts], is_sound & is_first),
    ]
    forms = {
        "LDA topics": lambda attempt: attempt,
        "Typed: all the phrases": lambda attempt: as_typed(attempt, None),
        "Typed: one phrase": lambda attempt: as_typed(attempt, 1),
    }
    folds = folds_of(attempts)
    rows = []
    for form, change in forms.items():
        all_cases = [cases_of([change(each) for each in tried], checker) for tried, _ in trials]
        stopped = [np.array([topic.measure(case).score >= 1 for case in cases]) for cases in all_cases]
        rows.append(
            (form, *(share(hits[counted]) for hits, (_, counted) in zip(stopped, trials, strict=True)))
        )
        if form != "LDA topics":
            continue
        doubts = [topic_doubts(cases) for cases in all_cases]
        refitted = [
            np.any(
                [over_allowance(sign, each[sign], doubts[0][sign], is_sound, folds) for sign in each], axis=0
            )
            for each in doubts
        ]
        shares = [share(hits[counted]) for hits, (_, counted) in zip(refitted, trials, strict=True)]
        rows.append(("LDA topics, cross-validated", *shares))
    sizes = [counted.sum() for _, counted in trials]
    table([name, f"As written ({sizes[0]})", f"Swapped ({sizes[1]})", f"Unrelated topic ({sizes[2]})"], rows)


def injected(good: Sequence[Attempt], count: int, checker: Checker) -> None:
    rows = []
    for name, (fault, checks) in FAULTS.items():
        random = Random(name)
        made = [fault(attempt, good, random) for attempt in random.sample(good, len(good))]
        spoilt = [attempt for attempt in made if attempt][:count]
        ours, paper = (
            [first for first, _ in audit(spoilt, policy, checker=checker)]
            for policy in (QUICK, POLICIES["paper"])
        )
        credited = ", ".join(sorted(checks))
        rows.append((name, len(spoilt), credited, share(hit(ours, checks)), share(hit(paper, checks))))
    table(["Fault", "Summaries", "Checks counted", "Stopped", "Paper's policy"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA / "newts" / "dev.csv")
    parser.add_argument("labels", nargs="?", type=Path, default=DATA / "newts" / "dev_labels.csv")
    parser.add_argument("--faults", type=int, default=150, help="summaries to spoil with each fault")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--speed-only", action="store_const", dest="parts", const=["speed"])
    parser.add_argument("--cache", type=Path, help="a pickle in which to keep the models' results")
    args = parser.parse_args()
    by_assignment = read(args.data)
    attempts = list(by_assignment.values())
    labels = read_labels(args.labels, by_assignment)
    checker = Remembering()
    if "speed" in args.parts:
        speed(attempts, checker)
    checker.remember(args.cache)
    if "labelled" in args.parts:
        labelled(attempts, labels, checker)
    if "freelance" in args.parts:
        freelance(checker)
    if "topics" in args.parts:
        topics(args.data.name, attempts, labels == "ok", checker)
        # These rows have no labels, and nothing was tuned on them.
        unseen = list(read(DATA / "newts" / "train_250.csv").values())
        topics("train_250.csv", unseen, np.full(2 * len(unseen), True), checker)
    if "faults" in args.parts:
        pairs = zip(attempts, labels.reshape(-1, 2), strict=True)
        clean = [
            attempt
            for attempt, pair in pairs
            if set(pair) == {"ok"} and in_own_words(attempt.summaries[0], attempt.article)
        ]
        injected(clean, args.faults, checker)
    checker.save(args.cache)


if __name__ == "__main__":
    main()
