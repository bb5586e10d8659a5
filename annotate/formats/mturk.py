"""Mechanical Turk's batch results, as outputs or as ratings. Rejected assignments are left out."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from statistics import median
from typing import Any

from annotate.formats.outputs import OutputRow, parse_output
from annotate.formats.ratings import RatingRow
from annotate.formats.rows import Row
from annotate.formats.tables import Source, first_rows, read_table

SYSTEM = "Mechanical Turk"
COLUMNS = {
    "article": [f"Input.{name}" for name in ("article", "text", "document", "source", "body", "content")],
    "summary": ["Answer.summary"],
    "rater": ["WorkerId"],
    "system": [],
    "status": ["AssignmentStatus"],
}
_SHOWN = re.compile(r"(?:summary|output|candidate)[ _-]?([a-z]|\d+)?", re.I)
_CHOICE = re.compile("prefer|best|better|choice|choose|winner")
_ASIDE = re.compile("reference|highlights|gold|instruction|feedback|comment")
_PERSONAL = re.compile(r"(?<![a-z])(age|gender|sex|race|zip|income|education|years?|time|seconds)(?![a-z])")


def is_batch(row: Row) -> bool:
    return any(name.strip().lower().startswith("answer.") for name in row.whole_row)


def shown_summaries(row: Row) -> dict[str, str]:
    """The inputs such as `summary_A`, by their last letter or number."""
    return {
        (found[1] or "").lower(): name for name in _side(row, "input") if (found := _SHOWN.fullmatch(name))
    }


def read_written(source: Source) -> Iterator[OutputRow]:
    """An article's second writer is the system "Mechanical Turk 2", and so on."""
    written: dict[str, list[int]] = defaultdict(list)
    columns = _prose([_answers(row) for row in first_rows(source, COLUMNS, 30)], 5)

    def parse(row: Row) -> OutputRow:
        if "summary" not in row.cells:
            if len(columns) != 1:
                raise row.error("no one answer is plainly the summary. Map 'summary' to its column.")
            row = replace(row, cells={**row.cells, "summary": _answers(row).get(columns[0], "")})
        system = row.name("system", 150, required=False) or SYSTEM
        output = parse_output(replace(row, cells={**row.cells, "system": system}))
        if hash(output.text) not in (earlier := written[output.key]):
            earlier.append(hash(output.text))
        turn = earlier.index(hash(output.text)) + 1
        return replace(output, system=system + f" {turn}" * (turn > 1))

    return map(parse, _assignments(source))


def read_rated(source: Source) -> Iterator[list[RatingRow]]:
    """`fluent_A` scores `summary_A`, whose system is `summary_A_model`. Other answers are dropped."""
    return map(list, map(_ratings, _assignments(source)))


def _ratings(row: Row) -> Iterator[RatingRow]:
    inputs, shown = _side(row, "input"), shown_summaries(row)
    if not shown:
        raise row.error("it needs the rated text in a column such as 'Input.summary' or 'Input.summary_A'.")
    rater = row.name("rater", required=False) or f"row {row.number}"
    for mark, name in shown.items():
        named = [inputs.get(f"{start}{end}") for start in (f"{name}_", "") for end in ("model", "system")]
        known = [row.cells.get("system"), *named] if len(shown) == 1 else named[:2]
        cells = {**row.cells, "system": next(filter(None, known), name), "summary": inputs[name]}
        output = parse_output(replace(row, cells=cells))
        ending = rf"(?:[ _-]|(?<!\d)){mark}" if mark.isdigit() else rf"[ _-]{mark}" * bool(mark)
        for question, answer in _answers(row).items():
            score = re.fullmatch(r"(-?\d{1,3}(?:[.,]\d{1,2})?)(?:\s*[-–:=(].*)?", answer)
            if (
                (criterion := re.fullmatch(f"(.+?){ending}", question))
                and score
                and not _PERSONAL.search(question)
            ):
                yield RatingRow(
                    output, rater, "crowd", _label(criterion[1]), float(score[1].replace(",", "."))
                )
            elif len(shown) > 1 and answer.lower() in shown and _CHOICE.search(question):
                yield RatingRow(output, rater, "crowd", _label(question), answer.lower() == mark, "binary")


def _prose(rows: list[dict[str, str]], words: int) -> list[str]:
    """The columns that typically hold so many words."""
    names = dict.fromkeys(name for row in rows for name in row if not _ASIDE.search(name))
    return [name for name in names if median(len(row.get(name, "").split()) for row in rows) >= words]


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()[:100]


def _assignments(source: Source) -> Iterator[Row]:
    """Where no column is the article, it is made of the inputs that hold prose."""
    top = [_side(row, "input") for row in first_rows(source, COLUMNS, 30)]
    prose = [name for name in _prose(top, 8) if not _SHOWN.fullmatch(name)]
    for row in read_table(source, COLUMNS, []):
        if "article" not in row.cells:
            if not prose:
                raise row.error("no input is plainly the article. Map 'article' to its column.")
            inputs = _side(row, "input")
            row = replace(
                row, cells={**row.cells, "article": "\n\n".join(inputs.get(name, "") for name in prose)}
            )
        if row.name("status", required=False).lower() != "rejected":
            yield row


def _side(row: Row, side: str) -> dict[str, str]:
    named = ((name.strip().lower().partition("."), cell) for name, cell in row.whole_row.items())
    return {name: "" if cell is None else str(cell) for (prefix, _, name), cell in named if prefix == side}


def _answers(row: Row) -> dict[str, str]:
    """One-hot columns and `taskAnswers` become the option that was chosen."""
    cells, found = _side(row, "answer"), {}
    if packed := cells.pop("taskanswers", ""):
        try:
            cells |= {name.lower(): value for form in json.loads(packed) for name, value in _flat(form)}
        except (ValueError, AttributeError, TypeError, RecursionError) as error:
            raise row.error("'Answer.taskAnswers' is not a JSON list of objects.") from error
    for name, cell in cells.items():
        question, dot, option = name.rpartition(".")
        if not dot or cell.strip().lower() not in ("true", "false"):
            found[name] = cell.strip()
        elif cell.strip().lower() == "true":
            found[question] = option
    return found


def _flat(form: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in form.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{option}", str(chosen)) for option, chosen in value.items())
        else:
            yield name, str(value)
