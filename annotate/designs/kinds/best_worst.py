"""Best-worst scaling: the best and the worst of three or four summaries."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from annotate.designs.kinds.base import BadAnswer, Layout, Question, Score, Setting, expectation
from annotate.designs.kinds.comparing import ComparingKind, tally_table
from annotate.designs.kinds.options import Button, scores_at
from annotate.languages.wording import gettext_noop
from ctrlsum import stats
from ctrlsum.stats.tables import Table

if TYPE_CHECKING:
    from annotate.designs.design import Criterion

BEST, NEITHER, WORST = 1, 0, -1
BUTTONS = (
    Button(BEST, gettext_noop("Best"), "", "1 b", gettext_noop("1 or B")),
    Button(NEITHER, gettext_noop("Neither"), "", "2 n", gettext_noop("2 or N")),
    Button(WORST, gettext_noop("Worst"), "", "3 w", gettext_noop("3 or W")),
)
TOO_MANY = {
    BEST: gettext_noop("Only one summary can be the best."),
    WORST: gettext_noop("Only one summary can be the worst."),
}
NONE_MARKED = {
    BEST: gettext_noop("Mark one of the summaries as the best."),
    WORST: gettext_noop("Mark one of the summaries as the worst."),
}
WORDS = {"best": BEST, "b": BEST, "neither": NEITHER, "n": NEITHER, "worst": WORST, "w": WORST}


class BestWorst(ComparingKind):
    name = "best_worst"
    label = "The best and the worst"
    min_systems = 3
    shown_at_once = 4
    settings = (
        Setting(
            "screens",
            "Screens for each item",
            "one",
            {"one": "One", "round": "Enough to show each system about once"},
            "With more than four systems. Over the items, all pairs meet about equally often.",
        ),
    )
    preset = {
        "name": "Best and worst",
        "about": "Pick the best and the worst of three or four summaries. One screen gives several choices.",
        "instructions": (
            "Mark one summary on each screen as the best, and another as the worst. Where there is a "
            "request, judge them against it. Weigh truth first, then content, then the writing."
        ),
        "pages": [
            {
                "show_control": True,
                "criteria": [
                    {"name": "Quality", "question": "Which summary is best, and which worst?", "scale": name}
                ],
                # The text is fictional and model-written.
                "practice": {
                    "source": (
                        "Storm floods closed the Aldmoor river bridge on Monday, cutting the town in two. "
                        "The county expects repairs to cost 2 million pounds and to last until June."
                    ),
                    "texts": [
                        "There was a storm on Monday.",
                        "A fire closed the Aldmoor bridge, and repairs will cost 20 million pounds.",
                        "Floods have closed Aldmoor's bridge until June, splitting the town.",
                    ],
                    "answers": {"1-1": [NEITHER] * 2, "1-2": [WORST] * 2, "1-3": [BEST] * 2},
                    "lesson": "The third gives the news. The first says little, but the second is false.",
                },
            }
        ],
    }

    def screens_per_item(self, criterion: "Criterion", systems: int) -> int:
        return 1 if criterion.setting("screens") == "one" else math.ceil(systems / self.shown_at_once)

    def options(self, criterion: "Criterion", texts: Sequence[str]) -> Mapping[int, str]:
        return {button.value: gettext(button.title) for button in BUTTONS}

    def field(self, question: Question, given: str) -> SafeString:
        buttons = [button.translated() for button in BUTTONS]
        context = {"name": question.name, "given": given, "buttons": buttons, "layout": "best-worst"}
        return render_to_string("rate/comparing.html", context)

    def parse(self, question: Question, given: str) -> int:
        """A summary that is left unmarked is neither the best nor the worst."""
        allowed = {"": NEITHER} | {str(value): value for value in question.options}
        if given not in allowed:
            problem = gettext("%(criterion)s needs best, worst or neither.")
            raise BadAnswer(problem % {"criterion": question.criterion.shown_name})
        return allowed[given]

    def conflicts(self, answers: Mapping[str, Any]) -> dict[str, str]:
        problems: dict[str, str] = {}
        for value in (BEST, WORST):
            marked = [name for name, answer in answers.items() if answer == value]
            for name in marked[1:]:
                problems[name] = gettext(TOO_MANY[value])
            free = [name for name, answer in answers.items() if answer == NEITHER and name not in problems]
            if free and not marked:
                problems[free[0]] = gettext(NONE_MARKED[value])
        return problems

    def describe(self, question: Question, answer: Any) -> str:
        return question.options[answer].lower()

    def correction(self, question: Question, answer: Any, expected: Sequence[Any]) -> str | None:
        low, high = expected
        if low <= answer <= high:
            return None
        labels = [label for value, label in question.options.items() if low <= value <= high]
        return expectation(labels)

    def column_hint(self, criterion: "Criterion") -> str:
        return "one best, one worst"

    def cell_choices(self, question: Question) -> Sequence[str]:
        return ["best", "worst"]

    def read_cell(self, cell: str, row: str) -> str:
        if cell.casefold() not in WORDS:
            raise BadAnswer(gettext("enter best in one row and worst in another, and leave the rest empty."))
        return str(WORDS[cell.casefold()])

    def scores(self, question: Question, answers: Mapping[str, Any], layout: Layout) -> list[Score]:
        return scores_at(question, layout, answers[question.name])

    def tally(
        self, criterion: "Criterion", ratings: Sequence[stats.Rating], order: list[str]
    ) -> Table | None:
        caption = (
            "Best-worst scores: the times that a system was best minus the times that it was worst, over the "
            "times that it was shown. As choices, the best beats all the others, those beat the worst, and "
            "the two in between tie."
        )
        return tally_table(ratings, order, {BEST: "Best", NEITHER: "Neither", WORST: "Worst"}, caption)

    def method(self, criterion: "Criterion") -> str:
        return (
            "judged by best-worst scaling among up to four summaries, which we read as a choice between "
            "every two of them, with a tie between those that were neither best nor worst"
        )
