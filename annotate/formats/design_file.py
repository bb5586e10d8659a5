"""A study's whole design as a TOML file that people can read and edit. docs/rubrics.md lists its keys."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import tomlkit
from pydantic import Field, JsonValue, ValidationError

from annotate.designs import PILOT, PRESETS, Criterion, Design, Exercise, Page, Sheet, rules
from annotate.designs.design import CUSTOM
from annotate.designs.plan import ListedItem, StudyPlan
from annotate.errors import Refused
from annotate.formats.design_toml import Table, inline, load, one_a_line, problems, prose, text_field
from annotate.formats.files import BadFile, read_lines, readable

MAX_CHARACTERS = 2_000_000
HEADING = "The design of a rating study, for sumlab. To run it, import this file under Design."
# The fields that a file and a `StudyPlan` have in common.
PLAN_FIELDS = (
    "name",
    "systems",
    "target",
    "normalise",
    "items",
    "seed",
    "long_source",
    "raters_per_item",
    "screens_per_rater",
    "practice",
    "check_every",
)
DESIGN_FIELDS = ("name", "about", "needs_control", "gold_every", "instructions", "guidelines")


class CriterionTable(Table):
    name: Annotated[str, text_field(rules.MAX_NAME, 1)]
    question: Annotated[str, text_field(rules.MAX_QUESTION, 1)]
    kind: Annotated[str, text_field(rules.MAX_NAME)] = "ordinal"
    anchors: list[Annotated[str, text_field(rules.MAX_LABEL)]] = []
    settings: dict[str, JsonValue] = {}


class ExerciseTable(Table):
    source: Annotated[str, text_field(rules.MAX_SOURCE)] = ""
    control: str = "none"
    value: Annotated[str, text_field(rules.MAX_LABEL)] = ""
    summaries: list[Annotated[str, text_field(rules.MAX_SUMMARY, 1)]]
    feedback: Annotated[str, text_field(rules.MAX_FEEDBACK)] = ""
    answers: dict[str, JsonValue]


class ScreenTable(Table):
    show_source: bool = True
    show_control: bool = False
    criteria: list[CriterionTable] = Field(min_length=1, max_length=rules.MAX_CRITERIA)
    practice: list[ExerciseTable] = Field(default=[], max_length=rules.MAX_EXERCISES)
    gold: list[ExerciseTable] = Field(default=[], max_length=rules.MAX_EXERCISES)


class RubricTable(Table):
    """What is left out is taken from the preset."""

    preset: Annotated[str, text_field(rules.MAX_NAME)] = CUSTOM.key
    name: Annotated[str, text_field(200, 1)] | None = None
    about: Annotated[str, text_field(rules.MAX_LABEL)] | None = None
    needs_control: bool | None = None
    gold_every: int | None = Field(default=None, ge=1, le=1000)
    instructions: Annotated[str, text_field(rules.MAX_INSTRUCTIONS)] | None = None
    guidelines: Annotated[str, text_field(rules.MAX_GUIDELINES)] | None = None


class ItemTable(Table):
    article: Annotated[str, text_field(200, 1)]
    control: Annotated[str, text_field(20)] = ""
    value: Annotated[str, text_field(rules.MAX_SUMMARY)] = ""


class DrawnFromTable(Table):
    """A narrower population than the whole corpus."""

    articles: list[Annotated[str, text_field(200, 1)]] | None = None
    experiment: int | None = Field(default=None, ge=1, lt=2**31)
    task: Annotated[str, text_field(rules.MAX_NAME)] = ""


class DesignFile(Table):
    format: Literal[1] = 1
    name: Annotated[str, text_field(100, 1)]
    systems: list[Annotated[str, text_field(200)]] = Field(default=[], max_length=100)
    target: Annotated[str, text_field(200)] = ""
    normalise: bool = False
    items: int = Field(default=100, ge=1, le=100_000)
    seed: int = Field(default=0, ge=0, lt=2**31)
    long_source: int | None = Field(default=None, ge=0, le=10**6)
    raters_per_item: int = Field(default=3, ge=1, le=50)
    screens_per_rater: int | None = Field(default=None, ge=1, le=10**6)
    practice: bool = True
    check_every: int = Field(default=10, ge=0, le=1000)
    item_list: list[ItemTable] = Field(default=[], max_length=rules.MAX_LISTED_ITEMS)
    drawn_from: DrawnFromTable = DrawnFromTable()
    rubric: RubricTable = RubricTable()
    screens: list[ScreenTable] = Field(default=[], max_length=rules.MAX_CRITERIA)


TABLES = (DesignFile, DrawnFromTable, ItemTable, RubricTable, ScreenTable, CriterionTable, ExerciseTable)


def write_design(plan: StudyPlan, drawn_from: DrawnFromTable | None = None) -> str:
    """Every choice is written out, so that the file means the same after a preset or a default changes."""
    design = plan.design
    data: dict[str, Any] = {"format": 1}
    for name in PLAN_FIELDS:
        if getattr(plan, name) not in (None, ""):
            data[name] = getattr(plan, name)
    if plan.item_list:
        del data["items"]
        data["item_list"] = one_a_line([_entry(item) for item in plan.item_list])
    if drawn_from and (narrowed := drawn_from.model_dump(exclude_defaults=True)):
        data["drawn_from"] = narrowed
    data["rubric"] = {"preset": design.key} | {name: prose(getattr(design, name)) for name in DESIGN_FIELDS}
    data["screens"] = [_screen_table(page) for page in design.pages]
    return f"# {HEADING}\n\n{tomlkit.dumps(data)}"


def _entry(item: ListedItem) -> str | dict[str, str]:
    if not (item.control or item.value):
        return item.article
    return {name: text for name, text in vars(item).items() if text}


def _screen_table(page: Page) -> dict[str, Any]:
    table: dict[str, Any] = {"show_source": page.show_source, "show_control": page.show_control}
    table["criteria"] = [_criterion_table(criterion) for criterion in page.criteria]
    for use, exercises in (("practice", page.exercises), ("gold", page.gold)):
        if exercises:
            table[use] = [_exercise_table(page, exercise) for exercise in exercises]
    return table


def _criterion_table(criterion: Criterion) -> dict[str, Any]:
    table: dict[str, Any] = {"name": criterion.name, "question": criterion.question, "kind": criterion.scale}
    if criterion.anchors:
        table["anchors"] = criterion.anchors
    if settings := criterion.kind.settings:
        table["settings"] = {setting.name: criterion.setting(setting.name) for setting in settings}
    return table


def _exercise_table(page: Page, exercise: Exercise) -> dict[str, Any]:
    answers: dict[str, Any] = {}
    questions = Sheet.of_exercise(page, exercise).questions
    answered = {question.criterion.name for question in questions if question.name in exercise.answers}
    for question in (each for each in questions if each.criterion.name in answered):
        entry: Any = list(exercise.answers.get(question.name, ()))
        if len(entry) == 2 and entry[0] == entry[1] and not isinstance(entry[0], list | tuple):
            entry = entry[0]
        if question.position is None:
            answers[question.criterion.name] = entry
        else:
            answers.setdefault(question.criterion.name, []).append(entry)
    table: dict[str, Any] = {"source": prose(exercise.source)}
    if exercise.control != "none" or exercise.value:
        table |= {"control": exercise.control, "value": exercise.value}
    return table | {
        "summaries": one_a_line(list(exercise.texts)),
        "feedback": prose(exercise.lesson),
        "answers": {name: inline(entry) for name, entry in answers.items()},
    }


def read_design_text(path: Path) -> str:
    # No encoding takes more than four bytes for a character.
    if path.stat().st_size > 4 * MAX_CHARACTERS or path.suffix.lower() == ".gz":
        raise BadFile(path.name, f"a design file is plain text of at most {MAX_CHARACTERS:,} characters.")
    with readable(path):
        return "".join(read_lines(path))


def read_design(text: str) -> tuple[StudyPlan, DrawnFromTable]:
    """The plan that a file describes, and what only a corpus can resolve. Raises `Refused`."""
    data = load(text, MAX_CHARACTERS)
    if isinstance(entries := data.get("item_list"), list):
        data["item_list"] = [each if isinstance(each, dict) else {"article": str(each)} for each in entries]
    try:
        file = DesignFile.model_validate(data)
    except ValidationError as error:
        raise Refused(problems(error, TABLES)) from error
    if file.item_list and "items" in file.model_fields_set:
        raise Refused("Give either 'items', which is a number to draw at random, or 'item_list'.")
    design = _design(file)
    rules.check_design(design)
    plan = StudyPlan(
        design=design,
        item_list=tuple(ListedItem(**entry.model_dump()) for entry in file.item_list),
        **{name: getattr(file, name) for name in PLAN_FIELDS},
    )
    return plan, file.drawn_from


def _design(file: DesignFile) -> Design:
    key = file.rubric.preset
    if key == PILOT.key:
        raise Refused("A filter pilot is started from the Review page, and not from a design file.")
    if not file.screens and key not in PRESETS:
        raise Refused(f"Describe the [[screens]], or set 'preset' under [rubric] to: {', '.join(PRESETS)}.")
    design = replace(
        PRESETS.get(key, CUSTOM), **file.rubric.model_dump(exclude={"preset"}, exclude_none=True)
    )
    if not file.screens:
        return design
    pages = [
        Page(tuple(map(_criterion, screen.criteria)), screen.show_source, screen.show_control)
        for screen in file.screens
    ]
    rules.check_criteria(replace(design, pages=tuple(pages)))
    for index, screen in enumerate(file.screens):
        found: dict[str, list[Exercise]] = {"practice": [], "gold": []}
        for use, tables in (("practice", screen.practice), ("gold", screen.gold)):
            for number, table in enumerate(tables, 1):
                with rules.at(f"Screen {index + 1}, {use} item {number}"):
                    found[use].append(_exercise(pages[index], table))
        pages[index] = pages[index].with_exercises(found["practice"], found["gold"])
    return design.with_pages(pages)


def _criterion(table: CriterionTable) -> Criterion:
    if not table.name.strip() or not table.question.strip():
        raise Refused("Each criterion needs a name and a question.")
    return Criterion(table.name.strip(), table.question, table.kind, tuple(table.anchors), table.settings)


def _exercise(page: Page, table: ExerciseTable) -> Exercise:
    exercise = Exercise(table.source, tuple(table.summaries), {}, table.feedback, table.control, table.value)
    if not table.answers:
        return exercise
    rules.check_texts(page, exercise)
    names = [criterion.name for criterion in page.criteria]
    for name in table.answers:
        if name not in names:
            raise Refused(f"It answers “{name}”, but this screen asks: {'; '.join(names)}.")
    answers = {}
    for question in Sheet.of_exercise(page, exercise).scored_questions:
        name = question.criterion.name
        if name not in table.answers:
            continue
        entry: Any = table.answers[name]
        if question.position is not None:
            if not isinstance(entry, list) or len(entry) != len(exercise.texts):
                raise Refused(
                    f"“{name}” needs a list of {len(exercise.texts)} answers, one for each summary."
                )
            entry = entry[question.position - 1]
        if entry != []:
            answers[question.name] = tuple(entry) if isinstance(entry, list) else (entry, entry)
    return replace(exercise, answers=answers)
