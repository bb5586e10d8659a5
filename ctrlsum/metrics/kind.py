"""What a metric declares about itself, and what it is given."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ctrlsum.control import Request
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.metrics.overlap import rouge
from ctrlsum.text import without_sentence_marks


@dataclass(frozen=True)
class ScoredOutput:
    """A system's summary, with its request and what it is scored against."""

    request: Request
    summary: str
    references: Sequence[str] = ()
    # Where the length buckets of its system start.
    buckets: Sequence[int] = BUCKET_STARTS
    # For a topic: what was written for the article's other topic, and the ids of the two.
    other_references: Sequence[str] = ()
    topics: Sequence[int] = ()
    # Why the system gave no summary at all, such as "refused". Other metrics then leave it out.
    failure: str = ""

    @cached_property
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

    @cached_property
    def rouge_by_reference(self) -> list[dict[str, float]]:
        """Every ROUGE score against each reference. It is cached because several metrics read it."""
        return [rouge(reference, self.text) for reference in self.references]


@dataclass(frozen=True)
class ScoringModels:
    """The models that a scorer was given. Each is None if it was not."""

    # From a text to the share of each topic in it, by the topic's id.
    topic_shares: Callable[[str], Mapping[int, float]] | None = None
    # From a summary and its references to the best F1.
    bertscore: Callable[[str, Sequence[str]], float] | None = None
    # From an article and a summary to how well the one supports the other, from 0 to 1.
    faithfulness: Callable[[str, str], float] | None = None


def mean(sums: np.ndarray) -> np.ndarray:
    count, total = sums
    return total / count


@dataclass(frozen=True, kw_only=True)
class MetricKind:
    """One automatic measure. A scorer gives it a value and a bootstrap interval over a set of outputs."""

    # It is stored with results, so it can never change.
    name: str
    # The heading of its column.
    label: str
    # One output's value, or None if the metric does not apply to that output.
    measure: Callable[[ScoredOutput, ScoringModels], float | tuple[float, ...] | None]
    # How many decimals a table shows.
    digits: int = 1
    # For a figure that is not a mean, `measure` returns several terms. This function is then given the
    # number of outputs, followed by the sum of each term.
    statistic: Callable[[np.ndarray], np.ndarray] = mean
    # Whether to leave it out when it is 0 for every output.
    omit_if_zero: bool = False
    # Whether it is also given the requests that got no summary.
    measures_failures: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][A-Za-z0-9_]{0,39}", self.name):
            raise ValueError(
                "A metric's name is up to 40 letters, digits and underscores, starting with a lower-case "
                f"letter, not {self.name!r}."
            )
