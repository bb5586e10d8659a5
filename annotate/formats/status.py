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
    ipaddress imported offline
""")
LEFT_OUT = word_set("""
    rejected reject returned timedout screenedout cancelled canceled skipped discarded invalid exclude spam
    surveypreview surveytest repeat degraded excluded left withdrawn overcap afterclose late
""")
QUALTRICS_CODES = {"0": "IP Address", "1": "Survey Preview", "2": "Survey Test", "4": "Imported", "8": "Spam"}
# A mark in one of these columns leaves the row out, and so does a "no" in one of the next.
MARKS_BAD = word_set(
    "reject rejected isrejected exclude excluded isexcluded wascancelled spam isspam discard"
)
MARKS_GOOD = word_set("approve approved isapproved accepted isaccepted isvalid")
NO = word_set("false no n 0 0.0")
NO_MARK = NO | word_set("na n/a nan null none")
_ABOUT_A_PERSON = word_set("student employment marital relationship immigration socioeconomic")


def counted_rows(source: Mapped, rows: Iterable[Row]) -> Iterator[Row]:
    """Leaves out, and counts, the rows that their status rules out. A status that is not known stops it."""
    is_off = source.decides("status") and not source.chosen("status")
    conditions = [condition.partition("=")[0] for condition in source.where]
    for row in rows:
        columns = [] if is_off else _status_columns(row.headings.get("status", ""), tuple(row.spare))
        # A user who picks rows by a status has said which of them count.
        columns = [
            column for column in columns if not any(find_column(each, [column]) for each in conditions)
        ]
        reasons = [_reason(row, column) for column in columns]
        if reason := next(filter(None, reasons), ""):
            row.count(f"Rows left out because {reason}")
        else:
            _count_doubts(row)
            yield row


def _count_doubts(row: Row) -> None:
    """Whether an unfinished survey or a failed attention check rules a row out is the researcher's choice."""
    for column in _doubt_columns(tuple(row.spare)):
        value = tidy(row.whole_row.get(column))
        if value.lower() in NO | {"fail", "failed"}:
            row.count(f"Rows kept although '{column}' is '{value}' (--where can leave them out)")


@lru_cache(maxsize=64)
def _doubt_columns(spare: tuple[str, ...]) -> list[str]:
    named = (name for name in spare if key(name) == "finished" or has_word(name, ["attention", "attn"]))
    return [name for name in named if not has_word(name, ["fail", "failed"])]


def is_status(name: str) -> bool:
    if is_answer(name) or is_input(name):
        return False
    if key(name) in MARKS_BAD | MARKS_GOOD:
        return True
    return has_word(name, ["status"]) and not has_word(name, _ABOUT_A_PERSON)


@lru_cache(maxsize=64)
def _status_columns(heading: str, spare: tuple[str, ...]) -> list[str]:
    return [name for name in (heading, *filter(is_status, spare)) if name]


def _reason(row: Row, column: str) -> str:
    """Why this column rules the row out, or nothing."""
    row.notes.roles[column] = "status"
    cell = row.whole_row.get(column)
    if is_blank(cell):
        return ""
    value = unicodedata.normalize("NFKC", tidy(cell)).removesuffix(".")
    if key(bare(column)) in MARKS_BAD:
        return "" if value.lower() in NO_MARK else f"'{column}' is marked"
    if key(bare(column)) in MARKS_GOOD:
        return f"'{column}' is '{value}'" if value.lower() in NO else ""
    if value in QUALTRICS_CODES and find_column("ResponseId", row.whole_row):
        value = QUALTRICS_CODES[value]
    if key(value) in LEFT_OUT:
        return f"'{column}' is '{value}'"
    if key(value) in COUNTS:
        return ""
    raise BadColumns(
        row.file,
        f"'{column}' is '{value[:60]}', and it is not clear whether such a row counts. Keep one status with "
        f"{option('--where', f'{column}=VALUE')}, or every row with {option('--ignore', column)}.",
        row.number,
    )
