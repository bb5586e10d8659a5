"""What a column holds, judged by the table's first rows."""

import re
from collections.abc import Sequence
from statistics import median

from annotate.formats.headers import Columns
from annotate.formats.mapped import Mapped
from annotate.formats.names import key, tidy
from annotate.formats.rows import Row, is_blank
from annotate.formats.tables import first_rows

PROSE_WORDS = 3
# A `source` may be the article or its publisher, and a `label` the reference or a class.
VAGUE_NAMES = {"article": ("source", "input"), "reference": ("label", "labels")}


def is_prose(sample: Sequence[Row], column: str, words: int = PROSE_WORDS) -> bool:
    """Whether the column's filled cells typically hold so many words."""
    lengths = []
    for row in sample:
        cell = row.whole_row.get(column)
        if isinstance(cell, list) and not all(isinstance(part, int | float) for part in cell):
            cell = " ".join(map(str, cell))
        if isinstance(cell, str) and not is_blank(cell) and not cell.startswith(("{", "[{")):
            lengths.append(_word_count(cell))
    return bool(lengths) and median(lengths) >= words


def _word_count(text: str) -> int:
    if text.isascii():
        return len(text.split())
    # Scripts without spaces have a word every few characters.
    return max(len(text.split()), len(text) // 6)


def holds_scores(sample: Sequence[Row], column: str) -> bool:
    cells = [tidy(row.whole_row.get(column)) for row in sample]
    return all(re.fullmatch(r"[-\d.,]*|na|n/a|yes|no|\d ?[-:(].*", cell.lower()) for cell in cells)


def with_vague_names(source: Mapped, columns: Columns) -> Columns:
    """Adds the vague names under which this table has prose, where it has no column with a clearer one."""
    sample = first_rows(source, columns)
    columns = dict(columns)
    for ours, vague in VAGUE_NAMES.items():
        if source.decides(ours) or any(ours in row.cells for row in sample):
            continue
        fitting = [name for name in sample[0].spare if key(name) in vague and _is_text(sample, name, ours)]
        columns[ours] = [*columns[ours], *fitting]
    return columns


def _is_text(sample: Sequence[Row], column: str, ours: str) -> bool:
    # "The New York Times" is no article.
    return is_prose(sample, column, 2 * PROSE_WORDS if ours == "article" else PROSE_WORDS + 1)
