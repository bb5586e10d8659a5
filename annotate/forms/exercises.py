"""Forms for a researcher's own practice and gold items."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django import forms

from annotate.designs import MAX_SYSTEMS, Exercise, Invalid, Page, Question, Sheet, rules
from annotate.designs.kinds import BadAnswer
from annotate.forms.base import Form, text_area
from ctrlsum.control import CONTROLS

FEEDBACK_HELP = {
    "practice": "Shown to every rater after they answer, with what was expected.",
    "gold": "Shown to a rater who misses this item. Leave it empty, and they are not told it was a check.",
}


class ExerciseForm(Form):
    """An item's texts. Its right answers are given afterwards, on the screen as raters see it."""

    source = text_area("Source", 8, rules.MAX_SOURCE, required=False)
    control = forms.ChoiceField(label="Kind of request", choices=[(name, name) for name in CONTROLS])
    value = forms.CharField(label="The entity, topic or question", max_length=rules.MAX_LABEL, required=False)

    def __init__(self, *args: Any, page: Page, use: str, exercise: Exercise | None, **kwargs: Any) -> None:
        self.page, self.before = page, exercise or Exercise("", (), {}, "")
        initial = {**vars(self.before), "feedback": self.before.lesson}
        initial |= {f"summary_{number}": text for number, text in enumerate(self.before.texts, 1)}
        super().__init__(*args, initial=initial, **kwargs)
        if not page.show_control:
            del self.fields["control"], self.fields["value"]
        self.fields["source"].required = page.show_source
        self.summaries = []
        if page.criteria[0].kind.compares_systems:
            self.summaries = [f"summary_{number}" for number in range(1, MAX_SYSTEMS + 1)]
        else:
            self.fields["source"].required = True
        fewest, most = rules.texts_wanted(page)
        self.summaries = self.summaries[: max(most, len(self.before.texts))]
        for number, name in enumerate(self.summaries, 1):
            self.fields[name] = text_area(
                f"Summary {number}", 3, rules.MAX_SUMMARY, required=number <= fewest
            )
        self.more = tuple(self.summaries[max(3, fewest, len(self.before.texts)) :])
        self.fields["feedback"] = text_area(
            "Feedback", 3, rules.MAX_FEEDBACK, required=False, help_text=FEEDBACK_HELP[use]
        )

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            with self.refusals():
                rules.check_texts(self.page, self.exercise())
        return self.cleaned_data

    def exercise(self) -> Exercise:
        """It keeps the right answers about texts that have not changed."""
        data, before = self.cleaned_data, self.before
        texts = tuple(data[name] for name in self.summaries if data[name])
        if not self.summaries:
            texts = tuple(self.page.criteria[0].kind.passages(data["source"]).values())
        control, value = data.get("control", before.control), data.get("value", before.value)
        edited = Exercise(data["source"], texts, {}, data["feedback"], control, value)
        answers = {}
        for question in Sheet.of_exercise(self.page, edited).questions:
            about = slice(question.position - 1, question.position) if question.position else slice(None)
            if question.name in before.answers and texts[about] == before.texts[about]:
                answers[question.name] = before.answers[question.name]
        return replace(edited, answers=answers)


def range_name(question: Question) -> str:
    """The field with the other end of a range of right answers on a scale."""
    return f"range-{question.name}"


def answers_as_fields(sheet: Sheet) -> dict[str, str]:
    fields = {}
    for question in sheet.known_questions:
        expected = sheet.right_answers[question.name]
        fields[question.name] = str(expected[0])
        if question.kind.has_anchors and expected[-1] != expected[0]:
            fields[range_name(question)] = str(expected[-1])
    return fields


def read_right_answers(sheet: Sheet, data: Mapping[str, Any]) -> dict[str, tuple[Any, ...]]:
    """From the rater's own fields. A question that is left empty has no right answer. Raises `Invalid`."""
    questions = [question for question in sheet.scored_questions if data.get(question.name)]
    answers, problems = {}, {}
    for question in questions:
        try:
            answers[question.name] = question.kind.parse(question, data[question.name])
        except BadAnswer as problem:
            problems[question.name] = str(problem)
    for criterion in sheet.page.criteria:
        problems |= criterion.kind.conflicts(sheet.answers_to(criterion, answers))
    if problems:
        raise Invalid(problems)
    return {question.name: _expected(sheet, question, answers[question.name], data) for question in questions}


def _expected(sheet: Sheet, question: Question, answer: Any, data: Mapping[str, Any]) -> tuple[Any, ...]:
    if question.kind.has_anchors:
        points = {str(point): point for point in question.options}
        return tuple(sorted((answer, points.get(data.get(range_name(question), ""), answer))))
    before = sheet.right_answers.get(question.name)
    # A design file can allow several answers where this screen shows one, so an unchanged one keeps them all.
    if before and data[question.name] == str(before[0]):
        return before
    return question.kind.as_expected(question, answer)
