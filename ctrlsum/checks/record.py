"""The record of how a summary was entered."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Typing:
    """Characters typed and pasted into one box, and the time spent at it."""

    typed: int
    pasted: int
    active_seconds: float
