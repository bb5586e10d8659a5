"""The registry of metrics."""

from collections.abc import Collection

from ctrlsum.metrics.kind import MetricKind
from ctrlsum.metrics.kinds import control, reference, source, surface, topic
from ctrlsum.registry import Registry

METRIC_KINDS = Registry("metric", MetricKind, "sumlab.metrics")
register = METRIC_KINDS.register

# Tables list them in this order, and a plot shows the first that applies.
register(control.ENTITY_SUCCESS)
register(control.ENTITY_SUCCESS_IN_LEAD)
register(control.LENGTH_PCC)
register(control.LENGTH_MAD)
register(reference.ANSWER_F1)
register(reference.ROUGE_1)
register(reference.ROUGE_2)
register(reference.ROUGE_L)
register(reference.ROUGE_LSUM)
register(reference.BERTSCORE)
register(source.FAITHFULNESS)
register(topic.ROUGE_GAP)
register(topic.FOCUS)
register(topic.CONTRAST)
register(topic.ECHOED)
register(surface.WORDS)
register(surface.EMPTY)
register(surface.UNANSWERED)
register(surface.COPIED_TRIGRAMS)
register(surface.COPIED_WHOLE)


def in_order(names: Collection[str]) -> list[str]:
    """These metrics in the registry's order, followed by any that are no longer installed."""
    installed = [name for name in METRIC_KINDS if name in names]
    return installed + sorted(name for name in names if name not in METRIC_KINDS)


def label_of(name: str) -> str:
    """A stored figure whose plugin has since been uninstalled is shown under its name."""
    if name in METRIC_KINDS:
        return METRIC_KINDS[name].label
    return name
