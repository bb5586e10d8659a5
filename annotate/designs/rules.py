"""What a rubric must satisfy, whether it comes from the editor, a design file or the API."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from annotate.designs import MAX_SYSTEMS
from annotate.designs.design import Criterion, Design, Exercise, Page
from annotate.designs.kinds.base import Setting
from annotate.designs.plan import StudyPlan
from annotate.designs.sheet import Sheet
from annotate.errors import Refused
from ctrlsum.control import CONTROLS

MAX_CRITERIA = 20
# Practice and gold items together, in one study.
MAX_EXERCISES = 100
MAX_LISTED_ITEMS = 100_000
MAX_SETTING_LINES = 50
MAX_PASSAGES = 60
# These are counted in characters.
MAX_NAME = 60
MAX_QUESTION = 500
MAX_LABEL = 1000
MAX_INSTRUCTIONS = 10_000
MAX_GUIDELINES = 50_000
MAX_SOURCE = 100_000
MAX_SUMMARY = 10_000
MAX_FEEDBACK = 2000


@contextmanager
def at(place: str) -> Iterator[None]:
    """Begin any refusal with the place that it is about."""
    try:
        yield
    except Refused as error:
        raise Refused(f"{place}: {error}") from error


def check_plan(plan: StudyPlan, available: list[str]) -> None:
    """Refuse a plan that cannot be run on a corpus that has these systems."""
    design = plan.design
    check_design(design)
    if not design.compares_systems:
        return
    for name in plan.systems:
        if name not in available:
            raise Refused(
                f"This corpus has no system named “{name}”. Choose from: {'; '.join(available)}. An imported "
                "study's systems are on offer after “Rate these outputs again”, on its Manage tab."
            )
    if len(set(plan.systems)) < len(plan.systems):
        raise Refused("A system is listed twice.")
    if not design.min_systems <= len(plan.systems) <= MAX_SYSTEMS:
        raise Refused(f"Choose {design.min_systems} to {MAX_SYSTEMS} systems.")
    if design.has_target and plan.target not in plan.systems:
        raise Refused("A criterion has a right answer, so name one of the study's systems as the target.")


def check_design(design: Design) -> None:
    check_criteria(design)
    if sum(len(page.exercises) + len(page.gold) for page in design.pages) > MAX_EXERCISES:
        raise Refused(f"A study can have at most {MAX_EXERCISES} practice and gold items in all.")
    for screen, page in enumerate(design.pages, 1):
        for use, exercises in (("practice", page.exercises), ("gold", page.gold)):
            for number, exercise in enumerate(exercises, 1):
                with at(f"Screen {screen}, {use} item {number}"):
                    check_exercise(page, exercise)


def check_criteria(design: Design) -> None:
    if not design.pages or not all(page.criteria for page in design.pages):
        raise Refused("A study needs a screen, and each screen needs a criterion.")
    if len(design.criteria) > MAX_CRITERIA:
        raise Refused(f"A study can have at most {MAX_CRITERIA} criteria.")
    names = Counter(criterion.name.casefold() for criterion in design.criteria)
    if max(names.values()) > 1:
        raise Refused("Give each criterion a different name.")
    for criterion in design.criteria:
        with at(f"The criterion “{criterion.name}”"):
            check_criterion(criterion)
    for page in design.pages:
        _check_shared_screen(page)
    on_the_source = [criterion for criterion in design.criteria if not criterion.kind.compares_systems]
    if on_the_source and len(design.kinds) > 1:
        raise Refused(
            f"“{on_the_source[0].name}” is about the source and not about summaries, "
            "so it cannot share a study with other kinds of question."
        )


def _check_shared_screen(page: Page) -> None:
    """A screen that shows only some systems cannot also ask for a choice or an order among others."""
    dealing = next((criterion for criterion in page.criteria if criterion.kind.shown_at_once), None)
    for other in page.criteria:
        if dealing and other.kind is not dealing.kind and other.kind.min_systems > 1:
            raise Refused(
                f"“{dealing.name}” and “{other.name}” compare the summaries in different ways. "
                "Give each a screen of its own."
            )


def check_criterion(criterion: Criterion) -> None:
    kind = criterion.kind
    if criterion.anchors and not kind.has_anchors:
        raise Refused(f"A question of the kind '{kind.name}' has no anchors.")
    if not all(map(_is_label, criterion.anchors)):
        raise Refused(f"An anchor can have at most {MAX_LABEL:,} characters.")
    settings = {setting.name: setting for setting in kind.settings}
    for name, value in criterion.settings.items():
        if name not in settings:
            known = ", ".join(settings) or "none"
            raise Refused(f"The kind '{kind.name}' has no setting '{name}'. It has: {known}.")
        _check_setting(settings[name], value)
    kind.check(criterion)


def _check_setting(setting: Setting, value: object) -> None:
    if isinstance(setting.default, bool):
        if not isinstance(value, bool):
            raise Refused(f"The setting '{setting.name}' must be true or false.")
    elif isinstance(setting.default, tuple):
        if not isinstance(value, list | tuple) or not all(map(_is_label, value)):
            raise Refused(f"The setting '{setting.name}' must be a list of short texts.")
        if len(value) > MAX_SETTING_LINES:
            raise Refused(f"The setting '{setting.name}' can have at most {MAX_SETTING_LINES} entries.")
    elif setting.choices:
        if not isinstance(value, str) or value not in setting.choices:
            raise Refused(f"The setting '{setting.name}' must be one of: {', '.join(setting.choices)}.")
    elif not _is_label(value):
        raise Refused(f"The setting '{setting.name}' must be a short text.")


def _is_label(value: object) -> bool:
    return isinstance(value, str) and len(value) <= MAX_LABEL and "\0" not in value


def check_exercise(page: Page, exercise: Exercise) -> None:
    """An item with no right answers is not used, so it need not fit its page."""
    if not exercise.answers:
        return
    check_texts(page, exercise)
    sheet = Sheet.of_exercise(page, exercise)
    for question in sheet.known_questions:
        with at(question.title):
            question.kind.check_expected(question, exercise.answers[question.name])
    for criterion in page.criteria:
        expected = sheet.answers_to(criterion, exercise.answers)
        is_whole = len(expected) == sum(each.criterion is criterion for each in sheet.questions)
        if criterion.kind.shown_at_once and is_whole and all(low == high for low, high in expected.values()):
            for problem in criterion.kind.conflicts(
                {name: low for name, (low, _) in expected.items()}
            ).values():
                raise Refused(f"{criterion.name}: {problem}")


def check_texts(page: Page, exercise: Exercise) -> None:
    """Refuse a practice or gold item whose texts this page cannot ask about."""
    if page.show_source and not exercise.source:
        raise Refused("This screen shows the source, so the item needs one.")
    if exercise.control not in CONTROLS:
        raise Refused(f"The control must be one of: {', '.join(CONTROLS)}.")
    fewest, most = texts_wanted(page)
    if not fewest <= len(exercise.texts) <= most:
        wanted = str(fewest) if fewest == most else f"{fewest} to {most}"
        raise Refused(f"It needs {wanted} summaries.")


def texts_wanted(page: Page) -> tuple[int, int]:
    """The fewest and the most texts that a practice or gold item on this page can have."""
    kinds = [criterion.kind for criterion in page.criteria]
    if not kinds[0].compares_systems:
        return 1, MAX_PASSAGES
    return max(kind.min_systems for kind in kinds), min(kind.shown_at_once or MAX_SYSTEMS for kind in kinds)
