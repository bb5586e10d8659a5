"""A choice of one summary, where one system is the right answer."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from annotate.designs.kinds.base import Layout, Question, Score
from annotate.designs.kinds.options import TextPick

if TYPE_CHECKING:
    from annotate.designs.design import Criterion


class ForcedChoice(TextPick):
    name = "choice"
    label = "A forced choice of one summary"
    scale = "choice"
    min_systems = 2
    has_target = True

    def can_compare(self, distinct_texts: int, systems: int) -> bool:
        return distinct_texts == systems

    def scores(self, question: Question, answers: Mapping[str, Any], layout: Layout) -> list[Score]:
        picked = answers[question.name]
        return [
            Score(candidate, 1.0 if position == picked else 0.0, position)
            for position, candidates in enumerate(layout, 1)
            for candidate in candidates
        ]

    def method(self, criterion: "Criterion") -> str:
        return "a forced choice"
