"""Scores as people and their tools write them: numbers, yes and no, "4 - Good", and marks for none."""

import re
from collections.abc import Sequence
from typing import Any

from annotate.errors import Refused
from annotate.formats.files import BadFile
from annotate.formats.labelstudio import entered_value
from annotate.formats.names import option, tidy, word_set
from annotate.formats.rows import Row, is_blank, unpacked
from ctrlsum.stats.scales import measurement_of

SCORE_NAMES = ("score", "rating")
MISSING = word_set(
    "na n/a n.a. n.a nan null #null! none nil #n/a #na <na> \\n missing skip skipped - -- – — . ?"
)
MISSING |= {"not applicable", "no answer", "not rated", "(blank)", "[]", "{}"}
YES_OR_NO = dict.fromkeys(("yes", "y", "true"), True) | dict.fromkeys(("no", "n", "false"), False)
# Survey tools write these for an unanswered question, but they are numbers too.
SUSPECT_NUMBERS = (-99, -999, -9999)
MAX_REMEMBERED = 10_000
LONGEST_LABEL = 200
MISSING_SCORES = "Missing scores left out"

_NUMBER = r"([-+−]?\d{1,3}(?:[.,]\d{1,2})?)"
_WORDS = r"[^\W\d_]\D*"
_DATE = re.compile(r"\d\d?[-. ]+(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")
_LABELLED = [
    re.compile(rf"\(?{_NUMBER}\s*(?:[-–—:=.)(]\s*)+{_WORDS}"),  # 4 - Good, 4 (Good), (4) Good
    re.compile(rf"{_NUMBER} (?!or\b|to\b){_WORDS}"),  # 4 Good, 4 stars
    re.compile(rf"{_NUMBER}\s*[-–—:=(]\s*[^\W\d_]{{2}}.*"),  # 4 - At most 2 errors
    re.compile(rf"{_NUMBER}\s*(?:/|out of)\s*(?:5|7|10|100)"),  # 4/5
    re.compile(rf"{_WORDS}\({_NUMBER}\)"),  # Good (4)
    re.compile(rf"{_WORDS}(?: [-–—] |[:=] ?){_NUMBER}"),  # Good - 4
]


class ScoreReader:
    """Turns cells into scores. `recode` has the user's WORD=NUMBER, which comes before every other rule."""

    def __init__(self, recode: Sequence[str] = ()) -> None:
        self.known: dict[str, float | bool | None] = dict.fromkeys(MISSING) | YES_OR_NO
        for pair in recode:
            word, _, number = pair.rpartition("=")
            try:
                value = Row("", 0, {"number": number}).decimal("number") if number.strip() else None
            except BadFile as error:
                raise Refused(f"--recode {pair}: after = comes a number, or nothing for no score.") from error
            self.known[_plain(word)] = value

    def is_missing(self, cell: Any) -> bool:
        if is_blank(cell):
            return True
        text = _plain(cell)
        return text in self.known and self.known[text] is None

    def read(self, row: Row, column: str, cell: Any) -> float | bool | None:
        """A number, True for yes and False for no, or None where the score is missing."""
        is_object = isinstance(cell, str) and cell.startswith('{"')
        cell = entered_value(unpacked(f"[{cell}]" if is_object else cell))
        if is_blank(cell):
            return None
        if isinstance(cell, list | dict):
            raise row.error(f"'{column}' holds several values, where one score was expected.")
        text = _plain(cell)
        if text in self.known:
            return self.known[text]
        score = _number(row, column, text, tidy(cell))
        if len(self.known) < MAX_REMEMBERED:
            self.known[text] = score
        return score


def checked_score(row: Row, column: str, score: float | bool | None, scale: str) -> float | None:
    if score is None:
        return None
    if measurement_of(scale).is_share and score not in (0, 1):
        raise row.error(f"'{column}' must be 0 or 1 on a {scale} scale, not {score:g}.")
    return float(score)


def _plain(cell: Any) -> str:
    return re.sub(r"^(-?\d+)\.0$", r"\1", tidy(cell).casefold())


def _number_in_label(text: str) -> str:
    """The "4" of "4 - good", or nothing."""
    if len(text) > LONGEST_LABEL:
        return ""
    for form in _LABELLED:
        if match := form.fullmatch(text):
            return match[1]
    return ""


def _number(row: Row, column: str, text: str, as_written: str) -> float:
    if _DATE.fullmatch(text):
        raise row.error(
            f"'{column}' is '{as_written}', which a spreadsheet has turned into a date. Retype it."
        )
    if labelled := _number_in_label(text):
        number = labelled
    elif re.fullmatch("[★⭐]+☆*", text):
        return float(len(text.rstrip("☆")))
    elif not re.search(r"\d", text):
        word = as_written[:60]
        raise row.error(
            f"'{column}' must be a number, not '{word}'. Say what it stands for, as in "
            f"{option('--recode', f'{word}=4')}, or {option('--recode', f'{word}=')} if it is no score."
        )
    else:
        number = as_written
    score = Row(row.file, row.number, {column: number}).decimal(column)
    if score in SUSPECT_NUMBERS:
        raise row.error(
            f"'{column}' is {text}, which often marks a missing score. "
            f"Use --recode={text}= to leave it out, or --recode={text}={text} to keep it."
        )
    return score
