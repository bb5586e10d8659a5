"""Mechanical Turk's batch results, as outputs or as ratings. Rejected assignments are left out."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from statistics import median
from typing import Any

from annotate.formats.outputs import OutputRow, parse_output
from annotate.formats.ratings import RatingRow
from annotate.formats.rows import Row
from annotate.formats.tables import Source, read_table

SYSTEM = "Mechanical Turk"
COLUMNS = {
    "article": [f"Input.{name}" for name in ("article", "text", "document", "source", "body", "content")],
    "summary": ["Answer.summary"],
    "rater": ["WorkerId"],
    "system": [],
    "status": ["AssignmentStatus"],
}
_SHOWN = re.compile(r"(?:summary|output|candidate)[ _-]?([a-z]|\d+)?", re.I)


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

    def parse(row: Row) -> OutputRow:
        texts = [text for text in _answers(row).values() if len(text.split()) > 3]
        if "summary" not in row.cells and len(texts) != 1:
            raise row.error("no one answer is plainly the summary. Map 'summary' to its column.")
        system = row.name("system", 150, required=False) or SYSTEM
        output = parse_output(
            replace(row, cells={"summary": next(iter(texts), ""), **row.cells, "system": system})
        )
        if hash(output.text) not in (earlier := written[output.key]):
            earlier.append(hash(output.text))
        turn = earlier.index(hash(output.text)) + 1
        return replace(output, system=system + f" {turn}" * (turn > 1))

    return map(parse, _assignments(source))


def read_rated(source: Source) -> Iterator[RatingRow]:
    """`fluent_A` scores `summary_A`, whose system is `summary_A_model`. Other answers are dropped."""
    for row in _assignments(source):
        inputs, answers, shown = _side(row, "input"), _answers(row), shown_summaries(row)
        if not shown:
            raise row.error(
                "it needs the rated text in a column such as 'Input.summary' or 'Input.summary_A'."
            )
        rater = row.name("rater", required=False) or f"row {row.number}"
        for mark, name in shown.items():
            system = next(filter(None, (inputs.get(f"{name}_{end}") for end in ("model", "system"))), name)
            output = parse_output(
                replace(row, cells={**row.cells, "system": system, "summary": inputs[name]})
            )
            for question, answer in answers.items():
                criterion = re.fullmatch(
                    rf"(.+?)[ _-]?{mark}" if mark.isdigit() or not mark else rf"(.+?)[ _-]{mark}", question
                )
                if criterion and re.fullmatch(r"-?\d{1,6}([.,]\d{1,2})?", answer):
                    yield RatingRow(
                        output, rater, "crowd", _label(criterion[1]), float(answer.replace(",", "."))
                    )
                elif len(shown) > 1 and answer.lower() in shown and not answer.isdigit():
                    yield RatingRow(
                        output, rater, "crowd", _label(question), answer.lower() == mark, "binary"
                    )


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()[:100]


def _assignments(source: Source) -> Iterator[Row]:
    """Where no column is the article, it is made of the inputs that hold prose."""
    top = [_side(row, "input") for row in islice(read_table(source, COLUMNS, []), 30)]
    prose = [
        n
        for n in top[0]
        if not _SHOWN.fullmatch(n) and median(len(each.get(n, "").split()) for each in top) >= 8
    ]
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
