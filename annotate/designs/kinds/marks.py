"""Marked errors: the rater selects the wrong words of a summary, and gives each error a category."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from annotate.designs.kinds.base import BadAnswer, Layout, Question, Score, Setting, expectation
from annotate.designs.kinds.mark_notation import ARROW, read_marks, same_name, write_marks
from annotate.designs.kinds.options import scores_at
from annotate.designs.kinds.reports import Detailed
from annotate.designs.kinds.spans import MAX_CATEGORY, SpanKind, StoredMark, detail_of, exported_marks
from annotate.errors import Refused
from annotate.languages.wording import all_of, built_in, in_quotes
from ctrlsum.stats.marks import Mark, MarkedText
from ctrlsum.stats.marks_report import ErrorReport
from ctrlsum.stats.standings import SignificanceTest
from ctrlsum.stats.wording import listed

if TYPE_CHECKING:
    from annotate.designs.design import Criterion

CATEGORIES = ("unsupported", "contradicted", "wrong entity", "off topic")
# So that each has a number key.
MAX_CATEGORIES = 9
# In the right answer to a practice or gold item, this accepts every category.
ANY_CATEGORY = "any"


class MarkedErrors(SpanKind):
    """An answer is a list of marks, which is empty for "No errors". Its score is their number."""

    name = "marks"
    label = "Marked errors"
    scale = "errors"
    script = "sumlab/marks.js"
    results_template = "results/marks.html"
    settings = (
        Setting(
            "categories",
            "Categories of error",
            CATEGORIES,
            help_text=f"One a line, and at most {MAX_CATEGORIES}. Explain them in the instructions.",
        ),
        Setting("evidence", "Let raters point to the evidence in the source", True),
    )

    def check(self, criterion: "Criterion") -> None:
        names = _categories(criterion)
        if not 1 <= len(names) <= MAX_CATEGORIES:
            raise Refused(f"Give 1 to {MAX_CATEGORIES} categories of error.")
        for name in names:
            if not 0 < len(name) <= MAX_CATEGORY or ":" in name or not name.isprintable():
                raise Refused(f"A category needs a name of 1 to {MAX_CATEGORY} characters, with no colon.")
        if len(set(map(same_name, names))) < len(names):
            raise Refused("Give each category a different name.")

    def field(self, question: Question, given: str) -> SafeString:
        given = _with_offsets(question, given)
        categories = _categories(question.criterion)
        setup = {
            "text": question.text,
            "source": _source(question),
            "categories": categories,
            "labels": [_label(question.criterion, name) for name in categories],
        }
        context = {"question": question, "given": given, "help": self.cell_help(question.criterion)}
        context["words_label"] = gettext("Words of summary %(number)s") % {"number": question.position}
        # As JSON the texts keep every character, which they would not as HTML.
        return render_to_string("rate/marks.html", context | setup | {"setup": json.dumps(setup)})

    def parse(self, question: Question, given: str) -> list[StoredMark]:
        return read_marks(given, _categories(question.criterion), question.text, _source(question))

    def as_input(self, question: Question, answer: Any) -> str:
        return write_marks(answer)

    def as_expected(self, question: Question, answer: Any) -> tuple[Any, ...]:
        """In words, for whoever reads the design file, unless only offsets say exactly the same."""
        written = write_marks(answer, question.text, question.source)
        try:
            is_exact = "[" not in written and _right_answers(question, [written]) == [answer]
        except BadAnswer:
            is_exact = False
        if not is_exact:
            written = write_marks(answer)
        return written, written

    def describe(self, question: Question, answer: Any) -> str:
        return all_of([_in_words(mark, question) for mark in answer]) or gettext("no errors")

    def check_expected(self, question: Question, expected: Sequence[Any]) -> None:
        if not expected or not all(isinstance(each, str) for each in expected):
            raise Refused("Write the right answer as text, such as “any: the wrong words” or “none”.")
        try:
            _right_answers(question, expected)
        except BadAnswer as problem:
            raise Refused(str(problem)) from problem

    def describe_expected(self, question: Question, expected: Sequence[Any]) -> str:
        right_answers = _right_answers(question, expected)
        return " or ".join(dict.fromkeys(self.describe(question, each) for each in right_answers))

    def correction(self, question: Question, answer: Any, expected: Sequence[Any]) -> str | None:
        """`expected` has answers in the spreadsheet's notation, and any one of them is right."""
        right_answers = _right_answers(question, expected)
        if any(_finds_the_same(answer, right) for right in right_answers):
            return None
        return expectation([self.describe(question, right_answers[0])])

    def column_hint(self, criterion: "Criterion") -> str:
        return "category: wrong words, or none"

    def cell_help(self, criterion: "Criterion") -> str:
        names = _categories(criterion)
        text = gettext(
            "Type each error as its category, a colon and the wrong words, as in “%(first)s: 900 people”. "
            "Put a semicolon or a new line between errors. If there are no errors, type none. "
            "The categories are: %(categories)s."
        ) % {"first": names[0], "categories": ", ".join(names)}
        if criterion.setting("evidence"):
            evidence = gettext("To point to the evidence, add %(arrow)s and the words of the source.")
            text += " " + evidence % {"arrow": ARROW}
        return text

    def scores(self, question: Question, answers: Mapping[str, Any], layout: Layout) -> list[Score]:
        marks = answers[question.name]
        return scores_at(question, layout, len(marks), detail_of(marks, question.text))

    def read_export(self, cells: Mapping[str, Any], text: str) -> tuple[float, Any]:
        marks = exported_marks(cells["marks"], text)
        return len(marks), detail_of(marks, text)

    def imported_settings(self, details: Iterable[Any]) -> Mapping[str, Any]:
        names = {name for detail in details for mark in detail["marks"] for name in mark["categories"]}
        return {"categories": sorted(names)}

    def alike(self, first: float, again: float) -> bool:
        return (first == 0) == (again == 0) and abs(first - again) <= 1

    def marked_down(self, criterion: "Criterion", ruined: float, others: Sequence[float]) -> bool:
        return ruined > 0

    def method(self, criterion: "Criterion") -> str:
        text = "judged by marking the words of each error"
        if names := _categories(criterion):
            text += f" and giving it a category ({listed(names, 'or')})"
        return text

    def faults(self, detail: Any) -> Sequence[StoredMark]:
        return detail["marks"]

    def report(
        self, criterion: "Criterion", answers: Iterable[Detailed], test: SignificanceTest
    ) -> ErrorReport:
        texts = [
            MarkedText(each.item, each.rater, each.system, each.text, tuple(map(_mark, each.detail["marks"])))
            for each in answers
        ]
        return ErrorReport(texts, _categories(criterion), test)


