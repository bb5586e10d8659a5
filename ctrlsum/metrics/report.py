"""Every metric that fits a set of outputs, each with a seeded bootstrap interval."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ctrlsum.control import Request, length_bucket
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.metrics.overlap import answer_f1, copied_share, copied_whole, echoes, rouge, word_count
from ctrlsum.text import mentions, sentences, without_sentence_marks

RESAMPLES = 1000
LABELS = {
    "entity_success": "Entity named (%)",
    "entity_success_lead3": "Lead-3 entity named (%)",
    "length_pcc": "Length PCC",
    "length_mad": "Length MAD",
    "answer_f1": "Answer F1",
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "rougeLsum": "ROUGE-Lsum",
    "bertscore": "BERTScore",
    "rouge1_gap": "ROUGE-1 over other topic",
    "topic_focus": "Topic focus",
    "topic_contrast": "Topic contrast",
    "echoed": "Echoes a phrase (%)",
    "words": "Words",
    "empty": "Empty outputs (%)",
    "copied_trigrams": "Copied trigrams (%)",
    "copied_whole": "Copied whole (%)",
}


@dataclass(frozen=True)
class Case:
    request: Request
    summary: str
    references: Sequence[str] = ()
    # Where the length buckets of its system start.
    buckets: Sequence[int] = BUCKET_STARTS
    # For a topic: what was written for the article's other topic, and the ids of the two.
    other_references: Sequence[str] = ()
    topics: Sequence[int] = ()

    @property
    def text(self) -> str:
        """The summary without any marks between its sentences."""
        return without_sentence_marks(self.summary)

    @property
    def resampled_with(self) -> str:
        """Its article or, where that is not known, whatever else tells which outputs belong together."""
        return self.request.article or "\n".join(self.references) or self.summary

    @property
    def is_empty(self) -> bool:
        return not self.text.strip()


@dataclass(frozen=True)
class Figure:
    """`low` and `high` bound `value` at 95%. What cannot be computed is None."""

    value: float | None
    low: float | None
    high: float | None
    n: int


def measure(case: Case) -> dict[str, float]:
    """One output's figures. Shares are in percent."""
    request, summary = case.request, case.text
    shares = {}
    if request.article:
        shares["copied_trigrams"] = copied_share(request.article, summary)
        shares["copied_whole"] = float(copied_whole(request.article, case.summary))
    if case.references:
        scores = [rouge(reference, summary) for reference in case.references]
        shares |= {name: max(each[name] for each in scores) for name in scores[0]}
        if request.control == "question":
            shares["answer_f1"] = max(answer_f1(reference, summary) for reference in case.references)
        if case.other_references:
            others = (rouge(reference, summary)["rouge1"] for reference in case.other_references)
            shares["rouge1_gap"] = shares["rouge1"] - max(others)
    if request.control == "topic" and request.article:
        shares["echoed"] = echoes(request.article, summary, request.value)
    if request.control == "entity":
        shares["entity_success"] = all(mentions(summary, name) for name in request.entities)
        lead = " ".join(sentences(request.article)[:3])
        if all(mentions(lead, name) for name in request.entities):
            shares["entity_success_lead3"] = shares["entity_success"]
    figures = {"words": float(word_count(summary))} | {name: 100.0 * share for name, share in shares.items()}
    if request.control == "length":
        figures["length_mad"] = abs(length_bucket(summary, case.buckets) - int(request.value))
    return figures


class Topics(Protocol):
    """A topic model."""

    @property
    def signature(self) -> str: ...

    def infer(self, text: str) -> Mapping[int, float]: ...


def topic_figures(shares: Mapping[int, float], topic: int, other: int) -> dict[str, float]:
    """NEWTS's topic focus, a, and its contrast with the other topic, (a - b) / (a + b), or 0 for neither."""
    a, b = shares.get(topic, 0.0), shares.get(other, 0.0)
    return {"topic_focus": a, "topic_contrast": (a - b) / (a + b) if a + b > 1e-3 else 0.0}


class Scorer:
    """Gives a set of outputs' figures, by metric."""

    def __init__(self, seed: int = 0, *, bertscore: bool = False, topics: Topics | None = None) -> None:
        self.seed, self.bertscore, self.topics = seed, None, topics
        self.signature = (
            "rouge:stemmed,best reference,no sentence marks,unspaced scripts by character"
            f"|entity:case-sensitive,whole words|bootstrap:{RESAMPLES},articles|seed:{seed}"
        )
        if topics:
            self.signature += f"|{topics.signature}"
        if bertscore:
            from ctrlsum.metrics.bertscore import BertScore  # Imported late: it loads torch.

            self.bertscore = BertScore()
            self.signature += f"|{self.bertscore.signature}"

    def __call__(self, cases: Sequence[Case]) -> dict[str, Figure]:
        """Articles are resampled whole, since outputs for one article rise and fall together."""
        numbers = {
            text: number for number, text in enumerate(sorted({case.resampled_with for case in cases}))
        }
        rows: dict[str, list[tuple[float, ...]]] = defaultdict(list)
        any_empty = any(case.is_empty for case in cases)
        for case in cases:
            article = numbers[case.resampled_with]
            found = measure(case)
            if any_empty:
                found["empty"] = 100.0 if case.is_empty else 0.0
            if self.topics and case.topics:
                found |= topic_figures(self.topics.infer(case.text), *case.topics)
            for name, value in found.items():
                rows[name].append((article, 1, value))
            if self.bertscore and case.references:
                references = [without_sentence_marks(each) for each in case.references]
                rows["bertscore"].append((article, 1, self.bertscore(case.text, references)))
            if case.request.control == "length":
                x, y = int(case.request.value), length_bucket(case.text, case.buckets)
                rows["length_pcc"].append((article, 1, x, y, x * x, y * y, x * y))
        return {
            name: _figure(
                np.array(sorted(rows[name])), _pearson if name == "length_pcc" else _mean, self.seed
            )
            for name in LABELS
            if name in rows
        }


def _mean(sums: np.ndarray) -> np.ndarray:
    return sums[1] / sums[0]


def _pearson(sums: np.ndarray) -> np.ndarray:
    n, x, y, xx, yy, xy = sums
    with np.errstate(invalid="ignore", divide="ignore"):
        return (n * xy - x * y) / np.sqrt((n * xx - x * x) * (n * yy - y * y))


def _figure(table: np.ndarray, statistic: Callable[[np.ndarray], np.ndarray], seed: int) -> Figure:
    """`table` has a row for each output, sorted: its article, then the terms whose sums `statistic` takes."""
    sums = np.add.reduceat(table[:, 1:], np.unique(table[:, 0], return_index=True)[1])
    value = float(statistic(sums.sum(axis=0)))
    if not np.isfinite(value) or len(sums) < 2:
        return Figure(value if np.isfinite(value) else None, None, None, len(table))
    chance = np.random.default_rng(seed)
    draws = [
        statistic(sums[chance.integers(len(sums), size=len(sums))].sum(axis=0)) for _ in range(RESAMPLES)
    ]
    low, high = np.nanpercentile(draws, [2.5, 97.5]).tolist()
    return Figure(value, low, high, len(table))
