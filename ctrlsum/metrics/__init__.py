"""Automatic measures of a summary. `display` draws them, and BERTScore loads its model only if asked."""

from ctrlsum.metrics.overlap import answer_f1, copied_share, copied_whole, rouge
from ctrlsum.metrics.report import Case, Figure, Scorer

__all__ = ["Case", "Figure", "Scorer", "answer_f1", "copied_share", "copied_whole", "rouge"]
