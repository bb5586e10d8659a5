"""Whether the summary shown first is scored differently."""

import numpy as np

from ctrlsum.stats.inference import compare
from ctrlsum.stats.ratings import ScoreArrays, codes, firsts, means, varies
from ctrlsum.stats.results import PositionBias


def position_bias(sheet: ScoreArrays) -> PositionBias | None:
    known = ~np.isnan(sheet.position)
    if not known.any():
        return None
    score, rater, item = sheet.score[known], sheet.rater[known], sheet.item[known]
    system = codes(sheet.system[known])
    places, place = np.unique(sheet.position[known], return_inverse=True)
    by_place = {int(at): float(mean) for at, mean in zip(places, means(place, score), strict=True)}

    first = (place == 0).astype(float)
    moved = first - means(system, first)[system]
    if not varies(moved):
        return PositionBias(None, None, None, None, by_place, "no system was shown both first and later")
    # Take out what the systems explain, or a good system that often comes first would look like bias.
    slope = moved @ score / (moved @ moved)
    score = score - means(system, score - slope * first)[system]

    side = (place > 0).astype(np.intp)
    cell = codes(rater, item, side)
    row = firsts(cell)
    # The less the systems change places, the less the data say about places.
    widen = float(np.sqrt(first.var() / moved.var()))
    found = compare(means(cell, score), rater[row], item[row], side[row], widen=widen)
    return PositionBias(found.difference, found.low, found.high, found.p, by_place, found.reason)
