"""An order of the summaries, from best to worst."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext

from annotate.designs.kinds.base import Layout, Question, Score
from annotate.designs.kinds.options import ButtonRow, scores_at

if TYPE_CHECKING:
    from annotate.designs.design import Criterion


class Ranking(ButtonRow):
    name = "rank"
    label = "An order from best to worst"
    scale = "rank"
    min_systems = 2

    def can_compare(self, distinct_texts: int, systems: int) -> bool:
        return distinct_texts >= 2

    def options(self, criterion: "Criterion", texts: Sequence[str]) -> Mapping[int, str]:
        between = dict.fromkeys(range(2, len(texts)), "")
        return {1: gettext("Best"), **between, len(texts): gettext("Worst")}

    def conflicts(self, answers: Mapping[str, Any]) -> dict[str, str]:
        problems, taken = {}, set()
        for name, rank in answers.items():
            if rank in taken:
                problems[name] = gettext("Give each summary a different rank.")
            taken.add(rank)
        return problems

    def column_hint(self, criterion: "Criterion") -> str:
        return "1 is best"

    def scores(self, question: Question, answers: Mapping[str, Any], layout: Layout) -> list[Score]:
        """Systems with the same text tie, and share the mean of the ranks that they span."""
        own = answers[question.name]
        ranked = list(zip(answers.values(), layout, strict=True))
        ahead = sum(len(candidates) for rank, candidates in ranked if rank < own)
        tied = sum(len(candidates) for rank, candidates in ranked if rank == own)
        return scores_at(question, layout, ahead + (tied + 1) / 2)

    def marked_down(self, criterion: "Criterion", ruined: float, others: Sequence[float]) -> bool:
        return all(ruined >= rank for rank in others)

    def method(self, criterion: "Criterion") -> str:
        return "given as an order from best to worst"
