"""A choice of one sentence of the source, or of none."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext

from annotate.designs.kinds.base import Layout, Question, Score
from annotate.designs.kinds.options import TextPick
from ctrlsum.text import sentences

if TYPE_CHECKING:
    from annotate.designs.design import Criterion

MAX_SENTENCES = 60
NONE_OF_THESE = 0


class SentencePick(TextPick):
    name = "sentence"
    label = "One sentence of the source"
    compares_systems = False
    can_be_degraded = False
    results_template = "results/purpose.html"

    def passages(self, source: str) -> dict[str, str]:
        first = sentences(source)[:MAX_SENTENCES]
        return {f"sentence {number}": text for number, text in enumerate(first, 1)}

    def options(self, criterion: "Criterion", texts: Sequence[str]) -> Mapping[int, str]:
        return {**super().options(criterion, texts), NONE_OF_THESE: gettext("None of these")}

    def scores(self, question: Question, answers: Mapping[str, Any], layout: Layout) -> list[Score]:
        """One score for the screen, whose value is the number of the sentence."""
        picked = answers[question.name]
        if picked == NONE_OF_THESE:
            return [Score(None, picked, None)]
        return [Score(layout[picked - 1][0], picked, None)]

    def method(self, criterion: "Criterion") -> str:
        return "a choice of one sentence or none, decided by majority"

    def analysed_as(self, system: str) -> str:
        # Raters agree when they give an item the same value, whichever sentence that is.
        return "pick"
