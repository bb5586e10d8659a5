"""What a study asks its raters. Plain data and rules; nothing here touches the database."""

from annotate.designs.design import PILOT, PRESETS, Criterion, Design, Exercise, Page
from annotate.designs.sheet import Invalid, Question, Sheet

MAX_SYSTEMS = 9  # In a study: one for each number key.

__all__ = [
    "MAX_SYSTEMS",
    "PILOT",
    "PRESETS",
    "Criterion",
    "Design",
    "Exercise",
    "Invalid",
    "Page",
    "Question",
    "Sheet",
]
