"""Ratings collected elsewhere, in a long table, a wide one, a batch, or lists of annotations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Any

from annotate.designs.design import Scale
from annotate.designs.kinds import KINDS
from annotate.designs.kinds.marks import MarkedErrors
from annotate.designs.kinds.spans import detail_of
from annotate.formats import mturk_inputs, outputs, status
from annotate.formats.criteria import ScoreColumn, picked_places
from annotate.formats.entries import RATER_NAMES, Entry, entries_in
from annotate.formats.exported_details import (
    WHERE_CHOICES_ARE,
    is_a_lead,
    is_detail_column,
    kind_with_detail,
    read_detail,
    without_apostrophes,
)
from annotate.formats.files import BadColumns
from annotate.formats.headers import no_such_column
from annotate.formats.model_raters import require_people
from annotate.formats.names import (
    bare,
    has_criterion_name,
    has_word,
    is_answer,
    is_input,
    option,
    quoted,
    tidy,
)
from annotate.formats.outputs import OutputRow, parse_output, without_row_ids
from annotate.formats.records import is_delimited
from annotate.formats.rows import Row
from annotate.formats.score_finder import ScoreFinder
from annotate.formats.scores import MISSING_SCORES, SCORE_NAMES, checked_score
from annotate.formats.span_tables import Reading, read_spans, spans_column
from annotate.formats.summaries import summary_layout
from annotate.formats.tables import Mapped, Source, first_rows, require_known

MAX_RATINGS = 300_000
# A table has only numbers, so it can hold the kinds of question that are named after their scale.
SCALES = tuple(name for name, kind in KINDS.items() if name == kind.scale)
CRITERION_NAMES = ["criterion", "criteria", "dimension", "aspect", "metric"]
COLUMNS = outputs.COLUMNS | {
    "rater": RATER_NAMES,
    "criterion": CRITERION_NAMES,
    "score": list(SCORE_NAMES),
    "panel": ["panel"],
    "scale": ["scale"],
    # Spans are found by what a column holds, and not by its name.
    "marks": [],
}
BATCH_COLUMNS = mturk_inputs.RATED_COLUMNS | {
    "criterion": [f"Input.{name}" for name in CRITERION_NAMES],
    "score": [],
}


@dataclass(frozen=True)
class RatingRow:
    output: OutputRow
    rater: str
    panel: str
    criterion: str
    score: float
    scale: Scale = "ordinal"
    # SummEval does not say who its raters were, only where each stands in a list.
    by_place: bool = False
    # What the answer holds beyond its score, as its kind of question stores it.
    detail: Any = None
    # What the reader had to assume about the file, in sentences for the study's provenance.
    assumed: str = ""


def read_study(path: Source) -> Iterator[list[RatingRow]]:
    """Each row's ratings."""
    source = Mapped.of(path)
    if column := spans_column(source):
        beside_spans = replace(source, ignore=[*source.ignore, column])
        if source.decides("marks") or not _has_scores(beside_spans):
            return map(_marked, read_spans(source, column, MAX_RATINGS))
        advice = option("--map", f"marks={column}")
        source.notes.remark(
            f"The spans in '{column}' are not read. To import them and no scores, add {advice}."
        )
        source = beside_spans
    table = _RatingsTable(source)
    return map(table.ratings, map(require_people, table.rows()))


def _has_scores(source: Mapped) -> bool:
    if source.chosen("score"):
        return True
    try:
        _RatingsTable(source.for_a_look())
    except BadColumns:
        return False
    return True


def _marked(readings: Sequence[Reading]) -> list[RatingRow]:
    return [
        RatingRow(
            each.output,
            each.rater,
            each.panel,
            each.criterion,
            len(each.marks),
            MarkedErrors.name,
            detail=detail_of(each.marks, each.output.text),
            assumed=each.assumed,
        )
        for each in readings
    ]


