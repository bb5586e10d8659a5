"""Tables of errors that were marked elsewhere, with a list of spans for each summary, as FaithBench has."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from annotate.designs.kinds import BadAnswer
from annotate.designs.kinds.spans import StoredMark, checked_marks
from annotate.errors import Refused
from annotate.formats import outputs
from annotate.formats.entries import RATER_NAMES
from annotate.formats.files import BadColumns
from annotate.formats.names import quoted, tidy
from annotate.formats.outputs import OutputRow, parse_output, without_row_ids
from annotate.formats.rows import Row, is_blank, unpacked
from annotate.formats.summaries import summary_layout
from annotate.formats.tables import ROWS_SEARCHED, Mapped, find_column, first_rows, require_known

COLUMNS = outputs.COLUMNS | {
    "rater": RATER_NAMES,
    "panel": ["panel"],
    "criterion": ["criterion"],
    "marks": [],
}
# What a span may call each of its fields.
FIELDS = {
    "start": ("start", "start_offset", "begin", "summary_start"),
    "end": ("end", "end_offset", "summary_end"),
    "labels": ("labels", "label", "categories", "category", "type", "label_type", "error_type"),
    "text": ("text", "span", "summary_span"),
    "rater": tuple(RATER_NAMES),
}
CRITERION = "Correctness"
NO_CATEGORY = "uncategorised"
UNNAMED = "unnamed rater"
INFERRED_READERS = (
    "The file names a rater only where they marked something, so whoever marked one summary of an item "
    "counts as having read them all, and an item with no marks counts as read by one unnamed rater. Raters "
    "who marked nothing in an item are missing from it, which raises the mean number of errors."
)


@dataclass(frozen=True)
class Reading:
    """What one rater marked in one summary."""

    output: OutputRow
    rater: str
    panel: str
    criterion: str
    marks: list[StoredMark]
    # What had to be assumed or was left out, in sentences for the study's provenance.
    assumed: str


def spans_column(source: Mapped) -> str:
    """The column that holds lists of spans, or nothing. In our own export, each row's kind reads them."""
    if source.decides("marks"):
        return next(iter(source.chosen("marks")), "")
    # Rows without errors say nothing of their column, and there may be many of those.
    sample = first_rows(source, {"scale": ["scale"]}, ROWS_SEARCHED)
    if "scale" in sample[0].cells and "summary_length" in sample[0].whole_row:
        return ""
    found = list(dict.fromkeys(name for row in sample for name in row.spare if _holds_spans(row, name)))
    if len(found) > 1:
        raise BadColumns(
            source.name,
            f"each of {quoted(found)} holds spans. Name one with --map marks=COLUMN, or ignore the others.",
        )
    return found[0] if found else ""


def has_spans(row: Row) -> bool:
    return any(_holds_spans(row, name) for name in row.spare)


def _holds_spans(row: Row, column: str) -> bool:
    cell = unpacked(row.whole_row.get(column))
    if not isinstance(cell, list) or not cell or not isinstance(cell[0], dict):
        return False
    return _field(cell[0], "start") is not None and _field(cell[0], "end") is not None


def _field(span: Mapping[str, Any], ours: str) -> Any:
    """Parquet gives every span every field, so one that is null counts as absent."""
    present = [name for name, value in span.items() if value is not None]
    return next((span[found] for name in FIELDS[ours] if (found := find_column(name, present))), None)


def read_spans(source: Mapped, column: str, max_rows: int) -> Iterator[list[Reading]]:
    """Each summary's readings. A rater is named in each span, or in a column."""
    require_known(source, COLUMNS)
    left_out = _labels_to_leave_out(source)
    layout = without_row_ids(summary_layout(source, COLUMNS | {"marks": [column]}))
    if layout.side_by_side:
        raise BadColumns(
            source.name, "a table of marks needs one row for each summary, and one column of them."
        )
    marked: list[tuple[OutputRow, dict[str, list[StoredMark]]]] = []
    readers: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    labels: set[str] = set()
    for row in islice(layout.rows(["system"]), max_rows + 1):
        if is_blank(row.cells.get("marks")):
            row.count(f"Rows left out as not rated, because '{column}' is empty and not []")
            continue
        output = parse_output(row)
        by_rater = _marks_by_rater(output, left_out, labels)
        marked.append((output, by_rater))
        readers[_item(output)] |= dict.fromkeys(by_rater)
    notes = _assumptions(source, marked, labels, left_out)
    for output, by_rater in marked:
        row = output.row
        raters = by_rater if _names_its_rater(row) else readers[_item(output)] or [UNNAMED]
        panel = row.name("panel", 50, required=False)
        criterion = row.label("criterion", 100, required=False) or CRITERION
        yield [Reading(output, rater, panel, criterion, by_rater.get(rater, []), notes) for rater in raters]


def _item(output: OutputRow) -> tuple[str, ...]:
    row = output.row
    return (
        output.key,
        output.control,
        output.value,
        *(tidy(row.cells.get(name)) for name in ("panel", "criterion")),
    )


def _names_its_rater(row: Row) -> bool:
    return "rater" in row.cells


