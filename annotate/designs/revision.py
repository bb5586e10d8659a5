"""Carrying practice and gold items over to a rubric that has been edited."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from annotate.designs import rules
from annotate.designs.design import Criterion, Design, Exercise, Page
from annotate.designs.sheet import Sheet
from annotate.errors import Refused


@dataclass(frozen=True)
class Revision:
    design: Design
    # What the researcher must be told about the practice and gold items.
    notes: list[str]


@dataclass
class _Changes:
    """How many practice and gold items each thing has happened to."""

    removed: int = 0
    lost_answers: int = 0
    reworded: int = 0


def revise(old: Design, pages: Sequence[Page], former_names: Mapping[str, str]) -> Revision:
    """Give a design new pages, which have no practice or gold items yet.

    `former_names` maps each criterion's name to the one that it had in `old`, if it was there. An item goes
    to every page that asks a question to which it has the right answer. The researcher's own items are never
    lost: one with no such page waits, unused, for new right answers.
    """
    changes = _Changes()
    practice: list[list[Exercise]] = [[] for _ in pages]
    gold: list[list[Exercise]] = [[] for _ in pages]
    for old_page in old.pages:
        for exercises, homes in ((old_page.exercises, practice), (old_page.gold, gold)):
            for exercise in exercises:
                for index, carried in _carry(exercise, old_page, pages, former_names, changes).items():
                    homes[index].append(carried)
    filled = [page.with_exercises(practice[index], gold[index]) for index, page in enumerate(pages)]
    return Revision(old.with_pages(filled), _notes(changes))


def _carry(
    exercise: Exercise, old_page: Page, pages: Sequence[Page], former: Mapping[str, str], changes: _Changes
) -> dict[int, Exercise]:
    """The item as it stands on each new page that takes it, by the page's index."""
    known = {
        (question.criterion.name, question.position): question
        for question in Sheet.of_exercise(old_page, exercise).known_questions
    }
    carried, reworded = {}, False
    for index, page in enumerate(pages):
        answers: dict[str, tuple[Any, ...]] = {}
        for question in Sheet.of_exercise(page, exercise).questions:
            before = known.get((former.get(question.criterion.name, ""), question.position))
            if not before or not _asks_alike(before.criterion, question.criterion, exercise):
                continue
            answer = {question.name: exercise.answers[before.name]}
            if _fits(page, replace(exercise, answers=answer)):
                answers |= answer
                reworded |= _wording(before.criterion) != _wording(question.criterion)
        if answers:
            carried[index] = replace(exercise, answers=answers)
    if not carried and exercise.is_built_in:
        changes.removed += 1
        return {}
    changes.reworded += reworded
    changes.lost_answers += sum(len(each.answers) for each in carried.values()) < len(known)
    return carried or {_heir(old_page, pages, former): replace(exercise, answers={})}


def _asks_alike(before: Criterion, now: Criterion, exercise: Exercise) -> bool:
    if (before.scale, len(before.anchors)) != (now.scale, len(now.anchors)):
        return False
    # With a new name and a new question it is another criterion, of which a preset's item knows nothing.
    return not (exercise.is_built_in and before.name != now.name and before.question != now.question)


def _fits(page: Page, exercise: Exercise) -> bool:
    try:
        rules.check_exercise(page, exercise)
    except Refused:
        return False
    return True


def _wording(criterion: Criterion) -> Criterion:
    return replace(criterion.spelled_out(), name="")


def _heir(old_page: Page, pages: Sequence[Page], former: Mapping[str, str]) -> int:
    """The first new page with a criterion of the old one, or else the first page."""
    names = {criterion.name for criterion in old_page.criteria}
    for index, page in enumerate(pages):
        if any(former.get(criterion.name) in names for criterion in page.criteria):
            return index
    return 0


def _notes(changes: _Changes) -> list[str]:
    notes = {
        "Built-in practice items that were left out, because their questions are gone": changes.removed,
        "Practice or gold items that lost right answers, because a question changed or went": (
            changes.lost_answers
        ),
        "Practice or gold items whose question was reworded, and whose right answers may need a look": (
            changes.reworded
        ),
    }
    return [f"{text}: {number}. See the Design tab." for text, number in notes.items() if number]
