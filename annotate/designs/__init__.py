"""What a study asks its raters. Plain data and rules; nothing here touches the database."""

from annotate.designs.design import PILOT, PRESETS, Criterion, Design, Exercise, Page
from annotate.designs.sheet import Invalid, Question, Sheet

__all__ = ["PILOT", "PRESETS", "Criterion", "Design", "Exercise", "Invalid", "Page", "Question", "Sheet"]
