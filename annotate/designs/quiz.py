"""The qualification task: multiple-choice questions, typed as plain text."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class QuizQuestion:
    text: str
    options: tuple[str, ...]
    right: int


def parse_quiz(text: str) -> list[QuizQuestion]:
    """A question, then its options a line each, the right one starred. A blank line ends a question."""
    questions = []
    for block in filter(str.strip, re.split(r"\n\s*\n", text)):
        asked, *options = (line.strip() for line in block.strip().splitlines())
        starred = [number for number, option in enumerate(options) if option.startswith("*")]
        if len(options) < 2 or len(starred) != 1:
            raise ValueError(
                f"“{asked[:60]}” needs two or more options below it, with * before the right one."
            )
        questions.append(QuizQuestion(asked, tuple(each.lstrip("* ") for each in options), starred[0]))
    return questions
