"""What a study asks its raters. Plain data and rules; nothing here touches the database."""

from annotate.designs.design import PILOT, PRESETS, Criterion, Design, Exercise, Page
from annotate.designs.kinds import Question
from annotate.designs.sheet import Answers, Invalid, Sheet

# The most systems that a study compares, so that each has a number key.
MAX_SYSTEMS = 9

__all__ = [
    "MAX_SYSTEMS",
    "PILOT",
    "PRESETS",
    "Answers",
    "Criterion",
    "Design",
    "Exercise",
    "Invalid",
    "Page",
    "Question",
    "Sheet",
]
