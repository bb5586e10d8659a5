"""Metrics of whether a summary is about its own topic, and not the article's other one."""

from collections.abc import Mapping

from ctrlsum.metrics.kind import MetricKind, ScoredOutput, ScoringModels
from ctrlsum.metrics.overlap import echoes, rouge


def rouge_gap(output: ScoredOutput, models: ScoringModels) -> float | None:
    if not output.references or not output.other_references:
        return None
    own = max(scores["rouge1"] for scores in output.rouge_by_reference)
    other = max(rouge(reference, output.text)["rouge1"] for reference in output.other_references)
    return 100 * (own - other)


def topic_figures(shares: Mapping[int, float], topic: int, other: int) -> dict[str, float]:
    """NEWTS's topic focus, which is the topic's share of a text, and its contrast with the other topic."""
    own_share = shares.get(topic, 0.0)
    other_share = shares.get(other, 0.0)
    contrast = 0.0
    if own_share + other_share > 1e-3:
        contrast = (own_share - other_share) / (own_share + other_share)
    return {"topic_focus": own_share, "topic_contrast": contrast}


def _topic_model_metric(name: str, label: str, digits: int) -> MetricKind:
    def measure(output: ScoredOutput, models: ScoringModels) -> float | None:
        if not models.topic_shares or not output.topics:
            return None
        return topic_figures(models.topic_shares(output.text), *output.topics)[name]

    return MetricKind(name=name, label=label, measure=measure, digits=digits)


def echoed(output: ScoredOutput, models: ScoringModels) -> float | None:
    request = output.request
    if request.control != "topic" or not request.article:
        return None
    return 100.0 if echoes(request.article, output.text, request.value) else 0.0


ROUGE_GAP = MetricKind(name="rouge1_gap", label="ROUGE-1 over other topic", measure=rouge_gap)
FOCUS = _topic_model_metric("topic_focus", "Topic focus", digits=3)
CONTRAST = _topic_model_metric("topic_contrast", "Topic contrast", digits=2)
ECHOED = MetricKind(name="echoed", label="Echoes a phrase (%)", measure=echoed)
