"""The models behind the checks, loaded once."""

import base64
import hashlib
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np

from ctrlsum.checks import Attempt, Finding, Policy, Reading, TopicBrief, faithfulness, judge
from ctrlsum.checks.drawing import phrases_of, topic_shares, topic_signs
from ctrlsum.checks.embedded import EMBEDDED_LANGUAGES
from ctrlsum.neural.embedding import Embedder, model_for
from ctrlsum.neural.entailment import shared_entailment
from ctrlsum.neural.fluency import LanguageModel
from ctrlsum.neural.ner import Recognizer
from ctrlsum.neural.runtime import THREADS, one_core
from ctrlsum.text import Span, language_of, sentences
from ctrlsum.topics.lda import TopicModel

_PASSAGES = 200  # An article with more sentences than this is embedded several sentences at a time.


class Checker:
    """Runs the checks on attempts, with its models kept in memory.

    The English models are loaded at once, and the multilingual one when a text first needs it.
    """

    def __init__(self) -> None:
        english = Embedder()
        self._embedders = {model_for("en"): english}
        self._loading = Lock()
        self._recognizer = Recognizer()
        self._language = LanguageModel()
        self.signature = "|".join(model.signature for model in (english, self._recognizer, self._language))
        self._side = ThreadPoolExecutor(THREADS)  # The language model runs beside the other two.
        self._topic_vectors = lru_cache(maxsize=1000)(self._embed_topic)

    def article_features(self, article: str, language: str = "") -> dict[str, Any]:
        """The article's passage embeddings, rounded to bytes, to store as JSON and pass to `check`."""
        language = language or language_of(article)
        if language not in EMBEDDED_LANGUAGES:
            return self._stamp(article, language)
        with one_core():
            vectors = self._embed(_passages(article, language), language)
        packed = np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
        return self._stamp(article, language) | {"passages": base64.b64encode(packed.tobytes()).decode()}

    def _signature_for(self, language: str) -> str:
        if language == "en":
            return self.signature
        model = model_for(language) if language in EMBEDDED_LANGUAGES else "none"
        return f"embed:{model}|language:{language}"

    def _stamp(self, article: str, language: str) -> dict[str, Any]:
        """What stored features must match in order to be used again."""
        digest = hashlib.sha256(article.encode()).hexdigest()[:16]
        count = len(_passages(article, language))  # Another release of the splitter may find other sentences.
        return {"signature": self._signature_for(language), "article": digest, "count": count}

    def check(
        self,
        attempt: Attempt,
        policy: Policy,
        topic_model: TopicModel | None = None,
        features: dict[str, Any] | None = None,
    ) -> tuple[list[Finding], ...]:
        """Every check's finding for each summary. Missing or stale `features` are computed afresh."""
        return self.judge(attempt, self.read(attempt, topic_model, features), policy, topic_model)

    def judge(
        self,
        attempt: Attempt,
        readings: tuple[Reading, ...],
        policy: Policy,
        topic_model: TopicModel | None = None,
    ) -> tuple[list[Finding], ...]:
        """The entailment model is by far the slowest, so it is run only for a policy that has its check."""
        models = self._signature_for(attempt.spoken_language)
        if topic_model:
            models += f"|{topic_model.signature}"
        if needs_entailment(attempt, policy):
            model = shared_entailment()

            def with_claims(reading: Reading, summary: str) -> Reading:
                claims = model.sentences(attempt.article, summary, faithfulness.MAX_SENTENCES)
                return replace(reading, claims=tuple(claims))

            with one_core():
                readings = tuple(self._side.map(with_claims, readings, attempt.own_texts))
            models += f"|{model.signature}"
        return judge(attempt, readings, policy, models)

    def read(
        self, attempt: Attempt, topic_model: TopicModel | None = None, features: dict[str, Any] | None = None
    ) -> tuple[Reading, ...]:
        """Run the models. `ctrlsum.checks.judge` turns the result into findings, under any policy."""
        language = attempt.spoken_language
        texts = attempt.own_texts
        if language not in EMBEDDED_LANGUAGES:
            return tuple(Reading((), (), (), (0.0,) * len(texts), (), 0.0) for _ in texts)
        with one_core():
            if language != "en":
                return self._read_meaning(attempt, topic_model, features)
            surprisals = [self._side.submit(self._language.surprisal, text) for text in texts]
            names = [self._names(text) for text in texts]
            readings = self._read_meaning(attempt, topic_model, features)
            return tuple(
                replace(reading, names=its_names, surprisal=tuple(surprisal.result()))
                for reading, its_names, surprisal in zip(readings, names, surprisals, strict=True)
            )

    def _names(self, text: str) -> tuple[tuple[Span, str], ...]:
        return tuple((Span(name.start, name.end), name.kind) for name in self._recognizer.entities(text))

    def _read_meaning(
        self, attempt: Attempt, topic_model: TopicModel | None, features: dict[str, Any] | None
    ) -> tuple[Reading, ...]:
        """The part of the readings that comes from embeddings and LDA."""
        language = attempt.spoken_language
        passages = _passages(attempt.article, language)
        if not features or not self._stamp(attempt.article, language).items() <= features.items():
            features = self.article_features(attempt.article, language)
        vectors = [self._embed([text, *sentences(text, language)], language) for text in attempt.own_texts]
        wholes = np.array([each[0] for each in vectors])
        packed = np.frombuffer(base64.b64decode(features["passages"]), dtype=np.int8)
        passage_vectors = packed.reshape(-1, wholes.shape[1]).astype(np.float32)
        passage_vectors /= np.linalg.norm(passage_vectors, axis=1, keepdims=True)

        no_topic = np.zeros((2, wholes.shape[1]), dtype=np.float32)
        topics = [self._topic_vectors(topic, language) if topic else no_topic for topic in attempt.topics]
        signs = topic_signs(
            attempt,
            [each[1:] for each in vectors],
            passages,
            passage_vectors,
            [each[1:] for each in topics],
            topic_model.infer if topic_model else None,
        )

        def reading(which: int) -> Reading:
            twins = np.delete(wholes, which, axis=0) @ wholes[which]
            shares = topic_model.infer(attempt.own_texts[which]) if topic_model else None
            return Reading(
                names=(),
                surprisal=(),
                support=tuple((vectors[which][1:] @ passage_vectors.T).max(axis=1).tolist()),
                topic_cosines=tuple(float(topic[0] @ wholes[which]) for topic in topics),
                topic_shares=() if shares is None else topic_shares(shares, attempt.topics),
                twin_cosine=max(twins.tolist(), default=0.0),
                topic_signs=signs[which],
            )

        return tuple(reading(which) for which in range(len(attempt.summaries)))

    def _embed(self, texts: list[str], language: str) -> np.ndarray:
        model = model_for(language)
        with self._loading:
            if model not in self._embedders:
                self._embedders[model] = Embedder(model)
        return self._embedders[model].embed(texts)

    def _embed_topic(self, topic: TopicBrief, language: str) -> np.ndarray:
        """A vector for the whole topic, and then one for each of its phrases."""
        whole = f"{topic.phrases}, {topic.words}" if topic.words else topic.phrases
        return self._embed([whole, *phrases_of(topic)], language)


def needs_entailment(attempt: Attempt, policy: Policy) -> bool:
    return policy.mentions(faithfulness.CHECK.name) and faithfulness.CHECK.can_judge(attempt.spoken_language)


def _passages(article: str, language: str) -> list[str]:
    found = sentences(article, language) or [""]
    step = math.ceil(len(found) / _PASSAGES)
    return [" ".join(found[start : start + step]) for start in range(0, len(found), step)]
