"""The models behind the checks, loaded once."""

import base64
import hashlib
import math
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ctrlsum.checks import Attempt, Finding, Policy, Reading, TopicBrief, faithfulness, judge
from ctrlsum.neural.embedding import Embedder
from ctrlsum.neural.entailment import shared_entailment
from ctrlsum.neural.fluency import LanguageModel
from ctrlsum.neural.ner import Recognizer
from ctrlsum.neural.runtime import THREADS, one_core
from ctrlsum.text import Span, sentences
from ctrlsum.topics.lda import TopicModel

_PASSAGES = 200  # An article with more sentences than this is embedded several sentences at a time.


class Checker:
    """Runs the checks on attempts, with its models kept in memory."""

    def __init__(self) -> None:
        self._embedder = Embedder()
        self._recognizer = Recognizer()
        self._language = LanguageModel()
        self.signature = "|".join(
            model.signature for model in (self._embedder, self._recognizer, self._language)
        )
        self._side = ThreadPoolExecutor(THREADS)  # The language model runs beside the other two.
        self._topic_vector = lru_cache(maxsize=1000)(self._embed_topic)

    def article_features(self, article: str, language: str = "") -> dict[str, Any]:
        """The article's passage embeddings, rounded to bytes, to store as JSON and pass to `check`."""
        found = sentences(article) or [""]
        step = math.ceil(len(found) / _PASSAGES)
        with one_core():
            vectors = self._embedder.embed(
                [" ".join(found[start : start + step]) for start in range(0, len(found), step)]
            )
        packed = np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
        return self._stamp(article) | {"passages": base64.b64encode(packed.tobytes()).decode()}

    def _stamp(self, article: str) -> dict[str, Any]:
        """What stored features must match in order to be used again."""
        return {"signature": self.signature, "article": hashlib.sha256(article.encode()).hexdigest()[:16]}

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
        models = f"{self.signature}|{topic_model.signature}" if topic_model else self.signature
        if policy.mentions(faithfulness.CHECK.name) and faithfulness.CHECK.can_judge(attempt.spoken_language):
            model = shared_entailment()

            def with_claims(reading: Reading, summary: str) -> Reading:
                claims = model.sentences(attempt.article, summary, faithfulness.MAX_SENTENCES)
                return replace(reading, claims=tuple(claims))

            with one_core():
                readings = tuple(self._side.map(with_claims, readings, attempt.summaries))
            models += f"|{model.signature}"
        return judge(attempt, readings, policy, models)

    def read(
        self, attempt: Attempt, topic_model: TopicModel | None = None, features: dict[str, Any] | None = None
    ) -> tuple[Reading, ...]:
        """Run the models. `ctrlsum.checks.judge` turns the result into findings, under any policy."""
        if not features or not self._stamp(attempt.article).items() <= features.items():
            features = self.article_features(attempt.article, attempt.language)
        with one_core():
            surprisals = [
                self._side.submit(self._language.surprisal, summary) for summary in attempt.summaries
            ]
            names = [self._recognizer.entities(summary) for summary in attempt.summaries]
            vectors = [self._embedder.embed([summary, *sentences(summary)]) for summary in attempt.summaries]
            wait(surprisals)
        wholes = np.array([each[0] for each in vectors])
        nothing = np.zeros_like(wholes[0])
        topics = np.array([self._topic_vector(topic) if topic else nothing for topic in attempt.topics])
        packed = np.frombuffer(base64.b64decode(features["passages"]), dtype=np.int8)
        passages = packed.reshape(-1, topics.shape[1]).astype(np.float32)
        passages /= np.linalg.norm(passages, axis=1, keepdims=True)

        def reading(which: int) -> Reading:
            twins = np.delete(wholes, which, axis=0) @ wholes[which]
            return Reading(
                names=tuple((Span(name.start, name.end), name.kind) for name in names[which]),
                surprisal=tuple(surprisals[which].result()),
                support=tuple((vectors[which][1:] @ passages.T).max(axis=1).tolist()),
                topic_cosines=tuple((topics @ wholes[which]).tolist()),
                topic_shares=_shares(attempt.summaries[which], attempt.topics, topic_model),
                twin_cosine=max(twins.tolist(), default=0.0),
            )

        return tuple(reading(which) for which in range(len(attempt.summaries)))

    def _embed_topic(self, topic: TopicBrief) -> np.ndarray:
        with one_core():
            return self._embedder.embed(
                [f"{topic.phrases}, {topic.words}" if topic.words else topic.phrases]
            )[0]


def _shares(
    summary: str, topics: tuple[TopicBrief | None, ...], topic_model: TopicModel | None
) -> tuple[float, ...]:
    """Each topic's share of the summary. A typed topic has none, since its id means nothing to the model."""
    if topic_model is None:
        return ()
    shares = topic_model.infer(summary)
    return tuple(shares.get(topic.id, 0.0) if topic and topic.words else 0.0 for topic in topics)
