"""Controlled summarization as a plain library: text, topics, checks, systems and statistics.

The public names are those in each package's `__all__`, and those that the docs show.
"""

from ctrlsum.registry import PluginError

__all__ = ["PluginError"]
