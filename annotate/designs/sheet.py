"""One screen as a rater gets it: texts by position, and nothing that could name a system."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from annotate.designs.design import Criterion, Page
from annotate.errors import Refused


class Invalid(Refused):
    def __init__(self, problems: Mapping[str, str]) -> None:
        self.problems = problems
        super().__init__(" ".join(dict.fromkeys(problems.values())))


@dataclass(frozen=True)
class Question:
    # "2-1" asks the second criterion of the first text; "1" asks the rater to pick one of the texts.
    name: str
    criterion: Criterion
    position: int | None
    options: Mapping[int, str]


@dataclass(frozen=True)
class Sheet:
    page: Page
    source: str
    control: str
    value: str
    texts: tuple[str, ...]

    @cached_property
    def questions(self) -> list[Question]:
        if self.page.scale in ("choice", "sentence"):
            options = dict(enumerate(self.texts, 1)) | (
                {0: "None of these"} if self.page.scale == "sentence" else {}
            )
            return [Question("1", self.page.criteria[0], None, options)]
        return [
            Question(f"{number}-{position}", criterion, position, self._options(criterion))
            for position in range(1, len(self.texts) + 1)
            for number, criterion in enumerate(self.page.criteria, 1)
        ]

    def parse(self, data: Mapping[str, object]) -> dict[str, int]:
        """The answer to each question, or `Invalid` with what is wrong by question."""
        answers: dict[str, int] = {}
        problems = {}
        for question in self.questions:
            allowed = {str(value): value for value in question.options}
            given = str(data.get(question.name, ""))
            if given not in allowed:
                low, high = min(question.options), max(question.options)
                problems[question.name] = f"{question.criterion.name} needs an answer from {low} to {high}."
            elif question.criterion.scale == "rank" and allowed[given] in answers.values():
                problems[question.name] = "Give each summary a different rank."
            else:
                answers[question.name] = allowed[given]
        if problems:
            raise Invalid(problems)
        return answers

    def corrections(self, answers: Mapping[str, int]) -> dict[str, str]:
        """On a practice screen, what was expected of each question that was answered otherwise."""
        assert self.page.practice
        found = {}
        for question in self.questions:
            low, high = self.page.practice.answers[question.name]
            if not low <= answers[question.name] <= high:
                expected = question.options[low] if question.criterion.scale == "binary" else low
                found[question.name] = f"We expected {expected}{f' or {high}' if high > low else ''}."
        return found

    def _options(self, criterion: Criterion) -> dict[int, str]:
        if criterion.scale == "binary":
            return {1: "Yes", 0: "No"}
        if criterion.scale == "rank":
            return {1: "Best"} | dict.fromkeys(range(2, len(self.texts)), "") | {len(self.texts): "Worst"}
        return dict(enumerate(criterion.anchors, 1))