def _labels_to_leave_out(source: Mapped) -> dict[str, str]:
    """Each label as the user typed it, by its lower case."""
    labels = {}
    for pair in source.recode:
        label, _, number = pair.rpartition("=")
        if number.strip():
            raise Refused(
                f"--recode {pair}: marks have no scores. To leave a label out, write {label}= alone."
            )
        labels[tidy(label).casefold()] = tidy(label)
    return labels


def _assumptions(
    source: Mapped, marked: Sequence[tuple[OutputRow, Mapping]], labels: set[str], left_out: Mapping[str, str]
) -> str:
    """`labels` are all that the file has. The result goes into the study's provenance."""
    sentences = []
    if not all(_names_its_rater(output.row) for output, _ in marked):
        has_names = any(rater != UNNAMED for _, by_rater in marked for rater in by_rater)
        sentences.append(
            INFERRED_READERS if has_names else "The file names no raters, so it counts as one's."
        )
    unknown = left_out.keys() - {label.casefold() for label in labels}
    if unknown and not source.limit:
        cause = f"no span has the label '{left_out[min(unknown)]}'. Found {quoted(sorted(labels)[:30])}."
        raise BadColumns(source.name, cause)
    if left_out:
        sentences.append(f"Marks labelled {quoted(sorted(left_out.values()))} were left out.")
    for sentence in sentences:
        source.notes.remark(sentence)
    if counted := sorted(label for label in labels if label.casefold() not in left_out):
        source.notes.remark(
            f"Each of these labels counts as an error: {quoted(counted[:30])}. "
            "Leave one out with --recode LABEL=."
        )
    return " ".join(sentences)


def _marks_by_rater(
    output: OutputRow, left_out: Mapping[str, str], labels_seen: set[str]
) -> dict[str, list[StoredMark]]:
    row = output.row
    cell = row.cells["marks"]
    spans = [] if tidy(cell) == "[]" else unpacked(cell)
    if not isinstance(spans, list) or not all(isinstance(span, dict) for span in spans):
        raise row.error(f"'{row.headings['marks']}' must be a list of spans, which is [] for no errors.")
    own_rater = row.label("rater") if _names_its_rater(row) else ""
    by_rater: dict[str, list[dict[str, Any]]] = {own_rater: []} if own_rater else {}
    for span in spans:
        named = row.with_cells(rater=_field(span, "rater")).label("rater", required=False)
        if own_rater and named and named != own_rater:
            raise row.error(f"the row's rater is '{own_rater}', but one of its spans names '{named}'.")
        marks = by_rater.setdefault(own_rater or named or UNNAMED, [])
        labels = _labels(row, span)
        labels_seen.update(labels)
        kept = [label for label in _most_specific(labels) if not _is_left_out(label, left_out)]
        if kept:
            marks.append(_mark(output, span, kept))
        else:
            row.count("Spans left out by --recode")
    return {rater: _checked(output, marks) for rater, marks in by_rater.items()}


def _labels(row: Row, span: Mapping[str, Any]) -> list[str]:
    given = _field(span, "labels")
    names = (
        replace(row, cells={"label": each}).label("label", required=False)
        for each in (given if isinstance(given, list) else [given])
    )
    if labels := list(filter(None, names)):
        return labels
    row.count(f"Spans with no label, read as '{NO_CATEGORY}'")
    return [NO_CATEGORY]


def _most_specific(labels: Sequence[str]) -> list[str]:
    """Beside "Unwanted.Intrinsic", the label "Unwanted" adds nothing."""
    return [label for label in labels if not any(other.startswith(f"{label}.") for other in labels)]


def _is_left_out(label: str, left_out: Mapping[str, str]) -> bool:
    return any(f"{label.casefold()}.".startswith(f"{name}.") for name in left_out)


def _mark(output: OutputRow, span: Mapping[str, Any], labels: list[str]) -> dict[str, Any]:
    start, end = _whole(_field(span, "start")), _whole(_field(span, "end"))
    words = _field(span, "text")
    if isinstance(words, str) and isinstance(start, int) and isinstance(end, int):
        found = output.text[start:end]
        if found.split() != words.split():
            raise output.row.error(
                f"a span says “{words[:60]}”, but the summary has “{found[:60]}” from {start} to {end}. "
                "Offsets must count Unicode code points from 0, with the end left out."
            )
    return {"start": start, "end": end, "categories": labels, "evidence": _evidence(span)}


def _evidence(span: Mapping[str, Any]) -> Any:
    """Our own form of it. Another tool's evidence, such as a quotation, has no offsets to store."""
    evidence = span.get("evidence")
    return evidence if isinstance(evidence, dict) and "start" in evidence else None


def _whole(offset: Any) -> Any:
    return int(offset) if isinstance(offset, float) and offset.is_integer() else offset


def _checked(output: OutputRow, marks: list[dict[str, Any]]) -> list[StoredMark]:
    try:
        checked = checked_marks(marks, output.text)
    except BadAnswer as problem:
        raise output.row.error(str(problem)) from problem
    for _ in range(len(marks) - len(checked)):
        output.row.count("Spans that one rater gave twice, counted once")
    return checked