class _RatingsTable:
    """Making one reads the whole file once, to settle which of its columns hold scores."""

    def __init__(self, source: Mapped) -> None:
        self.source = source
        sample = first_rows(source, COLUMNS)
        self.names = list(dict.fromkeys(name for row in sample for name in row.whole_row))
        self.is_batch = mturk_inputs.is_batch(sample[0])
        self.has_raters = self.is_batch or any("rater" in row.cells for row in sample)
        columns = self._columns(has_score_column=any("score" in row.cells for row in sample))
        self.layout = summary_layout(source, columns)
        self.article_inputs: list[str] = []
        if not self.is_batch:
            self.layout = without_row_ids(self.layout)
        elif not any(each.article_column for each in self.layout.side_by_side):
            self.article_inputs = mturk_inputs.article_inputs(source, columns, self.layout.used)
        self.summaries = self.layout.side_by_side
        self.finder = ScoreFinder(source, self.summaries, has_raters=self.has_raters)
        self.score_columns = self._find_score_columns()

    def _columns(self, *, has_score_column: bool) -> dict[str, Sequence[str]]:
        columns: dict[str, Sequence[str]] = dict(BATCH_COLUMNS if self.is_batch else COLUMNS)
        require_known(self.source, columns)
        # Scores are read from the spare columns, so that one such column and many are read alike.
        del columns["score"]
        # In a wide table the columns' names are the criteria, and an 'aspect' is something else.
        if not self.is_batch and not has_score_column and not self.source.decides("criterion"):
            del columns["criterion"]
        return columns

    def _find_score_columns(self) -> dict[str, ScoreColumn]:
        any_row = False
        for row in islice(self.rows(look=True), MAX_RATINGS):
            self.finder.add(row, self._entries(row))
            any_row = True
        if not any_row:
            raise BadColumns(self.source.name, "every row is left out by its status, so no rating counts.")
        if found := self.finder.score_columns():
            return found
        if not self.has_raters:
            raise self._no_rater()
        advice = ["Name each column of scores with --map score=COLUMN.", *self.source.notes.remarks[-3:]]
        raise no_such_column(self.source.name, "score", self.names, None, " ".join(advice))

    def _no_rater(self) -> BadColumns:
        return no_such_column(self.source.name, "rater", self.names, None, "Name it with --map rater=COLUMN.")

    def rows(self, *, look: bool = False) -> Iterator[Row]:
        return self.layout.rows([] if self.is_batch else ["system"], look=look)

    def _entries(self, row: Row) -> Iterator[Entry]:
        used = self.layout.used
        for column in row.spare:
            is_shown_only = self.is_batch and not is_answer(column)
            if is_detail_column(row, column):
                continue
            if not is_shown_only and column not in used and not status.is_status(column):
                yield from entries_in(row, column)

    def ratings(self, row: Row) -> list[RatingRow]:
        if is_delimited(self.source.path):
            row = without_apostrophes(row)
        if is_a_lead(row):
            row.count(f"Side-by-side answers, which are left out ({WHERE_CHOICES_ARE})")
            return []
        if kind := kind_with_detail(row):
            output, value, detail = read_detail(row, kind)
            who = row.label("rater"), row.name("panel", 50, required=False)
            return [RatingRow(output, *who, row.label("criterion", 100), value, kind.name, detail=detail)]
        row = mturk_inputs.with_article(row, self.article_inputs)
        if self.is_batch and not self.summaries and "system" not in row.cells:
            row = row.with_cells(system=bare(row.headings["summary"]).lower())
            _note_unnamed_system(row, self.article_inputs)
        rows = self.layout.split(row)
        # A summary is parsed only if it was rated, since a row may leave some of its places empty.
        output_at = cache(lambda place: parse_output(rows[place]))
        named_criterion = row.label("criterion", 100, required=False)
        found = []
        for entry in self._entries(row):
            if not (column := self.score_columns.get(entry.column)):
                continue
            self._note_role(row, entry, column)
            criterion = self._criterion(row, column, named_criterion)
            scale = "binary" if column.place is None else self._scale(row, entry, criterion)
            if not (scores := self._scores(row, entry, column, scale)):
                row.count(MISSING_SCORES)
            for place, score in scores.items():
                who = self._rater(row, entry, column), self._panel(row, entry)
                found.append(RatingRow(output_at(place), *who, criterion, score, scale, entry.by_place))
        return found

    def _criterion(self, row: Row, column: ScoreColumn, named: str) -> str:
        """`named` is from the row's own cell. Where the column's name is a criterion too, both count."""
        own = row.notes.merged("criterion", column.criterion)
        is_only_one = len({each.criterion for each in self.score_columns.values()}) == 1
        if named and (has_criterion_name(own) or not is_only_one):
            return f"{own} ({named})"[:100]
        return named or own

    def _scores(self, row: Row, entry: Entry, column: ScoreColumn, scale: Scale) -> dict[int, float]:
        """By the place of the summary. A pick is a yes for one summary, and a no for each of the others."""
        reader = self.finder.reader
        if column.place is not None:
            score = checked_score(row, entry.column, reader.read(row, entry.column, entry.cell), scale)
            return {} if score is None else {column.place: score}
        picked = picked_places(row, entry.cell, self.summaries)
        if picked is None and reader.is_missing(entry.cell):
            return {}
        if picked is None:
            raise row.error(
                f"'{entry.column}' is '{tidy(entry.cell)[:60]}', which names no summary and is no tie. "
                "If it holds scores, end its name with the summary's letter or number."
            )
        if not picked:
            row.count(f"Ties in '{entry.column}', read as no for each summary")
        return {place: 1.0 if place in picked else 0.0 for place in range(len(self.summaries))}

    def _scale(self, row: Row, entry: Entry, criterion: str) -> Scale:
        if given := row.name("scale", required=False).lower():
            if given not in SCALES:
                raise row.error(f"'scale' is {given!r}. Choose from: {', '.join(SCALES)}.")
            return given
        if self.finder.is_yes_or_no(entry.column, row):
            return "binary"
        if has_word(entry.name, ("rank", "ranking")):
            row.notes.remark(f"{criterion} is read as a rank, in which lower is better.")
            return "rank"
        return "ordinal"

    def _rater(self, row: Row, entry: Entry, column: ScoreColumn) -> str:
        if rater := entry.rater or column.rater:
            return row.with_cells(rater=rater).label("rater")
        if self.is_batch:
            if not (worker := row.label("rater", required=False)):
                row.notes.remark("A row without a 'WorkerId' counts as a rater of its own.")
            return worker or f"row {row.number}"
        if not self.has_raters:
            raise self._no_rater()
        return row.label("rater")

    def _panel(self, row: Row, entry: Entry) -> str:
        return "crowd" if self.is_batch else entry.panel or row.name("panel", 50, required=False)

    def _note_role(self, row: Row, entry: Entry, column: ScoreColumn) -> None:
        name = entry.column if entry.column in row.whole_row else entry.column.removesuffix(f".{entry.name}")
        if row.notes.roles.get(name):
            return
        if name != entry.column:
            role = "scores, by criterion"
        elif column.place is None:
            role = f"the summary picked for {column.criterion}"
        elif "criterion" in row.cells or column.criterion == "Score":
            role = "score"
        else:
            role = f"score for {column.criterion}"
        if column.place is not None and len(self.summaries) > 1:
            role += f" of '{self.summaries[column.place].name}'"
        row.notes.roles[name] = f"{role}, by {column.rater}" if column.rater else role


def _note_unnamed_system(row: Row, article_inputs: Sequence[str]) -> None:
    remark = f"No column names the system, so it is called '{row.cells['system']}'."
    if inputs := [name for name in row.spare if is_input(name) and name not in article_inputs]:
        remark += f" If one of {quoted(inputs[:15])} does, say so with --map system=COLUMN."
    row.notes.remark(remark)
