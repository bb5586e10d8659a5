"""The baseline that takes an article's three most central sentences, whatever the control."""

from ctrlsum.systems.extractive import LexRank
from ctrlsum.systems.kind import SystemKind

KIND = SystemKind(
    name="lexrank", load=lambda model, options: LexRank(), menu={"lexrank": "LexRank"}, extractive=True
)
