"""Whether a system follows a topic: on AspectNews (Ahuja et al., 2022) and on NEWTS.

Run `python benchmarks/aspects.py [SET ...] [--system NAME] [--every N]`. No request names the other topic,
unless `--told` is given. `--cross-validate` scores the default system's extractor with settings that were
chosen on other articles, and `--multilingual` scores it with the embeddings that other languages get.
The labels that pick NEWTS's "ok" summaries are model-labelled, and the `typed` aspects are model-written.
"""

import argparse
import csv
import json
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from statistics import fmean

import numpy as np
from rouge_score.tokenizers import DefaultTokenizer

from ctrlsum.control import Request
from ctrlsum.control.extraction import Writer
from ctrlsum.metrics.overlap import copied_share, copied_whole
from ctrlsum.neural.embedding import MULTILINGUAL_MODEL
from ctrlsum.systems import load
from ctrlsum.systems.on_topic import TopicReader
from ctrlsum.text import sentences

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SETS = ("phrases", "names", "typed", "newts")
# It is measured only when it is named, and never takes part in choosing the settings.
UNTUNED = "newts-train"
TYPED = {
    "geography": "location",
    "recovery": "rescue efforts",
    "penalty": "punishment",
    "nature": "nature of the fraud",
}
# The targets: the gain over lead-3, and the margin over the other topic. AspectNews's margin is a person's.
TARGETS = {"phrases": (3, 3.8), "names": (3, 3.8), "typed": (3, 3.8), "newts": (0, 3)}
FOLDS = 5
CANDIDATES = 40
TOKENIZER = DefaultTokenizer(use_stemmer=True)


@dataclass(frozen=True)
class Case:
    request: Request
    # What people wrote or picked for this topic, and for the article's other one.
    own: Sequence[str]
    other: Sequence[str]


def aspectnews(wording: str) -> Iterator[Case]:
    by_article = defaultdict(list)
    for row in map(json.loads, (DATA / "control/aspectnews_dev.jsonl").open()):
        by_article[row["id"]].append(row)

    def asked(row: dict) -> str:
        return {"phrases": row["phrases"], "names": row["aspect"], "typed": TYPED[row["aspect"]]}[wording]

    def picked(row: dict) -> list[str]:
        return [" ".join(row["sentences"][index] for index in sorted(pick)) for pick in row["picks"]]

    for rows in by_article.values():
        for own, other in (rows, rows[::-1]):
            request = Request(" ".join(own["sentences"]), "topic", asked(own), asked(other))
            yield Case(request, picked(own), picked(other))


def newts() -> Iterator[Case]:
    labels = csv.DictReader((DATA / "newts/dev_labels.csv").open())
    ok = {(row["AssignmentId"], row["which"]) for row in labels if row["label"] == "ok"}
    for row in csv.DictReader((DATA / "newts/dev.csv").open()):
        for own, other in ("12", "21"):
            if (row["AssignmentId"], own) in ok:
                request = Request(row["article"], "topic", row["phrases" + own], row["phrases" + other])
                yield Case(request, [row["summary" + own]], [row["summary" + other]])


def newts_training_rows() -> Iterator[Case]:
    """They have no labels, so some of their references are poor."""
    for row in csv.DictReader((DATA / "newts/train_250.csv").open()):
        for own, other in ("12", "21"):
            request = Request(row["article"], "topic", row["phrases" + own], row["phrases" + other])
            yield Case(request, [row["summary" + own]], [row["summary" + other]])


def cases_of(name: str, every: int, told: bool) -> list[Case]:
    """The requests of every `every`th article."""
    if name == "newts":
        cases = list(newts())
    elif name == UNTUNED:
        cases = list(newts_training_rows())
    else:
        cases = list(aspectnews(name))
    kept = set(list(dict.fromkeys(case.request.article for case in cases))[::every])
    cases = [case for case in cases if case.request.article in kept]
    if told:
        return cases
    return [replace(case, request=replace(case.request, other="")) for case in cases]


@lru_cache(None)
def bag(text: str) -> Counter[str]:
    return Counter(TOKENIZER.tokenize(text))


def word_f1(summary: str, references: Sequence[str]) -> float:
    """ROUGE-1 with stemming, averaged over the references."""
    said = bag(summary)
    return fmean(200 * (said & bag(each)).total() / (said.total() + bag(each).total()) for each in references)


def scores(cases: Sequence[Case], summaries: Sequence[str]) -> np.ndarray:
    """For each case: word F1, its gain over lead-3, and its margin over the other topic."""
    rows = []
    for case, summary in zip(cases, summaries, strict=True):
        own = word_f1(summary, case.own)
        lead = word_f1(" ".join(sentences(case.request.article)[:3]), case.own)
        rows.append((own, own - lead, own - word_f1(summary, case.other)))
    return np.array(rows)


