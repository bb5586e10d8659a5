"""Every metric that fits a set of outputs, each with a seeded bootstrap interval."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from ctrlsum.metrics.catalogue import METRIC_KINDS, label_of
from ctrlsum.metrics.kind import MetricKind, ScoredOutput, ScoringModels, mean
from ctrlsum.metrics.kinds.topic import topic_figures as topic_figures  # Defined here in release 0.1.
from ctrlsum.registry import computed_on_use

RESAMPLES = 1000

# These two are names from release 0.1.
Case = ScoredOutput
LABELS: dict[str, str]
__getattr__ = computed_on_use(__name__, LABELS=lambda: {name: label_of(name) for name in METRIC_KINDS})


@dataclass(frozen=True)
class Figure:
    """A metric over `n` outputs. `low` and `high` bound `value` at 95%. What cannot be computed is None."""

    value: float | None
    low: float | None
    high: float | None
    n: int


class Topics(Protocol):
    """What a scorer needs of a topic model."""

    @property
    def signature(self) -> str: ...

    def infer(self, text: str) -> Mapping[int, float]: ...


def measure(case: ScoredOutput) -> dict[str, float]:
    """One output's value for each metric that needs no model and no other output. Shares are in percent."""
    values = {}
    for metric in METRIC_KINDS.values():
        if metric.statistic is not mean or metric.omit_if_zero:
            continue
        if terms := _terms(metric, case, ScoringModels()):
            values[metric.name] = terms[0]
    return values


class Scorer:
    """Gives a set of outputs' figures, by metric."""

    def __init__(
        self,
        seed: int = 0,
        *,
        bertscore: bool = False,
        topics: Topics | None = None,
        faithfulness: bool = False,
    ) -> None:
        self.seed = seed
        self.topics = topics
        self.bertscore = None
        self.entailment = None
        self.signature = (
            "rouge:stemmed,best reference,no sentence marks,unspaced scripts by character"
            f"|entity:case-sensitive,whole words|bootstrap:{RESAMPLES},articles|seed:{seed}"
        )
        if topics:
            self.signature += f"|{topics.signature}"
        if bertscore:
            from ctrlsum.metrics.bertscore import BertScore  # Imported late, because it loads torch.

            self.bertscore = BertScore()
            self.signature += f"|{self.bertscore.signature}"
        if faithfulness:
            from ctrlsum.neural.entailment import shared_entailment  # It loads torch too.

            self.entailment = shared_entailment()
            self.signature += f"|{self.entailment.signature}"
        for name in METRIC_KINDS:
            if package := METRIC_KINDS.package_of(name):
                self.signature += f"|{name}:plugin {package}"

    def __call__(self, cases: Sequence[ScoredOutput]) -> dict[str, Figure]:
        """Articles are resampled whole, since outputs for one article rise and fall together."""
        articles = sorted({case.resampled_with for case in cases})
        article_numbers = {article: number for number, article in enumerate(articles)}
        # Several metrics in a row ask for the topics of the same text.
        topic_shares = lru_cache(1)(self.topics.infer) if self.topics else None
        models = ScoringModels(
            topic_shares, self.bertscore, self.entailment.score if self.entailment else None
        )

        rows: dict[str, list[tuple[float, ...]]] = defaultdict(list)
        for case in cases:
            for metric in METRIC_KINDS.values():
                if terms := _terms(metric, case, models):
                    rows[metric.name].append((article_numbers[case.resampled_with], 1, *terms))

        figures = {}
        for name, metric in METRIC_KINDS.items():
            if name not in rows:
                continue
            table = np.array(sorted(rows[name]))
            if metric.omit_if_zero and not table[:, 2:].any():
                continue
            with METRIC_KINDS.running(name):
                figures[name] = _figure(table, metric.statistic, self.seed)
        return figures


def _terms(metric: MetricKind, output: ScoredOutput, models: ScoringModels) -> tuple[float, ...]:
    """What one output adds to a metric's sums. It is empty if the metric does not apply."""
    if output.failure and not metric.measures_failures:
        return ()
    with METRIC_KINDS.running(metric.name):
        measured = metric.measure(output, models)
        if measured is None:
            return ()
        terms = measured if isinstance(measured, tuple) else (measured,)
        if not all(math.isfinite(term) for term in terms):
            raise ValueError(f"The value of {metric.name} must be a finite number or None, not {measured}.")
        return tuple(map(float, terms))


def _figure(table: np.ndarray, statistic: Callable[[np.ndarray], np.ndarray], seed: int) -> Figure:
    """`table` has a row for each output, sorted: its article's number, a 1 to count it, and its terms."""
    _, first_rows = np.unique(table[:, 0], return_index=True)
    sums_by_article = np.add.reduceat(table[:, 1:], first_rows)
    article_count = len(sums_by_article)
    value = float(statistic(sums_by_article.sum(axis=0)))
    if not math.isfinite(value):
        return Figure(None, None, None, len(table))
    if article_count < 2:
        return Figure(value, None, None, len(table))
    chance = np.random.default_rng(seed)
    draws = []
    for _ in range(RESAMPLES):
        drawn = chance.integers(article_count, size=article_count)
        draws.append(statistic(sums_by_article[drawn].sum(axis=0)))
    low, high = np.nanpercentile(draws, [2.5, 97.5]).tolist()
    return Figure(value, low, high, len(table))
