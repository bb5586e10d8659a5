"""A preset's practice screen, in the language of the rater's page."""

from dataclasses import replace

from annotate.designs.design import BUILT_IN_DESIGNS
from annotate.designs.sheet import Sheet
from annotate.errors import Refused
from annotate.languages.wording import built_in

_PRESET_EXERCISES = [each for design in BUILT_IN_DESIGNS for page in design.pages for each in page.exercises]


def translated(sheet: Sheet) -> tuple[Sheet, str]:
    """The screen and its lesson. One that a researcher has written or edited stays as it is."""
    assert sheet.exercise
    if sheet.exercise not in _PRESET_EXERCISES:
        return sheet, sheet.exercise.lesson
    texts = tuple(map(built_in, sheet.texts))
    shown = replace(sheet, source=built_in(sheet.source), value=built_in(sheet.value), texts=texts)
    try:
        # A right answer may quote a word or number a sentence, which a translation could have lost.
        for question in shown.known_questions:
            question.kind.check_expected(question, shown.right_answers[question.name])
    except Refused:
        return sheet, sheet.exercise.lesson
    return shown, built_in(sheet.exercise.lesson)
