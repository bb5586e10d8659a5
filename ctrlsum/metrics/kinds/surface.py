"""Metrics of a summary's size, and of how much of it is copied from the article."""

from ctrlsum.metrics.kind import MetricKind, ScoredOutput, ScoringModels
from ctrlsum.metrics.overlap import copied_share, copied_whole, word_count


def words(output: ScoredOutput, models: ScoringModels) -> float:
    return word_count(output.text)


def empty(output: ScoredOutput, models: ScoringModels) -> float:
    return 100.0 if output.is_empty else 0.0


def unanswered(output: ScoredOutput, models: ScoringModels) -> float:
    return 100.0 if output.failure else 0.0


def trigrams_copied(output: ScoredOutput, models: ScoringModels) -> float | None:
    if not output.request.article:
        return None
    return 100 * copied_share(output.request.article, output.text)


def wholly_copied(output: ScoredOutput, models: ScoringModels) -> float | None:
    if not output.request.article:
        return None
    return 100.0 if copied_whole(output.request.article, output.summary) else 0.0


WORDS = MetricKind(name="words", label="Words", measure=words)
EMPTY = MetricKind(name="empty", label="Empty outputs (%)", measure=empty, omit_if_zero=True)
UNANSWERED = MetricKind(
    name="unanswered", label="No summary (%)", measure=unanswered, omit_if_zero=True, measures_failures=True
)
COPIED_TRIGRAMS = MetricKind(name="copied_trigrams", label="Copied trigrams (%)", measure=trigrams_copied)
COPIED_WHOLE = MetricKind(name="copied_whole", label="Copied whole (%)", measure=wholly_copied)
