"""The possible scores in one cell: the cell itself, or the values of a list of annotations."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from annotate.formats.labelstudio import VALUE_KEYS
from annotate.formats.names import has_criterion_name, has_word, key, tidy, word_set, words_of
from annotate.formats.rows import Row, unpacked
from annotate.formats.tables import find_column

RATER_NAMES = [
    *("rater", "annotator", "worker", "rater_id", "annotator_id", "worker_id", "participant"),
    *("participant_id", "PROLIFIC_PID", "judge", "evaluator", "coder", "reviewer", "completed_by"),
    *("user", "user_id", "ResponseId"),
]
# A list of objects under a name with one of these words has an object of scores for each rater.
_LIST_WORDS = word_set("annotations annotation ratings judgments judgements scores evaluations labels")
SUMMEVAL_PANELS = {"expert_annotations": "expert", "turker_annotations": "crowd"}


@dataclass(frozen=True)
class Entry:
    """One cell that may be a score. A list in a cell has an entry for each of its values."""

    # The file's column, followed for an object by its key.
    column: str
    # The part of that which names the criterion.
    name: str
    cell: Any
    # These are set for the values of a list.
    rater: str = ""
    panel: str = ""
    by_place: bool = False


def entries_in(row: Row, column: str) -> Iterator[Entry]:
    cell = unpacked(row.whole_row.get(column))
    is_about_scores = has_word(column, _LIST_WORDS)
    if isinstance(cell, dict) and is_about_scores:
        yield from (Entry(f"{column}.{name}", name, value) for name, value in cell.items())
    elif not isinstance(cell, list) or _is_one_control(row, cell):
        yield Entry(column, column, cell)
    elif is_about_scores and all(isinstance(each, dict) for each in cell):
        yield from _annotations(column, cell)
    elif "rater" not in row.cells and (is_about_scores or has_criterion_name(column)):
        name = "score" if key(column) in _LIST_WORDS else column
        for place, value in enumerate(cell, 1):
            yield Entry(column, name, value, f"rater {place}", by_place=True)
    else:
        yield Entry(column, column, cell)


def _annotations(column: str, annotations: list[dict[str, Any]]) -> Iterator[Entry]:
    """`expert_annotations` are those of the panel "expert". An object may name its rater."""
    words = words_of(column)
    panel = SUMMEVAL_PANELS.get("_".join(words)) or " ".join(w for w in words if w not in _LIST_WORDS)[:50]
    for place, scores in enumerate(annotations, 1):
        rater_key = _rater_key(tuple(scores))
        named = tidy(scores.get(rater_key))
        rater = named or f"{panel or 'rater'} {place}"
        for name, value in scores.items():
            if name != rater_key:
                yield Entry(f"{column}.{name}", name, value, rater, panel, by_place=not named)


@lru_cache(maxsize=64)
def _rater_key(keys: tuple[str, ...]) -> str:
    return next(filter(None, (find_column(name, keys) for name in RATER_NAMES)), "")


def _is_one_control(row: Row, cell: list[Any]) -> bool:
    """Whether this is Label Studio's way to write one rater's one answer: `[{"rating": 4}]`."""
    if "rater" not in row.cells or len(cell) != 1:
        return False
    return isinstance(cell[0], dict) and any(name in cell[0] for name in VALUE_KEYS)
