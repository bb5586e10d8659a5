"""Making a module look like an installed plugin for the length of one test."""

import sys
from contextlib import contextmanager

from ctrlsum.checks.catalogue import CHECK_KINDS, descriptions
from ctrlsum.checks.policy import standard_policies
from ctrlsum.metrics.catalogue import METRIC_KINDS
from ctrlsum.systems.catalogue import SYSTEM_KINDS

IMPORTS = """
from ctrlsum.checks import CheckKind, Concern
from ctrlsum.metrics import MetricKind
from ctrlsum.systems import Option, Output, SystemKind
"""

# It has the names and options of a chat model, and answers with what it was given.
ECHO = """
class Echo:
    def __init__(self, model, options):
        self.text = f"{model} at {options['endpoint']}: {options['prompt']}"

    def signature(self, control):
        return "echo"

    def summarize(self, requests):
        return [Output(self.text) for request in requests]

ENTRY = SystemKind(
    name="echo",
    load=Echo,
    takes_model=True,
    names_hub_model=False,
    controls=("none", "entity"),
    options=(Option(name="endpoint", default="home", administrator_only=True), Option(name="prompt")),
)
"""


@contextmanager
def plugin(folder, group, source):
    """The package `mine`, version 2.0, which adds its module's `ENTRY` to one group of entry points."""
    metadata = folder / "mine-2.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: mine\nVersion: 2.0\n")
    (metadata / "entry_points.txt").write_text(f"[sumlab.{group}]\nentry = mine:ENTRY\n")
    (folder / "mine.py").write_text(IMPORTS + source)
    sys.path.insert(0, str(folder))
    _forget_plugins()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.modules.pop("mine", None)
        _forget_plugins()


def _forget_plugins():
    for registry in (CHECK_KINDS, SYSTEM_KINDS, METRIC_KINDS):
        registry._loaded = None
    descriptions.cache_clear()
    standard_policies.cache_clear()
