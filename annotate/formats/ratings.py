"""Tables of ratings: a long table for `analyze`, and finished studies to import."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from annotate.designs.design import Scale
from annotate.errors import Refused
from annotate.formats import outputs
from annotate.formats.files import BadFile
from annotate.formats.outputs import OutputRow, parse_output
from annotate.formats.rows import Row
from annotate.formats.tables import Source, read_table

# Item, rater, system, score and position.
Score = tuple[str, str, str, float, int | None]

SCALES = ("ordinal", "binary", "rank", "choice")
MAX_RATINGS = 2_000_000
SUMMEVAL_PANELS = {"expert_annotations": "expert", "turker_annotations": "crowd"}
STUDY_COLUMNS = outputs.COLUMNS | {
    "rater": ["rater", "annotator", "worker"],
    "criterion": ["criterion"],
    "score": ["score", "rating"],
    **{name: [name] for name in ("panel", "scale", "status")},
    **{name: [name] for name in SUMMEVAL_PANELS},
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


def read_ratings(path: Path, columns: Mapping[str, str], where: Sequence[str], scale: str) -> list[Score]:
    """The rows that meet each COLUMN=VALUE of `where`."""
    if any("=" not in condition for condition in where):
        raise Refused("--where takes COLUMN=VALUE, such as --where criterion=Fluency.")
    if len({name.casefold() for name in columns.values()}) < len(columns):
        raise Refused("The item, rater, system and score must be different columns.")
    conditions = dict(condition.split("=", 1) for condition in where)
    required = [*columns.values(), *conditions]
    ratings: list[Score] = []
    criteria = set()
    for row in read_table(path, {name: [name] for name in [*required, "criterion", "status"]}, required):
        if any(row.name(name, required=False) != value for name, value in conditions.items()):
            continue
        if "status" not in conditions and not _counts(row):
            continue
        score = _score(row, columns["score"], scale)
        if "criterion" not in columns.values():
            criteria.add(row.name("criterion", required=False))
        if len(criteria) > 1:
            raise row.error(
                f"the table mixes criteria. Choose one, as in --where 'criterion={max(criteria)}'."
            )
        if len(ratings) == MAX_RATINGS:
            raise row.error(f"the limit is {MAX_RATINGS:,} ratings.")
        item, rater, system = (row.name(columns[name], 5000) for name in ("item", "rater", "system"))
        ratings.append(
            (item, rater, system, score, row.whole(columns["position"]) if "position" in columns else None)
        )
    if not ratings:
        raise BadFile(path.name, f"no row has {' and '.join(where)}.")
    return ratings


def read_study(path: Source) -> Iterator[list[RatingRow]]:
    """Each row's ratings. A row for each score, or SummEval's layout, which has a row for each summary."""
    return map(list, map(_ratings, read_table(path, STUDY_COLUMNS, ["system", "summary"])))


def _ratings(row: Row) -> Iterator[RatingRow]:
    if not _counts(row):
        return
    output = parse_output(row)
    if SUMMEVAL_PANELS.keys() & row.cells.keys():
        yield from _summeval(output)
    elif "rater" in row.cells and "score" in row.cells:
        scale = row.name("scale", required=False).lower() or "ordinal"
        if scale not in SCALES:
            raise row.error(f"'scale' is {scale!r}. Choose from: {', '.join(SCALES)}.")
        panel, score = row.name("panel", 50, required=False), _score(row, "score", scale)
        criterion = row.name("criterion", 100, required=False) or "Score"
        yield RatingRow(output, row.name("rater"), panel, criterion, score, cast(Scale, scale))
    else:
        raise row.error("it needs the columns 'rater' and 'score', or SummEval's 'expert_annotations'.")


def _counts(row: Row) -> bool:
    """False for the rows that our own full download marks as left out."""
    return row.cells.get("status") not in ("repeat", "degraded", "late", "excluded")


def _score(row: Row, column: str, scale: str) -> float:
    score = row.decimal(column)
    if scale in ("binary", "choice") and score not in (0, 1):
        raise row.error(f"'{column}' must be 0 or 1 on a {scale} scale, not {score:g}.")
    return score


def _summeval(output: OutputRow) -> Iterator[RatingRow]:
    row = output.row
    for column, panel in SUMMEVAL_PANELS.items():
        raters = row.cells.get(column) or []
        if not isinstance(raters, list) or not all(isinstance(scores, dict) for scores in raters):
            raise row.error(f"'{column}' must be a list with an object of scores for each rater.")
        for place, scores in enumerate(raters, 1):
            for name in scores:
                cells = Row(row.file, row.number, {name: scores[name], column: name})
                criterion = cells.name(column, 100).capitalize()
                yield RatingRow(
                    output, f"{panel} {place}", panel, criterion, cells.decimal(name), by_place=True
                )
