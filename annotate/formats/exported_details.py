"""Reading back the rows of our own export that hold more than a score, such as marks and reasons."""

from dataclasses import replace
from typing import Any

from annotate.designs.kinds import KINDS, BadAnswer, QuestionKind, export_columns
from annotate.formats.outputs import OutputRow, parse_output
from annotate.formats.rows import Row, is_blank
from ctrlsum.stats.tables import as_before_csv

WHERE_CHOICES_ARE = "download the study's Choices, and give those to `sumlab analyze`"


def is_detail_column(row: Row, column: str) -> bool:
    """Whether a kind of question has added this column to our export, so that it holds no scores."""
    return _is_our_export(row) and column in export_columns()


def _is_our_export(row: Row) -> bool:
    return "scale" in row.cells and "provenance" in row.whole_row


def without_apostrophes(row: Row) -> Row:
    """Our CSV has an apostrophe before a text that a spreadsheet would run as a formula."""
    if not _is_our_export(row):
        return row
    cells, whole_row = (
        {name: as_before_csv(cell) if isinstance(cell, str) else cell for name, cell in each.items()}
        for each in (row.cells, row.whole_row)
    )
    return replace(row, cells=cells, whole_row=whole_row)


def is_a_lead(row: Row) -> bool:
    """Whether its score says only how it fared against summaries that the row does not name."""
    kind = KINDS.get(str(row.whole_row.get("scale")))
    return bool(kind and kind.shown_at_once)


def kind_with_detail(row: Row) -> QuestionKind | None:
    """The row's kind of question, if that reads its own columns."""
    kind = KINDS.get(row.name("scale", required=False).lower())
    return kind if kind and kind.imports_detail else None


def read_detail(row: Row, kind: QuestionKind) -> tuple[OutputRow, float, Any]:
    """The summary, the score's value and its detail. An answer about a whole screen has no system."""
    for column in kind.export_columns:
        if column not in row.whole_row:
            raise row.error(f"its 'scale' is '{kind.name}', which needs the column '{column}' of the export.")
        row.notes.roles[column] = column.replace("_", " ")
    output = parse_output(row, answered=kind.about_each_text)
    if kind.marks_text:
        _require_same_length(row, output.text)
    try:
        value, detail = kind.read_export(row.whole_row, output.text)
    except BadAnswer as problem:
        raise row.error(str(problem)) from problem
    score = row.with_cells(score=row.whole_row.get("score"))
    if value is None:
        return output, score.decimal("score"), detail
    if kind.scored and not is_blank(score.cells["score"]) and abs(score.decimal("score") - value) > 0.01:
        raise row.error(f"'score' is {score.decimal('score'):g}, but the marks give {value:g}. Correct one.")
    return output, value, detail


def _require_same_length(row: Row, text: str) -> None:
    """Offsets are right only in the very text that the rater saw."""
    length = row.with_cells(summary_length=row.whole_row["summary_length"]).whole("summary_length")
    if len(text) != length:
        raise row.error(
            f"the summary has {len(text):,} characters, but had {length:,} when it was marked, so its marks "
            "would be misplaced. Use the export as it was downloaded, with the summaries' text."
        )
