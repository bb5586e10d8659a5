"""A study's practice and gold items, as the researcher's pages list and name them."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from urllib.parse import urlencode

from annotate.designs import Design, Exercise, Page, Sheet
from annotate.designs.gold import GoldItem
from annotate.models import Study
from annotate.queries.access import digest
from annotate.queries.gold import gold_scores

USES = ("practice", "gold")


@dataclass(frozen=True)
class Place:
    page: int
    use: str
    # The item's `name_of`, or empty for one that is to be added.
    item: str = ""

    @property
    def query(self) -> str:
        return urlencode(vars(self))


@dataclass(frozen=True)
class ListedExercise:
    place: Place
    number: int
    exercise: Exercise
    # Each question that has a right answer, with that answer in words.
    answers: list[tuple[str, str]]
    unanswered: int
    # For gold, how many raters answered it, and how many of them missed something.
    raters: int = 0
    missed: int = 0


def name_of(page: Page, exercise: Exercise) -> str:
    """A digest of an item and its questions, so that a stale page can never overwrite another's edit."""
    contents = [asdict(exercise), [asdict(criterion) for criterion in page.criteria]]
    return digest(json.dumps(contents, sort_keys=True))[:16]


def items_at(page: Page, use: str) -> Sequence[Exercise]:
    return page.gold if use == "gold" else page.exercises


def find_exercise(design: Design, place: Place) -> Exercise | None:
    if place.page >= len(design.pages):
        return None
    page = design.pages[place.page]
    return next((each for each in items_at(page, place.use) if name_of(page, each) == place.item), None)


def listed_exercises(study: Study, design: Design) -> list[tuple[Page, list[ListedExercise]]]:
    """Each page of the design, with its practice items and then its gold items."""
    scores = list(gold_scores(study))
    raters = Counter(score.item for score in scores)
    missed = Counter(score.item for score in scores if score.right < score.asked)
    pages = []
    for index, page in enumerate(design.pages):
        rows = []
        for use in USES:
            for number, exercise in enumerate(items_at(page, use)):
                sheet, item = Sheet.of_exercise(page, exercise), GoldItem(index, number)
                answers = [
                    (
                        question.title,
                        question.kind.describe_expected(question, exercise.answers[question.name]),
                    )
                    for question in sheet.known_questions
                ]
                place = Place(index, use, name_of(page, exercise))
                unanswered = len(sheet.scored_questions) - len(answers)
                counts = (raters[item], missed[item]) if use == "gold" else (0, 0)
                rows.append(ListedExercise(place, number + 1, exercise, answers, unanswered, *counts))
        pages.append((page, rows))
    return pages
