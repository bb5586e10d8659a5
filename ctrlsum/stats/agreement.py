"""How far raters agree."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ctrlsum.stats.alpha import alphas, pairable
from ctrlsum.stats.frames import as_ratings
from ctrlsum.stats.ratings import Codes, Floats, Rating, ScoreArrays, codes, firsts, means, rows_by, varies
from ctrlsum.stats.results import Disagreement, RaterResult

if TYPE_CHECKING:
    from pandas import DataFrame


def _shared(unit: Codes, value: Floats) -> tuple[Codes, Codes]:
    """Codes for the units that two or more raters scored, and for their values in ascending order."""
    rows = pairable(unit, value)
    return codes(unit[rows]), np.unique(value[rows], return_inverse=True)[1]


def alpha_ordinal(unit: Codes, value: Floats) -> float:
    """Krippendorff's ordinal alpha. Raises `Undefined`."""
    return alphas(unit, value, item=unit)["ordinal"].value


def fleiss_kappa(unit: Codes, value: Floats) -> float:
    """Fleiss' kappa, with every unit weighing the same however many raters it had. Raises `Undefined`.

    statsmodels' version refuses units with different numbers of raters, which every unfinished study has.
    The tests compare the two where both apply.
    """
    unit, category = _shared(unit, value)
    size, cell, units = np.bincount(unit)[unit], codes(unit, category), unit.max() + 1
    observed = ((np.bincount(cell)[cell] - 1) / (size * (size - 1))).sum() / units
    chance = np.square(np.bincount(category, 1 / size) / units).sum()
    return float((observed - chance) / (1 - chance))


def picks(sheet: ScoreArrays) -> tuple[Codes, Floats]:
    """For each screen of a forced choice, its item and a number for what was picked."""
    screen = codes(sheet.item, sheet.rater)
    numbers: dict[bytes, int] = {}
    # Identical outputs are picked together, so a pick is a set of systems.
    picked = [sheet.system[rows][sheet.score[rows] > 0.5].tobytes() for rows in rows_by(screen)]
    return sheet.item[firsts(screen)], np.array([numbers.setdefault(p, len(numbers)) for p in picked], float)


def cohen_kappa(a: Sequence[Hashable], b: Sequence[Hashable]) -> float | None:
    """Cohen's kappa of two judges' labels for the same things. None with no labels, or only one kind."""
    if len(a) != len(b):
        raise ValueError(
            f"Both judges must label the same things, but there are {len(a)} and {len(b)} labels."
        )
    labels = {label: index for index, label in enumerate(dict.fromkeys([*a, *b]))}
    if len(labels) < 2:
        return None
    table = np.zeros((len(labels), len(labels)))
    for first, second in zip(a, b, strict=True):
        table[labels[first], labels[second]] += 1
    # statsmodels has this too, but it needs pandas, which the light install leaves out.
    table /= len(a)
    by_chance = table.sum(axis=0) @ table.sum(axis=1)
    return float((table.trace() - by_chance) / (1 - by_chance))


def against_the_rest(sheet: ScoreArrays) -> dict[str, RaterResult]:
    """Each rater against the mean of the others who scored the same summaries."""
    others = np.bincount(sheet.summary)[sheet.summary] - 1
    rest = (np.bincount(sheet.summary, sheet.score)[sheet.summary] - sheet.score) / np.maximum(others, 1)
    results = {}
    for name, rows in zip(sheet.raters, rows_by(sheet.rater), strict=True):
        shared = rows[others[rows] > 0]
        own, theirs = sheet.score[shared], rest[shared]
        reason = uncorrelatable(own, theirs, "shared summaries")
        results[name] = RaterResult(
            n=len(rows),
            n_shared=len(shared),
            mean=float(sheet.score[rows].mean()),
            correlation=None if reason else float(np.corrcoef(own, theirs)[0, 1]),
            offset=float((own - theirs).mean()) if len(shared) else None,
            reason=reason,
        )
    return results


def uncorrelatable(x: Floats, y: Floats, things: str) -> str | None:
    """Why these values cannot be correlated, or None. It takes three: two always lie on a line."""
    if len(x) < 3:
        return f"fewer than three {things}"
    return None if varies(x) and varies(y) else "no variation"


def disagreements(ratings: "Sequence[Rating] | DataFrame", limit: int = 20) -> list[Disagreement]:
    """The summaries whose scores lie furthest apart, worst first. Unanimous ones are left out."""
    ratings = as_ratings(ratings)
    if not ratings:
        return []
    scores = ScoreArrays.of(ratings)
    start = firsts(scores.summary)
    spread = np.maximum.reduceat(scores.score, start) - np.minimum.reduceat(scores.score, start)
    variance = means(
        scores.summary, np.square(scores.score - means(scores.summary, scores.score)[scores.summary])
    )
    worst = np.lexsort((scores.item[start], -variance.round(9), -spread))[: max(limit, 0)]
    given = np.split(scores.score, start[1:])
    return [
        Disagreement(*scores.name(start[k]), tuple(sorted(given[k].tolist())), float(spread[k]))
        for k in worst
        if spread[k] > 0
    ]
