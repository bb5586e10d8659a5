"""Metrics against the article."""

from ctrlsum.metrics.kind import MetricKind, ScoredOutput, ScoringModels


def faithfulness(output: ScoredOutput, models: ScoringModels) -> float | None:
    if not models.faithfulness or not output.request.article:
        return None
    return models.faithfulness(output.request.article, output.text)


FAITHFULNESS = MetricKind(name="faithfulness", label="Faithfulness", measure=faithfulness, digits=3)
