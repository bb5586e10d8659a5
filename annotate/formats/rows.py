"""One row of a user's table, and the rules by which its cells become text, names and numbers."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from annotate.formats.files import BadFile

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Row:
    """The wanted cells of one row. A column that the file lacks is absent from `cells`."""

    file: str
    number: int
    cells: Mapping[str, Any]
    # Every cell, under the file's own column names.
    whole_row: Mapping[str, Any] = field(default_factory=dict)

    def error(self, cause: str) -> BadFile:
        return BadFile(self.file, cause, self.number)

    def text(self, column: str, limit: int, *, required: bool = True) -> str:
        """The cell exactly as it stands."""
        value = self.cells.get(column)
        if isinstance(value, list | dict | bytes):
            raise self.error(f"'{column}' must be text, not a {type(value).__name__}.")
        if isinstance(value, float):
            value = None if math.isnan(value) else int(value) if value.is_integer() else value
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
