"""Automatic measures of a summary. `display` draws them, and BERTScore loads its model only if asked."""

from ctrlsum.metrics.kind import MetricKind, ScoredOutput, ScoringModels
from ctrlsum.metrics.overlap import answer_f1, copied_share, copied_whole, rouge
from ctrlsum.metrics.report import Case, Figure, Scorer

__all__ = [
    "Case",
    "Figure",
    "MetricKind",
    "ScoredOutput",
    "Scorer",
    "ScoringModels",
    "answer_f1",
    "copied_share",
    "copied_whole",
    "rouge",
]
