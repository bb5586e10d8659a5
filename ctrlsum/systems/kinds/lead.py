"""The baseline that takes an article's first three sentences, whatever the control."""

from ctrlsum.systems.extractive import Lead
from ctrlsum.systems.kind import SystemKind

KIND = SystemKind(
    name="lead-3", load=lambda model, options: Lead(), menu={"lead-3": "Lead-3"}, extractive=True
)
