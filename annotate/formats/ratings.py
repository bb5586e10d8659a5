"""Tables of ratings: a long table for `analyze`, and finished studies to import."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from annotate.errors import Refused
from annotate.formats import outputs
from annotate.formats.files import BadFile
from annotate.formats.outputs import OutputRow, parse_output
from annotate.formats.rows import Row
from annotate.formats.tables import read_table

# Item, rater, system, score and position.
Score = tuple[str, str, str, float, int | None]

MAX_RATINGS = 2_000_000
SUMMEVAL_PANELS = {"expert_annotations": "expert", "turker_annotations": "crowd"}
STUDY_COLUMNS = outputs.COLUMNS | {
    "rater": ["rater", "annotator", "worker"],
    "criterion": ["criterion"],
    "score": ["score", "rating"],
    "panel": ["panel"],
    **{name: [name] for name in SUMMEVAL_PANELS},
}


@dataclass(frozen=True)
class RatingRow:
    output: OutputRow
    rater: str
    panel: str
    criterion: str
    score: float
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
    for row in read_table(path, {name: [name] for name in [*required, "criterion"]}, required):
        if any(row.name(name, required=False) != value for name, value in conditions.items()):
            continue
        score = row.decimal(columns["score"])
        if scale in ("binary", "choice") and score not in (0, 1):
            raise row.error(f"'{columns['score']}' must be 0 or 1 on a {scale} scale, not {score:g}.")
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


def read_study(path: Path) -> Iterator[RatingRow]:
    """A row for each score, or SummEval's layout, which has a row for each summary."""
    for row in read_table(path, STUDY_COLUMNS, ["system", "summary"]):
        output = parse_output(row)
        if SUMMEVAL_PANELS.keys() & row.cells.keys():
            yield from _summeval(output)
        elif "rater" in row.cells and "score" in row.cells:
            panel, criterion = (
                row.name("panel", 50, required=False),
                row.name("criterion", 100, required=False),
            )
            yield RatingRow(output, row.name("rater"), panel, criterion or "Score", row.decimal("score"))
        else:
            raise row.error("it needs the columns 'rater' and 'score', or SummEval's 'expert_annotations'.")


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
