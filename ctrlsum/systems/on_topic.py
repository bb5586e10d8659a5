"""Reading an article for a topic, in the article's own language."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ctrlsum.control import Request
from ctrlsum.control.extraction import TYPICAL_WRITER, Extractor, Writer
from ctrlsum.control.relevance import relevance, relevance_in_any_language, word_evidence
from ctrlsum.guard.absence import absent_topic
from ctrlsum.neural.embedding import MODEL, MULTILINGUAL_MODEL, Embedder, model_for
from ctrlsum.text import language_of, sentences

SIGNATURE = f"embed:{MODEL}|embed other languages:{MULTILINGUAL_MODEL}"
# How much a sentence loses by its relevance to the topic that is to be left out.
AVOIDANCE = 0.3
# With this much `word_evidence`, an English article is taken to cover the topic. "Geography" is far from
# every sentence about an earthquake, and yet near to some of their words.
COVERED = 0.41
# About 30 MB of vectors are kept for each model.
MAX_REMEMBERED = 20_000


class Vectors:
    """An embedder that remembers its answers, because articles have most of their words in common."""

    def __init__(self, model: str) -> None:
        self._embedder = Embedder(model)
        self._known: dict[str, np.ndarray] = {}

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        if len(self._known) > MAX_REMEMBERED:
            self._known = {}
        known = self._known
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, self._embedder.embed(new), strict=True))
        return np.array([known[text] for text in texts])


@dataclass(frozen=True)
class TopicReading:
    """An article's sentences, with the relevance of each. `note` says so if the topic seems absent."""

    language: str
    texts: Sequence[str]
    relevance: np.ndarray
    note: str

    def extractor(self, writer: Writer = TYPICAL_WRITER) -> Extractor:
        return Extractor(self.texts, self.relevance, self.language, writer)


class TopicReader:
    """It loads a language's embedding model when an article first needs it."""

    def __init__(self) -> None:
        self._vectors: dict[str, Vectors] = {}

    def read(self, request: Request, model: str = "") -> TopicReading:
        """`model` is one of the two embedding models, in place of the one for the article's language."""
        language = language_of(request.article)
        model = model or model_for(language)
        if model not in self._vectors:
            self._vectors[model] = Vectors(model)
        embed = self._vectors[model].embed
        texts = sentences(request.article, language) or [request.article]
        measure = relevance if model == MODEL else relevance_in_any_language
        scores = measure(texts, request.value, embed)
        if request.other.strip():
            scores -= AVOIDANCE * measure(texts, request.other, embed)
        note = ""
        if model != MODEL or word_evidence(request.article, request.value, embed) < COVERED:
            cosine = float((embed(texts) @ embed([request.value])[0]).max())
            note = absent_topic(request, cosine, language)
        return TopicReading(language, texts, scores, note)
