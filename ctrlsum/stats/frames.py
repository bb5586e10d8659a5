"""Ratings from a pandas DataFrame. pandas itself is never imported here."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, cast

from ctrlsum.stats.ratings import Rating

if TYPE_CHECKING:
    from pandas import DataFrame

# A column with more values than this that tells repeated ratings apart is an id or a time, not a criterion.
MAX_CRITERIA = 30
CRITERION_WORDS = {"criterion", "criteria", "aspect", "dimension", "metric"}
MARKS_OF_MISSING = {-99.0, -999.0, -9999.0}


def require_column(frame: "DataFrame", role: str, column: str) -> None:
    if list(frame.columns).count(column) != 1:
        names = ", ".join(map(repr, frame.columns))
        raise ValueError(
            f"The DataFrame needs one column {column!r}. Name another with {role}=. It has: {names}."
        )


def ratings_in(frame: "DataFrame", columns: Mapping[str, str]) -> list[Rating]:
    """`columns` names the item, rater, system, score and any position. Missing scores are left out."""
    for role, column in columns.items():
        require_column(frame, role, column)
    if len(set(columns.values())) < len(columns):
        raise ValueError("The item, rater, system and score must be different columns.")
    frame = frame[frame[columns["score"]].notna()]
    keys = [columns[role] for role in ("item", "rater", "system")]
    for column in keys:
        if (missing := frame[column].isna()).any():
            raise ValueError(f"Row {frame.index[missing][0]} has a score but no {column!r}.")
    _require_one_criterion(frame, keys, [name for name in frame.columns if name not in columns.values()])
    try:
        scores = frame[columns["score"]].astype(float).tolist()
    except (TypeError, ValueError) as error:
        raise ValueError(f"The scores in {columns['score']!r} must be numbers: {error}.") from error
    positions: list[int | None] = [None] * len(frame)
    if "position" in columns:
        given = frame[columns["position"]]
        positions = [int(place) if known else None for place, known in zip(given, given.notna(), strict=True)]
    if suspect := set(scores) & MARKS_OF_MISSING:
        raise ValueError(
            f"A score is {min(suspect):g}, which often marks a missing one. Replace it with NaN."
        )
    items, raters, systems = ([str(name).strip() for name in frame[column]] for column in keys)
    return [Rating(*row) for row in zip(items, raters, systems, scores, positions, strict=True)]


def _require_one_criterion(frame: "DataFrame", keys: list[str], others: list[str]) -> None:
    """Scores that answer different questions must not be averaged."""
    for column in others:
        is_named_so = CRITERION_WORDS & set(re.findall("[a-z]+", str(column).lower()))
        if is_named_so and frame[column].dtype.kind != "f" and frame[column].astype(str).nunique() > 1:
            raise _mixed(column)
    repeats = int(frame.duplicated(keys).sum())
    if not repeats:
        return
    # For each column that could name criteria, the repeats that it leaves unexplained.
    unexplained = {}
    for column in others:
        texts = frame[[*keys, column]].astype(str)
        if texts[column].nunique() <= MAX_CRITERIA:
            unexplained[column] = int(texts.duplicated().sum())
    if unexplained and 2 * min(unexplained.values()) < repeats:
        raise _mixed(min(unexplained, key=lambda name: unexplained[name]))


def _mixed(column: str) -> ValueError:
    return ValueError(
        f"The scores are for different values of {column!r}. "
        f"Use analyze_each(frame, {column!r}), or drop that column to pool them."
    )


def as_ratings(ratings: "Sequence[Rating] | DataFrame") -> Sequence[Rating]:
    """A list of ratings as it is, or those of a DataFrame whose columns have the usual names."""
    if not hasattr(ratings, "columns"):
        return ratings
    frame = cast("DataFrame", ratings)
    return ratings_in(frame, {role: role for role in ("item", "rater", "system", "score")})


def metrics_in(frame: "DataFrame", columns: Sequence[str]) -> dict[str, dict[tuple[str, str], float]]:
    """Each of these columns' value for each item and system."""
    found = {}
    for column in columns:
        require_column(frame, "metrics", column)
        by_summary = frame.groupby(["item", "system"], observed=True)[column]
        if (by_summary.nunique() > 1).any():
            raise ValueError(f"A metric has one value for each item and system, but {column!r} has several.")
        values = by_summary.first().reset_index().itertuples(index=False)
        found[column] = {
            (str(item).strip(), str(system).strip()): float(value) for item, system, value in values
        }
    return found
