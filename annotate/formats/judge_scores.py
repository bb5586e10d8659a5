"""Tables of a model judge's answers, given elsewhere, about a study's systems."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from annotate.designs import Criterion
from annotate.designs.judging import MAX_REASON
from annotate.formats import choices, model_raters, ratings
from annotate.formats.files import BadColumns
from annotate.formats.names import key, quoted
from annotate.formats.rows import Row, is_blank
from annotate.formats.scores import MISSING_SCORES, ScoreReader, checked_score
from annotate.formats.tables import Mapped, find_column, read_table, require_known
from ctrlsum.stats.tables import as_before_csv

MAX_ROWS = 500_000
COLUMNS = {
    "item": ["item", "item_id"],
    "id": ["article_id", "doc_id", "document_id", "id"],
    **{name: [name] for name in ("control", "value", "group", "position")},
    "judge": ["judge", "rater", "annotator", "evaluator", "judge_model"],
    "system": [*ratings.COLUMNS["system"], *choices.COLUMNS["a"]],
    "against": ["against", *choices.COLUMNS["b"]],
    "criterion": ratings.COLUMNS["criterion"],
    "score": ["score", "rating", "answer", *choices.COLUMNS["winner"]],
    "reason": ["reason", "explanation", "rationale", "reasoning"],
}


@dataclass(frozen=True)
class ScoreRow:
    row: Row
    # Empty if the file does not name its judge.
    judge: str
    criterion: str
    system: str
    against: str
    value: float
    position: int | None
    reason: str


def read_judge_scores(
    source: Mapped, criteria: Sequence[Criterion], systems: Sequence[str]
) -> Iterator[ScoreRow]:
    """A row for each answer. The table is long, or has a column for each criterion."""
    require_known(source, COLUMNS)
    by_name, reader = {key(each.name): each for each in criteria}, ScoreReader(source.recode)
    known = {key(name): name for name in systems} | {name: name for name in systems}
    for count, row in enumerate(read_table(source, COLUMNS, ["system"]), 1):
        if count > MAX_ROWS:
            raise row.error(f"the limit is {MAX_ROWS:,} rows.")
        if column := model_raters.marked_as(row, model_raters.PEOPLE):
            row.count(f"Rows left out because '{column}' says that a person gave them")
            continue
        system = _system(row, "system", known)
        for criterion, cell in _cells(row, by_name):
            scored = replace(row.with_cells(score=cell), headings={**row.headings})
            against = _system(row, "against", known) if criterion.kind.shown_at_once else ""
            if against == system:
                raise row.error("it compares a system with itself.")
            value = _lead(scored, system, against) if against else _score(scored, criterion, reader)
            if value is None:
                row.count(MISSING_SCORES)
                continue
            position = None if is_blank(row.cells.get("position")) else row.whole("position", 100)
            reason = as_before_csv(row.text("reason", 100_000, required=False))[:MAX_REASON]
            judge = row.label("judge", 101, required=False)
            yield ScoreRow(row, judge, criterion.name, system, against, value, position, reason)


def _cells(row: Row, criteria: Mapping[str, Criterion]) -> list[tuple[Criterion, object]]:
    names = quoted(each.name for each in criteria.values())
    if "score" not in row.cells:
        wide = {column: each for each in criteria.values() if (column := find_column(each.name, row.spare))}
        if not wide:
            raise BadColumns(row.file, f"it needs a column 'score', or one for each criterion: {names}.")
        row.notes.roles |= {column: f"scores of {each.name}" for column, each in wide.items()}
        return [(each, row.whole_row[column]) for column, each in wide.items()]
    if "criterion" not in row.cells and len(criteria) == 1:
        return [(each, row.cells["score"]) for each in criteria.values()]
    given = as_before_csv(row.name("criterion", required=False))
    if key(given) not in criteria:
        raise row.error(
            f"it needs a 'criterion' that a judge can answer in this study, and '{given}' is none of {names}."
        )
    return [(criteria[key(given)], row.cells["score"])]


def _system(row: Row, column: str, known: Mapping[str, str]) -> str:
    name = as_before_csv(row.name(column))
    if found := known.get(name) or known.get(key(name)):
        return found
    raise row.error(f"the study has no system '{name}'. It has {quoted(dict.fromkeys(known.values()))}.")


def _score(row: Row, criterion: Criterion, reader: ScoreReader) -> float | None:
    given = reader.read(row, "score", row.cells["score"])
    if criterion.kind.scale == "binary" and isinstance(given, float) and 0 <= given <= 1:
        return given  # A judge may give the probability of yes.
    score = checked_score(row, "score", given, criterion.kind.scale)
    if score is not None and criterion.anchors and not 1 <= score <= len(criterion.anchors):
        raise row.error(f"{criterion.name} is scored from 1 to {len(criterion.anchors)}, and not {score:g}.")
    return score


def _lead(row: Row, system: str, against: str) -> float | None:
    """From the winner's name or, as sumlab's own download has it, a score that is the first system's lead."""
    said = row.name("score", required=False)
    if key(row.headings.get("score")) == "score" and said.removesuffix(".0") in ("-2", "-1", "0", "1", "2"):
        return float(said)
    sides = choices.WORDS | {"": "", key(against): "b", key(system): "a"}
    if key(said) not in sides:
        raise row.error(f"the winner must be '{system}', '{against}' or 'tie', and not '{said}'.")
    return {"a": 1.0, "b": -1.0, "tie": 0.0, "": None}[sides[key(said)]]
