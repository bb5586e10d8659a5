"""One screen as a rater gets it: texts by position, and nothing that could name a system."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.translation import gettext

from annotate.designs.design import Criterion, Exercise, Page
from annotate.designs.kinds import BadAnswer, Layout, Question, Score
from annotate.errors import Refused
from annotate.languages.wording import gettext_noop

# A screen's answers, by the name of their question.
Answers = Mapping[str, Any]

_REQUEST_HEADINGS = {
    "entity": gettext_noop("The reader asked for this entity"),
    "length": gettext_noop("The reader asked for this length"),
    "keywords": gettext_noop("The reader asked for these keywords"),
    "topic": gettext_noop("The reader asked for this topic"),
    "question": gettext_noop("The reader asked for this question"),
    "contribution": gettext_noop("The reader asked for this contribution"),
    "purpose": gettext_noop("The reader asked for this purpose"),
}
# These requests have no value, so the page shows what they are called.
_CONTROL_NAMES = {"contribution": gettext_noop("contribution"), "purpose": gettext_noop("purpose")}


class Invalid(Refused):
    """Some of a screen's answers are missing or wrong. `problems` says why, by question name."""

    def __init__(self, problems: Mapping[str, str]) -> None:
        self.problems = problems
        super().__init__(" ".join(dict.fromkeys(problems.values())))


def question_name(criterion_number: int, position: int | str | None) -> str:
    if position is None:
        return str(criterion_number)
    return f"{criterion_number}-{position}"


@dataclass(frozen=True)
class Sheet:
    page: Page
    source: str
    control: str
    value: str
    texts: tuple[str, ...]
    # The practice or gold item that it shows, if it shows one.
    exercise: Exercise | None = None

    @classmethod
    def of_exercise(cls, page: Page, exercise: Exercise) -> "Sheet":
        """A practice or gold item, showing what the page's real screens show."""
        source = exercise.source if page.show_source else ""
        control, value = (exercise.control, exercise.value) if page.show_control else ("none", "")
        return cls(page, source, control, value, exercise.texts, exercise)

    @property
    def request_heading(self) -> str:
        return gettext(_REQUEST_HEADINGS.get(self.control, self.control))

    @property
    def control_name(self) -> str:
        return gettext(_CONTROL_NAMES.get(self.control, self.control))

    @cached_property
    def questions(self) -> list[Question]:
        """The questions about each text in turn, and then those about the whole screen."""
        about_texts, about_screen = [], []
        for number, criterion in enumerate(self.page.criteria, 1):
            options = criterion.kind.options(criterion, self.texts)
            if not criterion.kind.about_each_text:
                about_screen.append(Question(question_name(number, None), criterion, None, options))
                continue
            for position, text in enumerate(self.texts, 1):
                name = question_name(number, position)
                about_texts.append(Question(name, criterion, position, options, text, self.source))
        about_texts.sort(key=lambda question: question.position or 0)
        return about_texts + about_screen

    @property
    def scored_questions(self) -> list[Question]:
        """Those that can have a right answer."""
        return [question for question in self.questions if question.kind.scored]

    @property
    def scripts(self) -> list[str]:
        """The static files that its fields need."""
        return sorted({criterion.kind.script for criterion in self.page.criteria} - {""})

    def parse(self, data: Mapping[str, object]) -> dict[str, Any]:
        """The answer to each question, from the fields of a form. Raises `Invalid`."""
        answers, problems = {}, {}
        for question in self.questions:
            try:
                answers[question.name] = question.kind.parse(question, str(data.get(question.name, "")))
            except BadAnswer as problem:
                problems[question.name] = str(problem)
        for criterion in self.page.criteria:
            problems |= criterion.kind.conflicts(self.answers_to(criterion, answers))
        if problems:
            raise Invalid(problems)
        return answers

    @property
    def right_answers(self) -> Mapping[str, tuple[Any, ...]]:
        exercise = self.exercise or self.page.practice
        assert exercise
        return exercise.answers

    @property
    def known_questions(self) -> list[Question]:
        """On a practice or gold screen, the questions that have a right answer."""
        return [question for question in self.scored_questions if question.name in self.right_answers]

    def corrections(self, answers: Answers) -> dict[str, str]:
        """On a practice or gold screen, what was expected of each question that was answered otherwise."""
        found = {}
        for question in self.known_questions:
            expected = self.right_answers[question.name]
            if correction := question.kind.correction(question, answers[question.name], expected):
                found[question.name] = correction
        return found

    def scores(self, answers: Answers, layout: Layout) -> list[tuple[Criterion, Score]]:
        """What the answers say about each candidate, given which candidates stood where."""
        found = []
        for question in self.questions:
            related = self.answers_to(question.criterion, answers)
            found += [
                (question.criterion, score) for score in question.kind.scores(question, related, layout)
            ]
        return found

    def answers_to(self, criterion: Criterion, answers: Answers) -> dict[str, Any]:
        names = [question.name for question in self.questions if question.criterion is criterion]
        return {name: answers[name] for name in names if name in answers}
