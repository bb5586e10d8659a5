"""Ratings from a pandas DataFrame. pandas itself is never imported here."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ctrlsum.stats.ratings import Rating

if TYPE_CHECKING:
    from pandas import DataFrame

# A column with more values than this that tells repeated ratings apart is an id or a time, not a criterion.
MAX_CRITERIA = 30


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
    items, raters, systems = ([str(name) for name in frame[column]] for column in keys)
    return [Rating(*row) for row in zip(items, raters, systems, scores, positions, strict=True)]


def _require_one_criterion(frame: "DataFrame", keys: list[str], others: list[str]) -> None:
    """Repeated ratings are averaged, which would be wrong if they answer different questions."""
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
        column = min(unexplained, key=lambda name: unexplained[name])
        raise ValueError(
            f"Raters scored one summary several times, for different values of {column!r}. "
            f"Use analyze_each(frame, {column!r}), or drop that column to average them."
        )
