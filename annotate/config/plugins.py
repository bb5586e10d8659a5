"""Loading other packages' checks, systems and metrics as a process starts."""

from ctrlsum.checks.catalogue import CHECK_KINDS
from ctrlsum.metrics.catalogue import METRIC_KINDS
from ctrlsum.systems.catalogue import SYSTEM_KINDS

# The web process reads every plugin's declarations, and has to stay small and quick to start.
MODEL_LIBRARIES = ("torch", "transformers", "gensim")


def load_plugins() -> None:
    """Raises PluginError for a broken plugin now, so that no writer or rater meets it later."""
    for registry in (CHECK_KINDS, SYSTEM_KINDS, METRIC_KINDS):
        registry.load(must_not_import=MODEL_LIBRARIES)
