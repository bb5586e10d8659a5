"""A first pass over a table of ratings, which settles which of its columns hold scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from annotate.formats.criteria import ScoreColumn, picked_places, score_column
from annotate.formats.crowd_forms import CHOICE_WORDS
from annotate.formats.entries import Entry
from annotate.formats.files import BadColumns, BadFile
from annotate.formats.headers import no_such_column
from annotate.formats.labelstudio import entered_value
from annotate.formats.mapped import Mapped
from annotate.formats.names import (
    has_criterion_name,
    has_word,
    is_answer,
    key,
    option,
    quoted,
    tidy,
    word_set,
)
from annotate.formats.rows import Row, unpacked
from annotate.formats.scores import SCORE_NAMES, ScoreReader
from annotate.formats.side_by_side import SummaryColumn
from annotate.formats.tables import find_column

# Numbers under these names are about the rater or the task, and not about a summary.
NOT_A_SCORE = word_set("""
    age gender sex race zip income education year years native english consent agree id idx index no nr
    unnamed time timer timing seconds secs ms minutes duration elapsed ee clicks click attention check captcha
    batch seed fold split round page position order row item task progress finished latitude longitude
    length words tokens count num rouge bleu meteor bertscore temperature truth agreement
    created updated timestamp date
""")
_REMARKS = word_set("comment comments feedback note notes reason explanation")
HIGHEST_USUAL_SCORE = 10
MOST_WORDS_ON_A_SCALE = 11

NAMED_OTHERWISE = "its name says that it is not a score"
NO_SUMMARY = "its name does not say which summary it is about"
NO_NUMBERS = "it does not hold numbers"
NO_SCALE = "its numbers do not look like points on a rating scale"
NO_RATER = "no column names its rater"
NOT_CHOSEN = "it is not among the columns of scores that you named"
BESIDE_SCORES = "the table has a column for its scores"


@dataclass
class Contents:
    """What one column's cells turned out to be."""

    first: Entry
    column: ScoreColumn
    scores: int = 0
    others: int = 0
    # Cells that name one of the row's summaries, or call them equal.
    picks: int = 0
    # Some of the cells that are no scores.
    words: list[str] = field(default_factory=list)
    highest: float = 0
    has_fractions: bool = False
    # The criteria for which it has a yes or no, and those for which it has a number other than 0 and 1.
    worded: set[str] = field(default_factory=set)
    graded: set[str] = field(default_factory=set)

    @property
    def filled(self) -> int:
        return self.scores + self.others

    def add(self, row: Row, entry: Entry, reader: ScoreReader) -> None:
        try:
            score = reader.read(row, entry.column, entry.cell)
        except BadFile:
            self.others += 1
            if len(self.words) <= MOST_WORDS_ON_A_SCALE:
                word = tidy(entered_value(unpacked(entry.cell)))[:60]
                self.words = list(dict.fromkeys([*self.words, word]))
            return
        if score is None:
            return
        self.scores += 1
        self.highest = max(self.highest, abs(score))
        self.has_fractions = self.has_fractions or not float(2 * score).is_integer()
        criterion = key(row.cells.get("criterion"))
        if isinstance(score, bool):
            self.worded.add(criterion)
        elif score not in (0, 1):
            self.graded.add(criterion)


