"""Statistics for human ratings: agreement, tests, intervals and power.

Reports are in `ctrlsum.stats.tables` and `ctrlsum.stats.plots`; only the latter imports matplotlib.
The modules here write `import scipy`, which loads each part of scipy at its first use, so that importing this
package costs a web process little.
"""

from ctrlsum.stats.agreement import cohen_kappa, disagreements
from ctrlsum.stats.analysis import analyze, analyze_each
from ctrlsum.stats.choices.analysis import analyze_choices
from ctrlsum.stats.choices.data import Choice
from ctrlsum.stats.choices.planner import plan_choices
from ctrlsum.stats.correlation import correlate
from ctrlsum.stats.judges.alt_test import alt_test
from ctrlsum.stats.judges.correction import correct as correct_judge
from ctrlsum.stats.planner import plan
from ctrlsum.stats.proportions import choice_accuracy, proportion, sample_size
from ctrlsum.stats.ratings import Rating
from ctrlsum.stats.results import (
    Analysis,
    Correlation,
    Disagreement,
    Pair,
    Plan,
    PositionBias,
    Proportion,
    RaterResult,
    SystemResult,
)
from ctrlsum.stats.scales import Scale

__all__ = [
    "Analysis",
    "Choice",
    "Correlation",
    "Disagreement",
    "Pair",
    "Plan",
    "PositionBias",
    "Proportion",
    "RaterResult",
    "Rating",
    "Scale",
    "SystemResult",
    "alt_test",
    "analyze",
    "analyze_choices",
    "analyze_each",
    "choice_accuracy",
    "cohen_kappa",
    "correct_judge",
    "correlate",
    "disagreements",
    "plan",
    "plan_choices",
    "proportion",
    "sample_size",
]
