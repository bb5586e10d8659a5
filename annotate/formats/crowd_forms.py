"""The answers in a Mechanical Turk batch, brought to one column for each question.

A form writes a choice as a column of true or false for each option, and may pack all of its answers
as JSON into `Answer.taskAnswers`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from annotate.formats.files import BadFile
from annotate.formats.grids import Record
from annotate.formats.names import bare, is_answer, is_input, key, word_set, words_of
from annotate.formats.rows import is_blank

PACKED = "answer.taskanswers"
CHOICE_WORDS = word_set(
    "prefer preferred preference best better worse worst choice choose chosen winner pick"
)
# A button with one of these names, or a number, is itself an option of a question that has no name.
_LONE_OPTIONS = word_set("yes no a b c d left right tie equal same both neither")
_STEM_AND_OPTION = re.compile(r"(.*?)[ _\-]?(\d+)|(.+)[ _\-]([^ _\-]+)")


def with_plain_answers(file: str, record: Record) -> Record:
    number, names, values = record
    cells: list[tuple[str, Any]] = []
    padded = [*values, *[None] * (len(names) - len(values))]
    for name, value in zip(names, padded, strict=False):
        if key(name) == PACKED:
            cells += _unpack(file, number, value)
        else:
            cells.append((name, value))
    ticks = tuple(name for name, value in cells if is_answer(name) and "." in bare(name) and _is_tick(value))
    options = _options(ticks, tuple(name for name in names if is_input(name)))
    plain: list[tuple[str, Any]] = []
    chosen: dict[str, list[str]] = {}
    for name, value in cells:
        if name not in options:
            plain.append((name.removesuffix(".label") if is_answer(name) else name, value))
            continue
        question, option = options[name]
        picks = chosen.setdefault(question, [])
        if not option and not is_blank(value):
            picks.append("yes" if _is_true(value) else "no")
        elif _is_true(value):
            picks.append(option)
    plain += [(question, " | ".join(picks)) for question, picks in chosen.items()]
    return number, [name for name, _ in plain], [value for _, value in plain]


def _unpack(file: str, number: int, packed: Any) -> Iterator[tuple[str, Any]]:
    if is_blank(packed):
        return
    try:
        forms = json.loads(packed) if isinstance(packed, str) else packed
        entries = [
            entry for form in (forms if isinstance(forms, list) else [forms]) for entry in form.items()
        ]
    except (ValueError, AttributeError, RecursionError) as error:
        raise BadFile(file, "'Answer.taskAnswers' is not a JSON list of objects.", number) from error
    for name, value in entries:
        if isinstance(value, dict):
            yield from ((f"Answer.{name}.{option}", ticked) for option, ticked in value.items())
        else:
            yield f"Answer.{name}", value


@lru_cache(maxsize=64)
def _options(ticks: tuple[str, ...], inputs: tuple[str, ...]) -> dict[str, tuple[str, str]]:
    """Each column's question and option. A checkbox, which is a question by itself, has no option."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in ticks:
        groups[bare(name).rpartition(".")[0]].append(name)
    found = {}
    buttons: dict[str, dict[str, str]] = defaultdict(dict)
    for stem, names in groups.items():
        if len(names) == 1 and (button := _button(stem, names[0].rpartition(".")[2])):
            buttons[button[0]][names[0]] = button[1]
        elif len(names) == 1 and names[0].lower().endswith(".on"):
            found[names[0]] = f"Answer.{stem}", ""
        else:
            found |= {name: (f"Answer.{stem}", name.rpartition(".")[2]) for name in names}
    for question, siblings in buttons.items():
        are_checkboxes = _are_checkboxes(question, siblings, inputs)
        for name, option in siblings.items():
            own_name = f"Answer.{bare(name).rpartition('.')[0]}"
            found[name] = (own_name, "") if are_checkboxes else (f"Answer.{question}", option)
    return found


def _button(stem: str, value: str) -> tuple[str, str] | None:
    """In a `crowd-radio-group` each button has a name of its own: `fluency4.4`, or `fluency_4.on`."""
    if value.lower() != "on" and stem.lower().endswith(value.lower()):
        return stem[: len(stem) - len(value)].rstrip(" _-") or "answer", value
    if stem.lower() in _LONE_OPTIONS:
        return "answer", stem if value.lower() == "on" else value
    if not (parts := _STEM_AND_OPTION.fullmatch(stem)):
        return None
    question, option = (parts[1], parts[2]) if parts[2] else (parts[3], parts[4])
    return question or "answer", option if value.lower() == "on" else value


def _are_checkboxes(question: str, siblings: dict[str, str], inputs: Sequence[str]) -> bool:
    """`wrong_1.on` and `wrong_2.on` beside `summary_1` and `summary_2` ask about each summary."""
    if not all(name.lower().endswith(".on") for name in siblings):
        return False
    options = {option.lower() for option in siblings.values()}
    if len(options) == 1:
        return True
    asks_which = question == "answer" or not CHOICE_WORDS.isdisjoint(words_of(question))
    if not asks_which and not all(option.isdigit() or option in _LONE_OPTIONS for option in options):
        return True  # Such as `is_fluent.on` and `is_factual.on`.
    places = {words_of(name)[-1] for name in inputs if len(words_of(name)) > 1}
    is_about_one = not places.isdisjoint(words_of(question))
    return options <= places and not asks_which and not is_about_one


def _is_tick(cell: Any) -> bool:
    return is_blank(cell) or str(cell).strip().lower() in ("true", "false")


def _is_true(cell: Any) -> bool:
    return str(cell).strip().lower() == "true"
