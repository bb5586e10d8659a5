"""What the kinds share whose answers point into a summary, and the form in which they store that.

A mark is `{"start": 4, "end": 9, "categories": ["unsupported"]}`. It may have `"evidence"`, with the `start`
and `end` of a passage of the source, and the `source_length` of the text that the rater read. Offsets count
Unicode code points from 0, and `end` is the first one after the mark. No words are stored, so an erased
summary leaves none behind.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from annotate.designs.kinds.base import BadAnswer, QuestionKind

StoredMark = dict[str, Any]

# In one summary, by one rater.
MAX_MARKS = 200
MAX_CATEGORY = 60


class SpanKind(QuestionKind):
    """A score's detail has its `marks`, and the `length` of the text that they are in."""

    marks_text = True
    shows_own_text = True
    imports_detail = True
    export_columns = {"marks": str, "summary_length": int}

    def export_cells(self, detail: Any) -> Mapping[str, Any]:
        # PostgreSQL returns the keys of JSON in its own order.
        marks = json.dumps(detail["marks"], ensure_ascii=False, sort_keys=True)
        return {"marks": marks, "summary_length": detail["length"]}


def detail_of(marks: Sequence[StoredMark], text: str) -> dict[str, Any]:
    return {"marks": list(marks), "length": len(text)}


def in_order(marks: Iterable[StoredMark]) -> list[StoredMark]:
    """In the order of the text. The same words in the same category are one error."""
    distinct: dict[tuple, StoredMark] = {}
    for mark in marks:
        place = (mark["start"], mark["end"], *mark["categories"])
        if place not in distinct or "evidence" in mark:
            distinct[place] = mark
    return [distinct[place] for place in sorted(distinct)]


def exported_marks(cell: Any, text: str) -> list[StoredMark]:
    """The marks in a cell of our own export. Raises `BadAnswer`."""
    try:
        marks = json.loads(cell) if isinstance(cell, str) else cell
    except (ValueError, RecursionError):
        marks = None
    if not isinstance(marks, list):
        raise BadAnswer("'marks' must be a list in JSON, which is [] for no errors.")
    return checked_marks(marks, text)


def checked_marks(marks: Sequence[Any], text: str) -> list[StoredMark]:
    """Marks from a file, with only the fields that we store. Raises `BadAnswer`."""
    if len(marks) > MAX_MARKS:
        raise BadAnswer(f"a rater can give one summary at most {MAX_MARKS} marks.")
    checked = []
    for mark in marks:
        start, end = _offsets(mark)
        if end > len(text):
            raise BadAnswer(
                f"a mark ends at {end:,}, but the summary has only {len(text):,} characters. "
                "Offsets must count Unicode code points from 0."
            )
        categories = mark.get("categories")
        if not isinstance(categories, list) or not categories or not all(map(_is_category, categories)):
            raise BadAnswer(f"each mark needs 'categories': names of up to {MAX_CATEGORY} characters.")
        stored: StoredMark = {"start": start, "end": end, "categories": sorted(set(categories))}
        if evidence := mark.get("evidence"):
            stored["evidence"] = dict(zip(("start", "end"), _offsets(evidence), strict=True))
            if isinstance(evidence.get("source_length"), int):
                stored["evidence"]["source_length"] = evidence["source_length"]
        checked.append(stored)
    return in_order(checked)


def _offsets(span: Any) -> tuple[int, int]:
    if not isinstance(span, dict) or any(type(span.get(name)) is not int for name in ("start", "end")):
        raise BadAnswer("each mark needs a 'start' and an 'end' that are whole numbers.")
    if not 0 <= span["start"] < span["end"]:
        raise BadAnswer(f"a mark goes from {span['start']} to {span['end']}, so it covers nothing.")
    return span["start"], span["end"]


def _is_category(name: Any) -> bool:
    return isinstance(name, str) and 0 < len(name) <= MAX_CATEGORY and name.isprintable()