def _categories(criterion: "Criterion") -> list[str]:
    return [" ".join(name.split()) for name in criterion.setting("categories")]


def _label(criterion: "Criterion", category: str) -> str:
    """What a rater's page calls a category. Marks are typed and stored under its own name."""
    if tuple(_categories(criterion)) == CATEGORIES:
        return built_in(category)
    return category


def _source(question: Question) -> str:
    """The text in which the rater may point to evidence, if there is one."""
    return question.source if question.criterion.setting("evidence") else ""


def _with_offsets(question: Question, given: str) -> str:
    """The page's script reads only offsets, but a right answer may have been typed as words."""
    if not given or "[" in given:
        return given
    try:
        (marks,) = _right_answers(question, [given])
    except BadAnswer:
        return given
    return write_marks(marks)


def _mark(stored: StoredMark) -> Mark:
    return Mark(stored["start"], stored["end"], tuple(stored["categories"]))


def _in_words(mark: StoredMark, question: Question) -> str:
    text = in_quotes(question.text[mark["start"] : mark["end"]])
    if mark["categories"] != [ANY_CATEGORY]:
        category = _label(question.criterion, mark["categories"][0])
        text = gettext("%(words)s as %(category)s") % {"words": text, "category": category}
    if evidence := mark.get("evidence"):
        passage = question.source[evidence["start"] : evidence["end"]]
        text = gettext("%(mark)s (see “%(evidence)s”)") % {"mark": text, "evidence": passage}
    return text


def _right_answers(question: Question, expected: Sequence[str]) -> list[list[StoredMark]]:
    categories = [*_categories(question.criterion), ANY_CATEGORY]
    return [read_marks(typed, categories, question.text, question.source) for typed in expected]


def _finds_the_same(given: Sequence[StoredMark], right: Sequence[StoredMark]) -> bool:
    """Whether every error was found and nothing else was marked. Where a mark ends is a matter of taste."""

    def finds(mark: StoredMark, error: StoredMark) -> bool:
        same_category = error["categories"] in ([ANY_CATEGORY], mark["categories"])
        return same_category and _mark(mark).overlaps(_mark(error))

    all_found = all(any(finds(mark, error) for mark in given) for error in right)
    return all_found and all(any(finds(mark, error) for error in right) for mark in given)
