"""Summarizers behind one interface, chosen by name. A model is loaded only when its system is."""

from ctrlsum.systems.base import Output, System, full_signature
from ctrlsum.systems.kind import Option, SystemKind
from ctrlsum.systems.names import load

__all__ = ["Option", "Output", "System", "SystemKind", "full_signature", "load"]
