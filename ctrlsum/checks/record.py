"""The record of how a summary was entered."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Typing:
    """Characters typed and pasted into one box, and the time spent at it."""

    typed: int
    pasted: int
    active_seconds: float
    # The most characters that the writer tried to paste at once, where the campaign forbids pasting.
    refused: int = 0
    # How the text grew: pairs of an active second, and the number of characters that the box then had.
    growth: Sequence[Sequence[int]] = ()
