"""Faithfulness: how well an article supports each sentence of a summary, by an entailment model."""

from functools import cache, lru_cache

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ctrlsum.faithfulness import Claim
from ctrlsum.faithfulness.premises import Source, claim_spans
from ctrlsum.neural import devices
from ctrlsum.neural.fetching import announce
from ctrlsum.text import Span

MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
VERSION = 1  # In every signature. Raise it whenever the same summary would get another score.
MAX_TOKENS = 512
# A sentence that its short premise entails this surely is not tested against the longer one.
SURE = 0.9
REMEMBERED = 100_000


def _uses_bf16() -> bool:
    """It is three times as fast on a CPU that has it, and moves a score by a few hundredths.

    Other CPUs emulate it slowly, and int8 ruins this model.
    """
    return not devices.chosen().is_gpu and devices.has_bf16()


def signature_of(model: str = MODEL) -> str:
    return f"faithfulness:{model},{'bf16' if _uses_bf16() else 'fp32'},weakest sentence,v{VERSION}"


class Entailment:
    """Any sequence classifier with the labels entailment, neutral and contradiction can be its `model`."""

    def __init__(self, model: str = MODEL) -> None:
        self.signature = signature_of(model)
        announce(model, "to judge faithfulness")
        self._tokenizer = AutoTokenizer.from_pretrained(model)
        self._model = AutoModelForSequenceClassification.from_pretrained(
            model, dtype=torch.bfloat16 if _uses_bf16() else torch.float32
        ).to(devices.chosen().name)
        labels = {name.lower(): index for index, name in self._model.config.id2label.items()}
        self._labels = [labels["entailment"], labels["contradiction"]]
        self._source = lru_cache(8)(Source)
        self._probabilities = lru_cache(REMEMBERED)(self._classify)
        self._classify("", "")  # The first call configures the tokenizer, which threads must not do at once.

    def sentences(self, article: str, summary: str, limit: int | None = None) -> list[Claim]:
        """A claim for each sentence of the summary, or for the first `limit`."""
        source = self._source(article)
        return [self._claim(source, summary, span) for span in claim_spans(summary)[:limit]]

    def score(self, article: str, summary: str) -> float:
        """That of the weakest sentence, from 0 to 1, since one false sentence makes a summary false.

        An empty summary has 0.
        """
        return min((claim.score for claim in self.sentences(article, summary)), default=0.0)

    def _claim(self, source: Source, summary: str, span: Span) -> Claim:
        text = summary[span.start : span.end]
        if (place := source.place_of(text)) is not None:
            return Claim(span, 1.0, 0.0, (source.spans[place],))
        tried = []
        for places in source.premises(text):
            entailed, contradicted = self._probabilities(
                " ".join(source.texts[each] for each in places), text
            )
            tried.append(Claim(span, entailed, contradicted, tuple(source.spans[each] for each in places)))
            if entailed >= SURE:
                break
        if not tried:
            return Claim(span, 0.0, 0.0, ())
        # The shortest premise is the better evidence, unless only the longer one supports the sentence.
        shown = next((claim for claim in tried if claim.is_supported), tried[0])
        # A premise that lacks a sentence's context often seems to contradict it, so both have to.
        contradiction = min(claim.contradiction for claim in tried)
        return Claim(span, max(claim.score for claim in tried), contradiction, shown.evidence)

    @torch.inference_mode()
    def _classify(self, premise: str, claim: str) -> tuple[float, float]:
        pair = self._tokenizer(
            [premise],
            [claim],
            truncation=True,
            max_length=MAX_TOKENS,
            split_special_tokens=True,
            return_tensors="pt",
        )
        logits = self._model(**pair.to(self._model.device)).logits[0]
        entailed, contradicted = logits.double().softmax(-1)[self._labels].tolist()
        return entailed, contradicted


@cache
def shared_entailment() -> Entailment:
    """One copy for a process, since the model takes up to 740 MB."""
    return Entailment()
