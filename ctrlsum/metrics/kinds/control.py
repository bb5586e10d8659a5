"""Metrics of whether a summary names the entities, or has the length, that were asked for."""

import numpy as np

from ctrlsum.control import length_bucket
from ctrlsum.metrics.kind import MetricKind, ScoredOutput, ScoringModels
from ctrlsum.text import mentions, sentences


def entity_success(output: ScoredOutput, models: ScoringModels) -> float | None:
    if output.request.control != "entity":
        return None
    if all(mentions(output.text, name) for name in output.request.entities):
        return 100.0
    return 0.0


def entity_success_in_lead(output: ScoredOutput, models: ScoringModels) -> float | None:
    """The same, but only for entities that the article's first three sentences name."""
    if output.request.control != "entity":
        return None
    lead = " ".join(sentences(output.request.article)[:3])
    if not all(mentions(lead, name) for name in output.request.entities):
        return None
    return entity_success(output, models)


def length_deviation(output: ScoredOutput, models: ScoringModels) -> float | None:
    if output.request.control != "length":
        return None
    return abs(length_bucket(output.text, output.buckets) - int(output.request.value))


def length_terms(output: ScoredOutput, models: ScoringModels) -> tuple[float, ...] | None:
    """The terms of Pearson's correlation between the bucket asked for and the bucket written."""
    if output.request.control != "length":
        return None
    asked = int(output.request.value)
    written = length_bucket(output.text, output.buckets)
    return asked, written, asked * asked, written * written, asked * written


def pearson(sums: np.ndarray) -> np.ndarray:
    n, x, y, xx, yy, xy = sums
    with np.errstate(invalid="ignore", divide="ignore"):
        return (n * xy - x * y) / np.sqrt((n * xx - x * x) * (n * yy - y * y))


ENTITY_SUCCESS = MetricKind(name="entity_success", label="Entity named (%)", measure=entity_success)
ENTITY_SUCCESS_IN_LEAD = MetricKind(
    name="entity_success_lead3", label="Lead-3 entity named (%)", measure=entity_success_in_lead
)
LENGTH_PCC = MetricKind(
    name="length_pcc", label="Length PCC", measure=length_terms, statistic=pearson, digits=2
)
LENGTH_MAD = MetricKind(name="length_mad", label="Length MAD", measure=length_deviation, digits=2)
