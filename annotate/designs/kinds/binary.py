"""Yes or no, about each summary."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext

from annotate.designs.kinds.base import Question, expectation
from annotate.designs.kinds.options import Button, ButtonRow

if TYPE_CHECKING:
    from annotate.designs.design import Criterion

# What raters type in a spreadsheet, and the option that it means.
WORDS = {"yes": "1", "y": "1", "true": "1", "no": "0", "n": "0", "false": "0"}


class YesOrNo(ButtonRow):
    name = "binary"
    label = "Yes or no"
    scale = "binary"
    in_paper_table = True
    can_be_judged = True

    def options(self, criterion: "Criterion", texts: Sequence[str]) -> Mapping[int, str]:
        return {1: gettext("Yes"), 0: gettext("No")}

    def buttons(self, question: Question) -> tuple[Button, ...]:
        return (
            Button(1, gettext("Yes"), "", "1 y", gettext("1 or Y")),
            Button(0, gettext("No"), "", "2 n", gettext("2 or N")),
        )

    def describe(self, question: Question, answer: Any) -> str:
        return question.options[answer].lower()

    def correction(self, question: Question, answer: Any, expected: Sequence[Any]) -> str | None:
        if answer in expected:
            return None
        return expectation([question.options[expected[0]]])

    def column_hint(self, criterion: "Criterion") -> str:
        return "yes or no"

    def cell_choices(self, question: Question) -> Sequence[str]:
        return ["yes", "no"]

    def read_cell(self, cell: str, row: str) -> str:
        return WORDS.get(cell.casefold()) or super().read_cell(cell, row)

    def judge_answers(self, question: Question) -> Mapping[str, int]:
        return {"yes": 1, "no": 0}

    def marked_down(self, criterion: "Criterion", ruined: float, others: Sequence[float]) -> bool:
        return ruined == 0

    def method(self, criterion: "Criterion") -> str:
        return "answered yes or no"
