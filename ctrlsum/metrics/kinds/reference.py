"""Metrics against the references. Each takes the reference that gives the best score."""

from ctrlsum.metrics.kind import MetricKind, ScoredOutput, ScoringModels
from ctrlsum.metrics.overlap import answer_f1
from ctrlsum.text import without_sentence_marks


def _rouge_metric(name: str, label: str) -> MetricKind:
    def measure(output: ScoredOutput, models: ScoringModels) -> float | None:
        if not output.references:
            return None
        return 100 * max(scores[name] for scores in output.rouge_by_reference)

    return MetricKind(name=name, label=label, measure=measure)


def best_answer_f1(output: ScoredOutput, models: ScoringModels) -> float | None:
    if output.request.control != "question" or not output.references:
        return None
    return 100 * max(answer_f1(reference, output.text) for reference in output.references)


def bertscore(output: ScoredOutput, models: ScoringModels) -> float | None:
    if not models.bertscore or not output.references:
        return None
    references = [without_sentence_marks(reference) for reference in output.references]
    return models.bertscore(output.text, references)


ANSWER_F1 = MetricKind(name="answer_f1", label="Answer F1", measure=best_answer_f1)
ROUGE_1 = _rouge_metric("rouge1", "ROUGE-1")
ROUGE_2 = _rouge_metric("rouge2", "ROUGE-2")
ROUGE_L = _rouge_metric("rougeL", "ROUGE-L")
ROUGE_LSUM = _rouge_metric("rougeLsum", "ROUGE-Lsum")
BERTSCORE = MetricKind(name="bertscore", label="BERTScore", measure=bertscore, digits=3)
