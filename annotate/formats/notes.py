"""How a file was read, gathered while it is read and shown to the user afterwards."""

import unicodedata
from dataclasses import dataclass, field

ROWS_NAMED = 5
MAX_REMARKS = 50
MAX_UNUSED_NAMED = 40


@dataclass
class Tally:
    """How often something happened, and the first rows in which it did."""

    count: int = 0
    rows: list[int] = field(default_factory=list)
    has_more_rows: bool = False

    def add(self, row: int) -> None:
        self.count += 1
        if row in self.rows:
            return
        if len(self.rows) < ROWS_NAMED:
            self.rows.append(row)
        else:
            self.has_more_rows = True

    def __str__(self) -> str:
        noun = "row" if len(self.rows) == 1 else "rows"
        more = " and more" if self.has_more_rows else ""
        return f"{self.count:,} ({noun} {', '.join(map(str, self.rows))}{more})"


@dataclass
class FileNotes:
    """A file may be read several times. The counts are those of the latest pass."""

    # Such as the sheet, the encoding and the header row, each under its label.
    layout: dict[str, str] = field(default_factory=dict)
    # The file's columns in order, each with what it was used for, or with nothing.
    roles: dict[str, str] = field(default_factory=dict)
    # For each of our columns, the file's that was read as it.
    found: dict[str, str] = field(default_factory=dict)
    # The columns that could hold a criterion's scores, and whether each was read so.
    criteria: dict[str, bool] = field(default_factory=dict)
    # The columns with no role that are stored all the same, since they may hold a campaign's requests.
    kept: set[str] = field(default_factory=set)
    rows: int = 0
    tallies: dict[str, Tally] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    _spellings: dict[tuple[str, str], str] = field(default_factory=dict)

    def start_pass(self) -> None:
        self.rows, self.tallies = 0, {}

    def count(self, what: str, row: int) -> None:
        self.tallies.setdefault(what, Tally()).add(row)

    def remark(self, sentence: str) -> None:
        if sentence not in self.remarks and len(self.remarks) < MAX_REMARKS:
            self.remarks.append(sentence)

    def first_spelling(self, role: str, name: str) -> str:
        """The file's first name for a system, say, that differs from `name` only in how it was typed.

        That covers letter case, spacing, full-width letters and a full stop at the end.
        """
        plain = "".join(unicodedata.normalize("NFKC", name).split()).casefold().removesuffix(".")
        if plain.endswith(".0") and plain[:-2].isdigit():  # A spreadsheet may write the id 7 as 7.0.
            plain = plain[:-2]
        return self._spellings.setdefault((role, plain), name)

    def merged(self, role: str, name: str) -> str:
        first = self.first_spelling(role, name)
        if first != name:
            self.remark(f"The {role} '{name}' is read as '{first}', which is spelled almost the same.")
        return first

    @property
    def cautions(self) -> list[str]:
        """What was left out, counted or assumed, in sentences."""
        return [*(f"{what}: {tally}." for what, tally in self.tallies.items()), *self.remarks]

    def in_brief(self, name: str) -> str:
        """One paragraph, for an upload that has no preview."""
        first, *rest = self.describe(name).split("\n  ")
        return " ".join([first, *(line.removesuffix(".") + "." for line in rest)])

    def describe(self, name: str) -> str:
        lines = [f"{label}: {value}" for label, value in self.layout.items()]
        lines.append(f"Rows read: {self.rows:,}")
        lines += [f"Column '{column}': {role}" for column, role in self.roles.items() if role]
        unused = [
            f"'{column}'" for column, role in self.roles.items() if not role and column not in self.kept
        ]
        if len(unused) > MAX_UNUSED_NAMED:
            unused[MAX_UNUSED_NAMED:] = [f"and {len(unused) - MAX_UNUSED_NAMED} more"]
        if unused:
            lines.append(f"Columns not used: {', '.join(unused)}")
        return "\n  ".join([f"How {name} was read:", *lines, *self.cautions])
