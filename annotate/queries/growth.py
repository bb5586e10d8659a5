"""How a summary's text grew, as a line for its reviewer."""

from dataclasses import dataclass
from itertools import pairwise

from annotate.models import Summary

WIDTH, HEIGHT = 340, 80


@dataclass(frozen=True)
class GrowthLine:
    # The points of an SVG polyline, in a box of `WIDTH` by `HEIGHT`.
    points: str
    seconds: int
    longest: int
    # The most characters that appeared within one second.
    largest_jump: int


def growth_line(summary: Summary) -> GrowthLine | None:
    """It is None if the campaign keeps no such record."""
    campaign = summary.submission.task.campaign
    if not summary.typing or not campaign or not campaign.record_growth:
        return None
    last = round(summary.typing["active_seconds"]), len(summary.text)
    path = [(0, 0), *summary.typing.get("growth", ()), last]
    seconds, longest = (max(values) for values in zip(*path, strict=True))
    points = [
        f"{WIDTH * second / max(seconds, 1):.1f},{HEIGHT * (1 - length / max(longest, 1)):.1f}"
        for second, length in path
    ]
    jumps = [after[1] - before[1] for before, after in pairwise(path) if before[0] == after[0]]
    return GrowthLine(" ".join(points), seconds, longest, max([0, *jumps]))