class ScoreFinder:
    """Give it every row with `add`, and then ask for the `score_columns`."""

    def __init__(self, source: Mapped, summaries: Sequence[SummaryColumn], *, has_raters: bool) -> None:
        self.source, self.summaries, self.has_raters = source, summaries, has_raters
        self.reader = ScoreReader(source.recode)
        self.contents: dict[str, Contents] = {}
        self.has_criteria = False

    def add(self, row: Row, entries: Iterable[Entry]) -> None:
        self.has_criteria = self.has_criteria or "criterion" in row.cells
        for entry in entries:
            if entry.column not in self.contents:
                column = score_column(entry.name, self.summaries, names_rater=not self.has_raters)
                self.contents[entry.column] = Contents(entry, column)
            held = self.contents[entry.column]
            held.add(row, entry, self.reader)
            if held.column.place is None and picked_places(row, entry.cell, self.summaries) is not None:
                held.picks += 1

    def score_columns(self) -> dict[str, ScoreColumn]:
        """The file's notes learn which other answers are left out, and why."""
        chosen = self._chosen()
        read = {}
        for name, held in self.contents.items():
            if name in chosen:
                reason = ""
            elif chosen:
                reason = NOT_CHOSEN
            else:
                reason = self._why_not_read(name, held)
            if reason:
                self._note_left_out(name, reason, held)
                continue
            self.source.notes.criteria[name] = True
            if held.worded & held.graded:
                cause = f"'{name}' mixes yes or no with other scores. Give each a number with --recode."
                raise BadColumns(self.source.name, cause)
            read[name] = held.column
        return read

    def _note_left_out(self, name: str, reason: str, held: Contents) -> None:
        notes = self.source.notes
        if held.scores or held.picks or _may_be_recoded(name, reason, held):
            notes.criteria[name] = False  # The preview offers it, unticked.
        if _is_worth_naming(name, reason, held):
            notes.remark(_left_out(name, reason, held))

    def is_yes_or_no(self, name: str, row: Row) -> bool:
        return key(row.cells.get("criterion")) in self.contents[name].worded

    def _chosen(self) -> list[str]:
        for typed in self.source.chosen("score"):
            if not find_column(typed, self.contents):
                raise no_such_column(self.source.name, typed, list(self.contents), None, "")
        return [find_column(typed, self.contents) for typed in self.source.chosen("score")]

    def _why_not_read(self, name: str, held: Contents) -> str:
        """Why a column is no criterion, or nothing if it is one."""
        main = next(filter(None, (find_column(each, self.contents) for each in SCORE_NAMES)), "")
        is_known = has_criterion_name(held.first.name)
        if name == main and held.column.place is not None:
            return ""
        if main and not is_answer(name) and (self.has_criteria or not is_known):
            return BESIDE_SCORES
        if not self.has_raters and not held.first.rater and not held.column.rater:
            return NO_RATER
        if has_word(held.first.name, NOT_A_SCORE) and not (is_known and held.highest <= HIGHEST_USUAL_SCORE):
            return NAMED_OTHERWISE
        if held.column.place is None:
            # Under a name that does not ask for a choice, 1 and 2 may as well be scores.
            asks_which = has_word(name, CHOICE_WORDS) or held.others > held.scores
            return "" if asks_which and 2 * held.picks > held.filled else NO_SUMMARY
        if held.others >= held.scores:
            return NO_NUMBERS
        is_unusual = held.highest > HIGHEST_USUAL_SCORE or held.has_fractions
        # A list of annotations holds scores, whatever their size.
        return NO_SCALE if is_unusual and not is_known and not held.first.rater else ""


def _is_worth_naming(name: str, reason: str, held: Contents) -> bool:
    """The rest, such as a table's row numbers, are only listed among the columns that are not used."""
    if not held.filled:
        return False
    if is_answer(name) or has_criterion_name(name):
        return True
    if reason == NO_NUMBERS:
        return bool(held.scores) or (_is_worded_scale(held) and len(held.words) > 1)
    return bool(held.scores) and reason in (NO_SUMMARY, NO_SCALE, NO_RATER)


def _is_worded_scale(held: Contents) -> bool:
    return 0 < len(held.words) <= MOST_WORDS_ON_A_SCALE and all(len(word.split()) <= 5 for word in held.words)


def _may_be_recoded(name: str, reason: str, held: Contents) -> bool:
    """Whether the column would hold scores if the user gave its words numbers."""
    if reason != NO_NUMBERS or has_word(name, _REMARKS):
        return False
    return has_criterion_name(name) or _is_worded_scale(held)


def _left_out(name: str, reason: str, held: Contents) -> str:
    remark = f"Answers left out: {held.filled:,} in '{name}', because {reason}."
    if _may_be_recoded(name, reason, held):
        example = option("--recode", f"{held.words[0]}=4")
        return f"{remark} It has {quoted(held.words)}. If they are scores, number them, as in {example}."
    if reason == NO_SCALE:
        return f"{remark} To read it, name each column of scores, as in {option('--map', f'score={name}')}."
    return remark