def a_persons_scores(cases: Sequence[Case]) -> np.ndarray:
    """Each person's pick is scored against the other four people's."""
    rows = []
    for case in cases:
        others = [
            replace(case, own=[*case.own[:place], *case.own[place + 1 :]]) for place in range(len(case.own))
        ]
        rows.append(scores(others, case.own).mean(axis=0))
    return np.array(rows)


def report(title: str, cases: Sequence[Case], found: np.ndarray) -> None:
    """Prints each mean, with half of its 95% bootstrap interval over articles."""
    _, article = np.unique([case.request.article for case in cases], return_inverse=True)
    count = article.max() + 1
    weights = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), 1000)[:, article]
    errors = 1.96 * (weights @ found / weights.sum(axis=1, keepdims=True)).std(axis=0)
    figures = zip(("word F1", "over lead-3", "over other topic"), found.mean(axis=0), errors, strict=True)
    listed = ", ".join(f"{name} {mean:.2f} ± {error:.2f}" for name, mean, error in figures)
    print(f"{title} ({len(cases)} requests): {listed}", flush=True)


def measure_system(name: str, sets: dict[str, list[Case]]) -> None:
    system = load(name)
    print(system.signature("topic"))
    for title, cases in sets.items():
        start = time.process_time()
        outputs = system.summarize([case.request for case in cases])
        seconds = (time.process_time() - start) / len(cases)
        report(title, cases, scores(cases, [output.text for output in outputs]))
        pairs = [(case.request.article, output.text) for case, output in zip(cases, outputs, strict=True)]
        print(
            f"  {fmean(len(text.split()) for _, text in pairs):.0f} words, "
            f"{fmean(copied_share(*pair) for pair in pairs):.0%} of trigrams copied, "
            f"{fmean(copied_whole(*pair) for pair in pairs):.0%} copied whole, "
            f"{fmean(bool(output.note) for output in outputs):.0%} with a note, {seconds:.2f} CPU s each"
        )


def measure_multilingual(sets: dict[str, list[Case]]) -> None:
    reader = TopicReader()
    for title, cases in sets.items():
        readings = [reader.read(case.request, MULTILINGUAL_MODEL) for case in cases]
        report(title, cases, scores(cases, [" ".join(each.extractor().sentences()) for each in readings]))


def random_writer(chance: random.Random) -> Writer:
    return Writer(
        length=chance.randint(70, 100),
        taken=chance.uniform(0.7, 1),
        focus=chance.uniform(1, 2.2),
        fullness=chance.uniform(0.7, 1.6),
        number=chance.uniform(0, 0.6),
        quotation=chance.uniform(0, 0.6),
        lateness=chance.uniform(0.1, 0.45),
        contrast=chance.uniform(0, 0.6),
    )


def cross_validate(sets: dict[str, list[Case]]) -> None:
    """Each fold takes the random settings that fall least short of the targets on the other folds."""
    chance = random.Random(0)
    writers = [random_writer(chance) for _ in range(CANDIDATES)]
    articles = sorted({case.request.article for cases in sets.values() for case in cases})
    chance.shuffle(articles)
    fold_of = {article: place % FOLDS for place, article in enumerate(articles)}
    reader = TopicReader()
    found, folds = {}, {}
    for title, cases in sets.items():
        readings = [reader.read(case.request) for case in cases]
        tried = ([" ".join(each.extractor(writer).sentences()) for each in readings] for writer in writers)
        found[title] = np.array([scores(cases, summaries) for summaries in tried])
        folds[title] = np.array([fold_of[case.request.article] for case in cases])
    held_out = {title: np.zeros((len(cases), 3)) for title, cases in sets.items()}
    for fold in range(FOLDS):
        shortfall = np.zeros(CANDIDATES)
        for title in sets:
            means = found[title][:, folds[title] != fold, 1:].mean(axis=1)
            shortfall += np.exp(np.array(TARGETS[title]) - means).sum(axis=1)
        for title in sets:
            held_out[title][folds[title] == fold] = found[title][shortfall.argmin(), folds[title] == fold]
    for title, cases in sets.items():
        report(f"{title}, cross-validated", cases, held_out[title])


def main() -> None:
    known = (*SETS, UNTUNED)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(known))
    parser.add_argument("--system", default="default")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--told", action="store_true")
    parser.add_argument("--cross-validate", action="store_true")
    parser.add_argument("--multilingual", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.sets) - set(known):
        parser.error(f"There is no set {min(unknown)}. Choose from: {', '.join(known)}.")
    if options.cross_validate and UNTUNED in options.sets:
        parser.error(f"Settings are not chosen on {UNTUNED}.")
    sets = {name: cases_of(name, options.every, options.told) for name in options.sets or SETS}
    people = cases_of("phrases", options.every, told=False)
    report("A person, on AspectNews", people, a_persons_scores(people))
    if options.cross_validate:
        cross_validate(sets)
    elif options.multilingual:
        measure_multilingual(sets)
    else:
        measure_system(options.system, sets)


if __name__ == "__main__":
    main()
