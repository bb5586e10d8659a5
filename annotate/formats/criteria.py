"""What the name of a column of scores says: the criterion, the summary and, at times, the rater."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from annotate.formats.labelstudio import entered_value
from annotate.formats.names import bare, key, tidy, word_set, words_of
from annotate.formats.rows import Row, is_blank, unpacked
from annotate.formats.scores import SCORE_NAMES
from annotate.formats.side_by_side import SummaryColumn
from annotate.formats.summary_names import SUMMARY_WORDS, mark_of
from annotate.formats.unread import SYSTEM_WORDS

TIES = word_set("""
    tie tied equal equally same both neither none non draw nopreference nodifference equallygood equallybad
    aboutthesame bothgood bothbad
""")
_NUMBER_OF_LETTER = {"a": "1", "b": "2", "c": "3", "d": "4"}
RATER_WORDS = word_set("rater annotator judge worker coder expert reviewer evaluator")


@dataclass(frozen=True)
class ScoreColumn:
    criterion: str
    # Which of the row's summaries it scores. None if its name does not say, as when it picks one of them.
    place: int | None
    # For a column that holds one rater's scores, as `rater_2` does.
    rater: str = ""


def score_column(name: str, summaries: Sequence[SummaryColumn], *, names_rater: bool) -> ScoreColumn:
    """`fluency_2` and `summary2_fluency` score the second summary for fluency."""
    words, rater = list(words_of(name)), ""
    if names_rater and (span := _rater_span(words)):
        rater = " ".join(words[span])
        del words[span]
    place = 0 if len(summaries) < 2 else None
    if found := _summary_span(words, summaries):
        place, span = found
        del words[span]
    if words == list(words_of(name)):
        label = bare(name).replace("_", " ")
    else:
        label = re.sub(r" (?=\d)", "", " ".join(words))
    criterion = "Score" if key(label) in ("", *SCORE_NAMES) else label.capitalize()[:100]
    return ScoreColumn(criterion, place, rater)


def _rater_span(words: Sequence[str]) -> slice | None:
    for start, word in enumerate(words[:-1]):
        if word in RATER_WORDS or (word == "r" and words[start + 1].isdigit()):
            return slice(start, start + 2)
    return None


def _summary_span(words: list[str], summaries: Sequence[SummaryColumn]) -> tuple[int, slice] | None:
    """The summary that the words name, and where: after a word such as "summary", or else last, or first."""
    # The longer marks come first, so that "bart large" is not taken for "bart".
    marks = [(place, list(each.mark)) for place, each in enumerate(summaries) if each.mark]
    marks.sort(key=lambda pair: len(pair[1]), reverse=True)
    for place, mark in marks:
        for start, word in enumerate(words):
            end = start + 1 + len(mark)
            if word in SUMMARY_WORDS | SYSTEM_WORDS and words[start + 1 : end] == mark:
                return place, slice(start, end)
    for place, mark in marks:
        if words[-len(mark) :] == mark:
            return place, slice(-len(mark), None)
    for place, mark in marks:
        if words[: len(mark)] == mark:
            return place, slice(len(mark))
    return None


def picked_places(row: Row, cell: Any, summaries: Sequence[SummaryColumn]) -> set[int] | None:
    """The summary that a cell names, by its place or its system. Empty for a tie, and None if neither."""
    cell = entered_value(unpacked(cell))
    if is_blank(cell) or len(text := tidy(cell).removesuffix(".0")) > 100:
        return None
    if key(text) in TIES:
        return set()
    mark = tuple(word for word in mark_of(text) if word not in ("option", "is", "better", "best"))
    for place, each in enumerate(summaries):
        if mark and mark == each.mark:
            return {place}
    for place, each in enumerate(summaries):
        if key(text) == key(row.whole_row.get(each.system_column, each.system)):
            return {place}
    # A form may show `summary_1` and `summary_2` as A and B.
    numbers = [" ".join(each.mark) for each in summaries]
    number = _NUMBER_OF_LETTER.get(" ".join(mark))
    if number in numbers and "0" not in numbers:
        return {numbers.index(number)}
    if len(summaries) == 2 and key(text) in ("left", "first"):
        return {0}
    if len(summaries) == 2 and key(text) in ("right", "second"):
        return {1}
    return None
