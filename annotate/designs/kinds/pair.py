"""Two summaries side by side: which is better?"""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from annotate.designs.kinds.base import BadAnswer, Layout, Question, Score, Setting, expectation
from annotate.designs.kinds.comparing import ComparingKind, tally_table
from annotate.designs.kinds.options import Button
from annotate.languages.wording import gettext_noop, in_quotes
from ctrlsum import stats
from ctrlsum.stats.tables import Table

if TYPE_CHECKING:
    from annotate.designs.design import Criterion

FIRST = gettext_noop("Summary 1")
SECOND = gettext_noop("Summary 2")
TIE = gettext_noop("Tie")
BETTER = gettext_noop("is better")
MUCH_BETTER = gettext_noop("is much better")
NEITHER = gettext_noop("neither is better")
# An answer is how far the first summary is ahead of the second.
BUTTONS = {
    "forced": (Button(1, FIRST, BETTER, "1", "1"), Button(-1, SECOND, BETTER, "2", "2")),
    "tie": (
        Button(1, FIRST, BETTER, "1", "1"),
        Button(0, TIE, NEITHER, "3 t", gettext_noop("3 or T")),
        Button(-1, SECOND, BETTER, "2", "2"),
    ),
    "graded": (
        Button(2, FIRST, MUCH_BETTER, "1", "1"),
        Button(1, FIRST, BETTER, "2", "2"),
        Button(0, TIE, NEITHER, "3 t", "3"),
        Button(-1, SECOND, BETTER, "4", "4"),
        Button(-2, SECOND, MUCH_BETTER, "5", "5"),
    ),
}
# What a spreadsheet offers, to be entered in the row of the better summary.
CELLS = {"forced": ["better"], "tie": ["better", "tie"], "graded": ["much better", "better", "tie"]}
LEADS = {"much better": 2, "better": 1, "x": 1, "tie": 0, "equal": 0, "same": 0, "draw": 0}
JUDGE_WORDS = {2: "1 by far", 1: "1", 0: "tie", -1: "2", -2: "2 by far"}
ASKED = {
    "forced": "as a choice between two summaries, with no ties",
    "tie": "as a choice between two summaries, with ties allowed",
    "graded": "on a five-point scale between two summaries, of which the strengths use only the direction",
}


class SideBySide(ComparingKind):
    name = "pair"
    label = "Side by side"
    min_systems = 2
    shown_at_once = 2
    about_each_text = False
    can_be_judged = True
    settings = (
        Setting(
            "answers",
            "Answers",
            "tie",
            {"tie": "1, 2 or a tie", "forced": "1 or 2", "graded": "Five points, with “much better”"},
        ),
        Setting(
            "pairs",
            "Pairs for each item",
            "round",
            {"one": "One", "round": "Enough to show each system about once", "all": "All"},
            "With more than two systems. Over the items, all pairs meet equally often.",
        ),
    )
    preset = {
        "name": "Side by side",
        "about": "Which of two summaries is better? Reported as wins, ties and Bradley-Terry strengths.",
        "instructions": (
            "Each screen has two summaries. Pick the one that serves the reader better. Where there is a "
            "request, judge them against it. Weigh truth first, then content, then the writing. "
            "A summary is not better for being longer, or for coming first."
        ),
        "pages": [
            {
                "show_control": True,
                "criteria": [{"name": "Preference", "question": "Which summary is better?", "scale": name}],
                # The text is fictional and model-written.
                "practice": {
                    "source": (
                        "Storm floods closed the Aldmoor river bridge on Monday, cutting the town in two. "
                        "The county expects repairs to cost 2 million pounds and to last until June."
                    ),
                    "texts": [
                        "A fire closed the Aldmoor river bridge on Monday, cutting the town in two, and the "
                        "county expects the repairs to cost 20 million pounds.",
                        "Floods have closed Aldmoor's bridge until June.",
                    ],
                    "answers": {"1": [-1, -1]},
                    "lesson": "The first says more, but has the cause and the cost wrong.",
                },
            }
        ],
    }

    def screens_per_item(self, criterion: "Criterion", systems: int) -> int:
        counts = {"one": 1, "round": math.ceil(systems / 2), "all": math.comb(systems, 2)}
        return counts[criterion.setting("pairs")]

    def options(self, criterion: "Criterion", texts: Sequence[str]) -> Mapping[int, str]:
        buttons = _buttons(criterion)
        return {each.value: f"{each.title} {each.label}" if each.value else each.title for each in buttons}

    def field(self, question: Question, given: str) -> SafeString:
        context = {"name": question.name, "given": given, "required": True, "layout": "versus"}
        buttons = _buttons(question.criterion)
        return render_to_string("rate/comparing.html", context | {"buttons": buttons})

    def parse(self, question: Question, given: str) -> int:
        allowed = {str(value): value for value in question.options}
        if given not in allowed:
            labels = "; ".join(question.options.values())
            problem = gettext("%(criterion)s needs one of these answers: %(answers)s.")
            raise BadAnswer(problem % {"criterion": question.criterion.shown_name, "answers": labels})
        return allowed[given]

    def describe(self, question: Question, answer: Any) -> str:
        return in_quotes(question.options[answer])

    def correction(self, question: Question, answer: Any, expected: Sequence[Any]) -> str | None:
        """A rater who picks the right summary is right, however large they find its lead."""
        low, high = expected
        if any(self.alike(answer, right) for right in range(low, high + 1)):
            return None
        labels = [in_quotes(label) for value, label in question.options.items() if low <= value <= high]
        return expectation(labels)

    def column_hint(self, criterion: "Criterion") -> str:
        return f"in one row: {', '.join(CELLS[criterion.setting('answers')])}"

    def cell_help(self, criterion: "Criterion") -> str:
        return gettext("Answer in the row of the better summary, and leave the other row empty.")

    def cell_choices(self, question: Question) -> Sequence[str]:
        return CELLS[question.criterion.setting("answers")]

    def read_cell(self, cell: str, row: str) -> str:
        word = " ".join(cell.casefold().split())
        if word not in LEADS or row not in ("1", "2"):
            raise BadAnswer(
                gettext("pick an answer from the list in the better summary's row, and leave the other.")
            )
        return str(LEADS[word] if row == "1" else -LEADS[word])

    def judge_answers(self, question: Question) -> Mapping[str, int]:
        return {JUDGE_WORDS[lead]: lead for lead in question.options}

    def scores(self, question: Question, answers: Mapping[str, Any], layout: Layout) -> list[Score]:
        lead = answers[question.name]
        (first,), (second,) = layout
        return [Score(first, lead, 1), Score(second, -lead, 2)]

    def tally(
        self, criterion: "Criterion", ratings: Sequence[stats.Rating], order: list[str]
    ) -> Table | None:
        if criterion.setting("answers") != "graded":
            return None
        headings = {2: "Much better", 1: "Better", 0: "Tie", -1: "Worse", -2: "Much worse"}
        caption = "How each system was graded against its opponents. The score is the mean, from -2 to 2."
        return tally_table(ratings, order, headings, caption)

    def method(self, criterion: "Criterion") -> str:
        return f"judged side by side, {ASKED[criterion.setting('answers')]}"


def _buttons(criterion: "Criterion") -> list[Button]:
    return [button.translated() for button in BUTTONS[criterion.setting("answers")]]
