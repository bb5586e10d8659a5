"""How far raters agree."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from ctrlsum.stats.inference import Undefined
from ctrlsum.stats.ratings import Codes, Floats, Rating, Sheet, codes, firsts, means, rows_by, varies
from ctrlsum.stats.results import Disagreement, RaterResult


def _shared(unit: Codes, value: Floats) -> tuple[Codes, Codes]:
    """Codes for the units that two or more raters scored, and for their values in ascending order."""
    kept = np.bincount(unit)[unit] > 1
    if not kept.any():
        raise Undefined("no summary has two raters")
    values, category = np.unique(value[kept], return_inverse=True)
    if len(values) < 2:
        raise Undefined("no variation")
    return codes(unit[kept]), category


def alpha_ordinal(unit: Codes, value: Floats) -> float:
    """Krippendorff's ordinal alpha. Raises `Undefined`.

    It equals the interval alpha of the midranks, which needs no table of every two values: that table
    takes gigabytes for a large study on a 0-100 slider.
    """
    unit, category = _shared(unit, value)
    counts, size = np.bincount(category), np.bincount(unit)
    rank = (np.cumsum(counts) - counts / 2)[category]
    within = np.bincount(unit, np.square(rank - means(unit, rank)[unit])) / (size - 1)
    return float(1 - np.average(within, weights=size) / rank.var(ddof=1))


def fleiss_kappa(unit: Codes, value: Floats) -> float:
    """Fleiss' kappa, with every unit weighing the same however many raters it had. Raises `Undefined`."""
    unit, category = _shared(unit, value)
    size, cell, units = np.bincount(unit)[unit], codes(unit, category), unit.max() + 1
    observed = ((np.bincount(cell)[cell] - 1) / (size * (size - 1))).sum() / units
    chance = np.square(np.bincount(category, 1 / size) / units).sum()
    return float((observed - chance) / (1 - chance))


def picks(sheet: Sheet) -> tuple[Codes, Floats]:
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
    n, counts = len(a), Counter(b)
    chance = sum(counts[label] for label in a)
    agreed = sum(x == y for x, y in zip(a, b, strict=True))
    return None if chance == n * n else float((agreed * n - chance) / (n * n - chance))


def against_the_rest(sheet: Sheet) -> dict[str, RaterResult]:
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
    """Why these values have no correlation worth the name. Any two points correlate perfectly."""
    if len(x) < 3:
        return f"fewer than three {things}"
    return None if varies(x) and varies(y) else "no variation"


def disagreements(ratings: Sequence[Rating], limit: int = 20) -> list[Disagreement]:
    """The summaries whose scores lie furthest apart, worst first. Unanimous ones are left out."""
    if not ratings:
        return []
    sheet = Sheet.of(ratings)
    start = firsts(sheet.summary)
    spread = np.maximum.reduceat(sheet.score, start) - np.minimum.reduceat(sheet.score, start)
    variance = means(sheet.summary, np.square(sheet.score - means(sheet.summary, sheet.score)[sheet.summary]))
    worst = np.lexsort((sheet.item[start], -variance.round(9), -spread))[: max(limit, 0)]
    scores = np.split(sheet.score, start[1:])
    return [
        Disagreement(*sheet.name(start[k]), tuple(sorted(scores[k].tolist())), float(spread[k]))
        for k in worst
        if spread[k] > 0
    ]
