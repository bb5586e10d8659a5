"""Finding the header of a table, and the wanted columns in it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from annotate.formats.files import BadColumns
from annotate.formats.names import is_answer, is_input, key, option, quoted, tidy
from annotate.formats.rows import is_blank

# Our name for each column wanted, with the names it goes by in files, best first.
Columns = Mapping[str, Sequence[str]]

HEADER_ROWS = 30
LONGEST_USUAL_NAME = 60


@dataclass(frozen=True)
class Header:
    """Recognises the wanted columns, whatever their letter case, spacing and order."""

    file: str
    columns: Columns
    required: Collection[str]
    # The keys of the file's columns that are not to be used.
    ignored: Collection[str] = ()

    @cached_property
    def _keys(self) -> dict[str, list[str]]:
        return {ours: [key(alias) for alias in aliases] for ours, aliases in self.columns.items()}

    @cached_property
    def _longest(self) -> int:
        """No cell that is longer can be a wanted name, however it is spaced."""
        return 200 + 2 * max(
            (len(alias) for aliases in self.columns.values() for alias in aliases), default=0
        )

    def match(self, names: Sequence[Any]) -> dict[str, int]:
        """The place of each wanted column that is among `names`."""
        # Rows of prose are tried as the header too, and folding their cells would be most of the work.
        keys = [key(name) if len(str(name)) <= self._longest else "\0" for name in names]
        places = {each: place for place, each in enumerate(keys) if each and each not in self.ignored}
        # The index that pandas writes has no name, and stands just before the named columns.
        if first := next((place for place, each in enumerate(keys) if each), 0):
            places[""] = first - 1
        found = {}
        for ours, aliases in self._keys.items():
            if present := [alias for alias in aliases if alias in places]:
                found[ours] = places[present[0]]
        return found

    def missing(self, names: Sequence[Any]) -> list[str]:
        found = self.match(names)
        return [ours for ours in self.required if ours not in found]

    def check(self, names: Sequence[Any], row: int | None, advice: str = "") -> dict[str, int]:
        """As `match`, but refuses if a required column is missing or a wanted one stands twice."""
        if missing := self.missing(names):
            ours = missing[0]
            wanted = (self.columns[ours] or [ours])[0]
            raise no_such_column(self.file, wanted, names, row, f"{map_advice(ours)}{advice}.")
        keys = [key(name) for name in names]
        for place in self.match(names).values():
            if keys[place] and keys.count(keys[place]) > 1:
                raise BadColumns(self.file, f"two columns are named '{tidy(names[place])}'. Rename one.", row)
        return self.match(names)

    def score(self, row: Sequence[Any]) -> tuple[int, int]:
        """The wanted names in a row and, to settle a tie, how much it looks like a list of names."""
        filled = _filled(row)
        known = {place for place in self.match(row).values() if not is_blank(row[place])}
        if len(filled) > 1 and max(map(len, filled)) <= LONGEST_USUAL_NAME:
            return len(known), 2
        return len(known), min(len(filled), 1)

    def best(self, rows: Iterable[Sequence[Any]]) -> int:
        """Which of a table's first rows is its header. A title may stand above it, but no data.

        The row with most of the wanted names may be a row of data that has a cell such as "Article".
        So it is weighed against the top of the table in which it stands.
        """
        rows = list(rows) or [[]]
        scores = [self.score(row) for row in rows]
        best = scores.index(max(scores))
        wanted_names, _ = scores[best]
        cells = _filled(rows[best])
        top = best
        while top > 0 and len(_filled(rows[top - 1])) >= len(cells):
            top -= 1
        if any(re.fullmatch(r"[-\d.,]+", cell) for cell in cells):  # A header has no numbers.
            return top
        is_title_of_one_column = len(cells) == 1 and top == best - 1 and not self.match(rows[top])
        if is_title_of_one_column:
            return best
        top_would_serve = bool(self.required) and not self.missing(rows[top])
        if top_would_serve or wanted_names < 2 or best - top > 1:
            return top
        return best


def map_advice(ours: str) -> str:
    return f"Say which it is with {option('--map', f'{ours}=COLUMN')}"


def no_such_column(file: str, wanted: str, names: Sequence[Any], row: int | None, advice: str) -> BadColumns:
    present = [tidy(name) for name in names if tidy(name)]
    # A batch's own columns are lost among some thirty of Mechanical Turk's.
    if len(present) > 30:
        present = [name for name in present if is_input(name) or is_answer(name)] or present
    shown = present if len(present) <= 30 else [*present[:5], "…", *present[-25:]]
    cause = f"there is no column named '{wanted}'. Found {quoted(shown) or 'nothing'}. {advice}"
    return BadColumns(file, cause.strip(), row)


def _filled(row: Sequence[Any]) -> list[str]:
    return [str(cell).strip() for cell in row if not is_blank(cell)]
