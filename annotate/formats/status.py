"""Columns that say whether a row counts, such as Mechanical Turk's `AssignmentStatus` and `Reject`."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from annotate.formats.files import BadColumns
from annotate.formats.mapped import Mapped
from annotate.formats.names import bare, has_word, is_answer, is_input, key, option, tidy, word_set
from annotate.formats.rows import Row, is_blank
from annotate.formats.tables import find_column

COLUMNS = {"status": ["AssignmentStatus", "status"]}
# The statuses of Mechanical Turk, Prolific, Qualtrics and our own download, as `names.key` writes them.
COUNTS = word_set("""
    approved submitted accepted accept awaitingreview partiallyapproved counted done complete completed
    finished ok success valid passed pass keep kept included reviewed annotated labeled labelled
    ipaddress imported offline final checked verified confirmed rated published succeeded successful
""")
LEFT_OUT = word_set("""
    rejected reject returned timedout screenedout cancelled canceled skipped discarded invalid exclude spam
    surveypreview surveytest repeat degraded excluded left withdrawn overcap afterclose late corrected
""")
QUALTRICS_CODES = {"0": "IP Address", "1": "Survey Preview", "2": "Survey Test", "4": "Imported", "8": "Spam"}
# A mark in one of these columns leaves the row out, and so does a "no" in one of the next.
MARKS_BAD = word_set(
    "reject rejected isrejected exclude excluded isexcluded wascancelled spam isspam discard"
)
MARKS_GOOD = word_set("approve approved isapproved accepted isaccepted isvalid")
NO = word_set("false no n 0 0.0")
NO_MARK = NO | word_set("na n/a nan null none")
# These names have other meanings too, so their rows are kept, and counted.
_MAY_MARK_GOOD = word_set("finished valid keep include included usable")
_MAY_HOLD_A_VERDICT = word_set("state decision approval outcome verdict review result qc")
_REJECTED = word_set("reject rejected returned excluded discarded invalid spam")
_ABOUT_A_PERSON = word_set("student employment marital relationship immigration socioeconomic")


def counted_rows(source: Mapped, rows: Iterable[Row]) -> Iterator[Row]:
    """Leaves out, and counts, the rows that their status rules out."""
    is_off = source.decides("status") and not source.chosen("status")
    statuses = _Statuses()
    for row in rows:
        columns = [] if is_off else _status_columns(row.headings.get("status", ""), tuple(row.spare))
        # A user who picks rows by a status has said which of them count.
        columns = [column for column in columns if not _is_picked_by(source, column)]
        reasons = [statuses.reason(row, column) for column in columns]
        if reason := next(filter(None, reasons), ""):
            row.count(f"Rows left out because {reason}")
        else:
            _count_doubts(row)
            yield row


def _is_picked_by(source: Mapped, column: str) -> bool:
    return any(find_column(typed, [column]) for typed in source.where_columns)


def _count_doubts(row: Row) -> None:
    """Whether an unfinished survey or a failed attention check rules a row out is the researcher's choice."""
    for column, doubtful in _doubt_columns(tuple(row.spare)):
        value = tidy(row.whole_row.get(column))
        if value.lower() in doubtful:
            row.count(f"Rows kept although '{column}' is '{value}' (--where can leave them out)")


@lru_cache(maxsize=64)
def _doubt_columns(spare: tuple[str, ...]) -> list[tuple[str, frozenset[str]]]:
    """The columns that may cast doubt on a row, each with the values that do."""
    found = []
    for name in spare:
        is_check = has_word(name, ["attention", "attn"]) and not has_word(name, ["fail", "failed"])
        if is_check or key(name) in _MAY_MARK_GOOD:
            found.append((name, NO | {"fail", "failed"}))
        elif has_word(name, _MAY_HOLD_A_VERDICT) and not is_answer(name):
            found.append((name, _REJECTED))
    return found


def is_status(name: str) -> bool:
    if is_answer(name) or is_input(name):
        return False
    if key(name) in MARKS_BAD | MARKS_GOOD:
        return True
    return has_word(name, ["status"]) and not has_word(name, _ABOUT_A_PERSON)


@lru_cache(maxsize=64)
def _status_columns(heading: str, spare: tuple[str, ...]) -> list[str]:
    return [name for name in (heading, *filter(is_status, spare)) if name]


class _Statuses:
    """The statuses met so far. One that is not known does no harm as long as every row has it."""

    def __init__(self) -> None:
        self.first: dict[str, str] = {}
        self.varied: set[str] = set()
        self.unknown: dict[str, BadColumns] = {}

    def reason(self, row: Row, column: str) -> str:
        """Why this column rules the row out, or nothing."""
        row.notes.roles[column] = "status"
        cell = row.whole_row.get(column)
        value = "" if is_blank(cell) else unicodedata.normalize("NFKC", tidy(cell)).removesuffix(".")
        if key(bare(column)) in MARKS_BAD:
            return f"'{column}' is marked" if value and value.lower() not in NO_MARK else ""
        if key(bare(column)) in MARKS_GOOD:
            return f"'{column}' is '{value}'" if value.lower() in NO else ""
        if value in QUALTRICS_CODES and find_column("ResponseId", row.whole_row):
            value = QUALTRICS_CODES[value]
        self._require_clear(row, column, value)
        return f"'{column}' is '{value}'" if key(value) in LEFT_OUT else ""

    def _require_clear(self, row: Row, column: str, value: str) -> None:
        if self.first.setdefault(column, key(value)) != key(value):
            self.varied.add(column)
        is_known = not value or key(value) in COUNTS or key(value) in LEFT_OUT
        if not is_known and column not in self.unknown:
            self.unknown[column] = _unclear(row, column, value)
            row.notes.remark(f"Rows in which '{column}' is '{value[:60]}' are kept.")
        if column in self.unknown and column in self.varied:
            raise self.unknown[column]


def _unclear(row: Row, column: str, value: str) -> BadColumns:
    keep_one, keep_all = option("--where", f"{column}=VALUE"), option("--ignore", column)
    return BadColumns(
        row.file,
        f"'{column}' is '{value[:60]}', and it is not clear whether such a row counts. "
        f"Keep one status with {keep_one}, or every row with {keep_all}.",
        row.number,
    )
