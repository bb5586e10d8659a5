"""One row of a user's table, and the rules by which its cells become text, names and numbers."""

import ast
import json
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from annotate.formats.files import BadFile
from annotate.formats.notes import FileNotes

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_LIST_AS_TEXT = re.compile(r"""\[\s*["'{]""")
MAX_LIST_AS_TEXT = 1_000_000


def is_blank(cell: Any) -> bool:
    if isinstance(cell, float):
        return math.isnan(cell)
    return cell is None or (isinstance(cell, str) and not cell.strip())


def unpacked(cell: Any) -> Any:
    """The list in a cell that holds one as text, as JSON or pandas writes it. Any other cell as it is."""
    if not isinstance(cell, str) or not _LIST_AS_TEXT.match(cell) or len(cell) > MAX_LIST_AS_TEXT:
        return cell
    for parse in (json.loads, ast.literal_eval):
        try:
            found = parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return found if isinstance(found, list) else cell
    return cell


def _is_list_of_text(cell: Any) -> bool:
    return isinstance(cell, list) and all(isinstance(part, str) for part in cell)


@dataclass(frozen=True)
class Row:
    """The wanted cells of one row. A column that the file lacks is absent from `cells`."""

    file: str
    number: int
    cells: Mapping[str, Any]
    # Every cell, under the file's own column names.
    whole_row: Mapping[str, Any] = field(default_factory=dict)
    # The file's name for each column of `cells`.
    headings: Mapping[str, str] = field(default_factory=dict)
    # The file's columns that are neither wanted nor ignored.
    spare: Sequence[str] = ()
    notes: FileNotes = field(default_factory=FileNotes, compare=False, repr=False)

    def error(self, cause: str) -> BadFile:
        return BadFile(self.file, cause, self.number)

    def count(self, what: str) -> None:
        self.notes.count(what, self.number)

    def with_cells(self, **cells: Any) -> Self:
        return replace(self, cells={**self.cells, **cells})

    def prose(self, column: str, limit: int, *, required: bool = True, joint: str = " ") -> str:
        """Text, which may come as a list of sentences, each of which may be a list of words."""
        parts = unpacked(self.cells.get(column))
        if isinstance(parts, list):
            parts = [" ".join(part) if _is_list_of_text(part) else part for part in parts]
        if not _is_list_of_text(parts):
            return self.text(column, limit, required=required)
        self.notes.remark(f"Each list in '{self.headings.get(column, column)}' is read as one text.")
        return self.with_cells(**{column: joint.join(parts)}).text(column, limit, required=required)

    def label(self, column: str, limit: int = 200, *, required: bool = True) -> str:
        """The name of a system, rater or criterion, as the file first spells it."""
        return self.notes.merged(column, self.name(column, limit, required=required))

    def text(self, column: str, limit: int, *, required: bool = True) -> str:
        """The cell exactly as it stands."""
        value = self.cells.get(column)
        if isinstance(value, list | dict | bytes):
            raise self.error(f"'{column}' must be text, not a {type(value).__name__}.")
        if isinstance(value, float) and math.isnan(value):
            value = None
        elif isinstance(value, float) and value.is_integer():
            value = int(value)
        text = "" if value is None else str(value)
        if required and not text.strip():
            raise self.error(f"'{column}' is empty. Fill it in, or delete the row.")
        if len(text) > limit:
            raise self.error(f"'{column}' has {len(text):,} characters; the limit is {limit:,}.")
        if UNSTORABLE.search(text):
            raise self.error(f"'{column}' holds a NUL or half of a Unicode character. Remove it.")
        return text

    def name(self, column: str, limit: int = 200, *, required: bool = True) -> str:
        """An id or a label: the same however its spaces and accents are stored."""
        return " ".join(unicodedata.normalize("NFC", self.text(column, limit, required=required)).split())

    def decimal(self, column: str) -> float:
        text = unicodedata.normalize("NFKC", self.name(column)).replace("−", "-")
        if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
            raise self.error(f"'{column}' is {text!r}, which could be a decimal or thousands. Use a point.")
        if not re.fullmatch(r"[-+]?(\d{1,15}([.,]\d*)?|[.,]\d+)([eE][-+]?[01]?\d|[eE][-+]?00\d)?", text):
            raise self.error(f"'{column}' must be a number, not {text!r}.")
        if abs(value := float(text.replace(",", "."))) >= 1e9:
            raise self.error(f"'{column}' must be below a billion, not {text}.")
        return value

    def whole(self, column: str, limit: int = 10**6) -> int:
        value = self.decimal(column)
        if not value.is_integer() or not 0 <= value <= limit:
            raise self.error(f"'{column}' must be a whole number from 0 to {limit:,}, not {value:g}.")
        return int(value)
