"""Summarizers behind one interface, chosen by name. A model is loaded only when its system is."""

from ctrlsum.systems.base import Output, System
from ctrlsum.systems.names import load

__all__ = ["Output", "System", "load"]
