"""How often the faithfulness score is right, and what it does for the default system.

Run `python benchmarks/faithfulness.py PART ... [--every N]`, with parts from qags, faithbench, writers and
entities. Times mean something only on a quiet machine.
"""

import argparse
import csv
import json
import random
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from ctrlsum.checks.faithfulness import FLAG_AT, doubt_of
from ctrlsum.control import Request
from ctrlsum.faithfulness.claims import SUPPORTED
from ctrlsum.guard.release import release
from ctrlsum.metrics import copied_whole
from ctrlsum.neural.entailment import Entailment, shared_entailment
from ctrlsum.neural.runtime import keep_memory
from ctrlsum.systems.default import Default
from ctrlsum.systems.options import SUMMARIZER
from ctrlsum.text import mentions, ngrams, sentences, stem, words

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# It is of another family than the model that chooses the beams, and has other training data.
OTHER_MODEL = "facebook/bart-large-mnli"
Row = dict[str, Any]


def lines(name: str) -> list[Row]:
    return [json.loads(line) for line in (DATA / name).read_bytes().splitlines()]


def auc(rows: Sequence[Row], scores: Sequence[float]) -> float:
    """The chance that a faithful summary scores above an unfaithful one."""
    faithful, values = np.array([row["faithful"] for row in rows]), np.array(scores, float)
    wins = scipy.stats.mannwhitneyu(values[faithful], values[~faithful]).statistic
    return float(wins / (faithful.sum() * (~faithful).sum()))


def bigram_overlap(row: Row) -> float:
    known = set(ngrams(words(row["article"]), 2))
    return float(np.mean([pair in known for pair in ngrams(words(row["summary"]), 2)]))


def report(name: str, rows: Sequence[Row]) -> float:
    model, start = shared_entailment(), time.perf_counter()
    scores = np.array([model.score(row["article"], row["summary"]) for row in rows])
    seconds = (time.perf_counter() - start) / len(rows)
    faithful = np.array([row["faithful"] for row in rows])
    print(
        f"{name}: {len(rows)} summaries, AUC {auc(rows, scores):.3f}, bigram overlap "
        f"{auc(rows, [bigram_overlap(row) for row in rows]):.3f}, {seconds:.2f} s a summary. "
        f"Below {SUPPORTED}: {np.mean(scores[~faithful] < SUPPORTED):.0%} of the unfaithful and "
        f"{np.mean(scores[faithful] < SUPPORTED):.0%} of the faithful.",
        flush=True,
    )
    return auc(rows, scores)


def qags(every: int) -> None:
    rows = lines("faithfulness/qags_dev.jsonl")[::every]
    found = [report(name, [row for row in rows if row["source"] == name]) for name in ("cnndm", "xsum")]
    print(f"Mean AUC: {np.mean(found):.3f}")


def faithbench(every: int) -> None:
    rows = lines("faithfulness/faithbench_dev.jsonl")[::every]
    report("FaithBench", rows)
    for name in rows[0]["detectors"]:
        scored = [row for row in rows if row["detectors"].get(name) is not None]
        print(f"{name}: AUC {auc(scored, [row['detectors'][name] for row in scored]):.3f} on {len(scored)}")


def reversed_claim(summary: str, chance: random.Random) -> str | None:
    """The summary with a "not" put into one sentence."""
    places = list(
        re.finditer(r"\b(was|were|is|are|has|had|will|could)\b(?! not| no | never|n['’]t)", summary)
    )
    if not places:
        return None
    end = chance.choice(places).end()
    return f"{summary[:end]} not{summary[end:]}"


def writers(every: int) -> None:
    """The check, on NEWTS's summaries by label, and on sound ones with a fault put in."""
    csv.field_size_limit(10**7)
    with (DATA / "newts/dev.csv").open() as tasks, (DATA / "newts/dev_labels.csv").open() as labels:
        rows = {row["AssignmentId"]: row for row in csv.DictReader(tasks)}
        labelled = list(csv.DictReader(labels))[::every]
    chance, model, found = random.Random(0), shared_entailment(), dict[str, list[float]]()
    for label in labelled:
        row = rows[label["AssignmentId"]]
        texts = {label["label"]: row[f"summary{label['which']}"]}
        if label["label"] == "ok" and (changed := reversed_claim(texts["ok"], chance)):
            texts["ok, with a claim reversed"] = changed
        if label["label"] == "ok":
            other = chance.choice([each for each in rows.values() if each["article"] != row["article"]])
            texts["ok, with another article's sentence"] = (
                f"{texts['ok']}\n{sentences(other['summary1'])[-1]}"
            )
        stems = set(map(stem, words(row["article"])))
        for name, text in texts.items():
            doubts = [doubt_of(claim, text, stems) for claim in model.sentences(row["article"], text)]
            found.setdefault(name, []).append(max(doubts, default=0))
    for name, scores in found.items():
        shares = [
            f"{np.mean(np.array(scores) >= at):.1%} at {at}"
            for at in sorted({0.45, 0.9, 0.95, 0.98, FLAG_AT})
        ]
        print(f"{name}: of {len(scores)}, it flags {', '.join(shares)}")


def entities(every: int) -> None:
    """The same beams, as written, after the guard, and after the entailment model's choice among them."""
    rows = lines("ctrlsum/entity_dev.jsonl")
    requests = [Request(row["article"], "entity", name) for row in rows for name in row["entity"]][::every]
    system, texts = Default(SUMMARIZER), dict[str, list[str]](written=[], guarded=[], chosen=[])
    for request, (reading, beams) in zip(requests, system.search(requests), strict=True):
        drafts = [sentences(beam) for beam in beams]
        texts["written"].append(max(beams, key=reading.merit))
        texts["guarded"].append(release(request, drafts, reading.merit).text)
        texts["chosen"].append(release(request, drafts, reading.merit, truth=system.truth_for(request)).text)
    other, scores = Entailment(OTHER_MODEL), {}
    for name, made in texts.items():
        pairs = list(zip(requests, made, strict=True))
        scores[name] = np.array([other.score(request.article, text) for request, text in pairs])
        print(
            f"{name}: {len(made)} summaries, mean score {scores[name].mean():.3f}, "
            f"supported {np.mean(scores[name] >= SUPPORTED):.1%}, "
            f"entity named {np.mean([mentions(text, request.value) for request, text in pairs]):.1%}, "
            f"copied whole {np.mean([copied_whole(request.article, text) for request, text in pairs]):.1%}"
        )
    for name in ("written", "guarded"):
        gain = scipy.stats.ttest_rel(scores["chosen"], scores[name]).confidence_interval()
        print(f"The gain over {name}, by {OTHER_MODEL}, is {gain.low:.3f} to {gain.high:.3f}.")
    changed = [pair for pair in zip(texts["guarded"], texts["chosen"], strict=True) if pair[0] != pair[1]]
    print(f"The choice changed these {len(changed)}:")
    for before, after in changed:
        print(f"- {before}\n+ {after}")


def main() -> None:
    parts = {part.__name__: part for part in (qags, faithbench, writers, entities)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--every", type=int, default=1, help="take every Nth row")
    options = parser.parse_args()
    keep_memory()
    for name in options.parts:
        parts[name](options.every)


if __name__ == "__main__":
    main()
