"""The NEWTS paper's systems: a topic's prompt before the article, PPLM and CATS."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ctrlsum.control import Request
from ctrlsum.control.passages import earliness, overlap
from ctrlsum.control.prompts import guided
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.control.topic import TopicBrief, find_topic
from ctrlsum.neural import cats
from ctrlsum.neural.generation import Decoding, Generator
from ctrlsum.neural.pplm import Pplm
from ctrlsum.systems.base import Output
from ctrlsum.systems.reader import ModelInput, Reader, finished
from ctrlsum.text import content_words
from ctrlsum.topics.lda import TopicModel
from ctrlsum.training.card import Card

PPLM_BATCH = 8
UNSEEN = "The model was not trained on this topic, so it was given the closest one."
NO_TOPICS = "The model was trained without topics, so it was not given this one."


def _topic(request: Request, known: Sequence[TopicBrief]) -> tuple[TopicBrief, bool]:
    """The request's topic, and whether it is a known one. Any value but a length is read as its phrases."""
    return find_topic("" if request.control == "length" else request.value, known)


class Prompted(Reader):
    """A model trained here on topic-focused summaries or, for a baseline, on the generic highlights."""

    def __init__(self, name: str, generator: Generator, card: Card, *, focus: bool) -> None:
        self.name = name
        self.generator = generator
        self.focus = focus
        self.kind = card.recipe.topic_prompt
        self.topics = card.topics
        self.buckets = card.lengths.starts
        self.decoding = Decoding(card.recipe.beams, min_tokens=min(card.lengths.starts[1], 100))

    def signature(self, control: str) -> str:
        long = "focus" if self.focus else "truncate"
        prompt = self.kind if self.kind and self.topics else "none"
        return f"{self.name}|prompt:{prompt}|long:{long}|{self.generator.signature}|{self.decoding}"

    def reading(self, request: Request) -> ModelInput:
        topic, known = _topic(request, self.topics)
        guide = note = ""
        if self.kind and topic.phrases:
            if not self.topics:
                note = NO_TOPICS
            else:
                guide = topic.prompt(self.kind)
                note = UNSEEN if self.kind == "id" and not known else ""
        frame = partial(guided, guide)

        def weigh(texts: list[str]) -> np.ndarray:
            return overlap(texts, topic.words) + 2 * earliness(len(texts))

        source = self.fitted(request.article, weigh, frame) if self.focus else frame(request.article)
        return ModelInput(source, self.decoding, note=note)


class Steered:
    """PPLM, steered towards a topic's words. For a topic that is new to it, they come from the phrases."""

    buckets: Sequence[int] = BUCKET_STARTS

    def __init__(self, name: str, model: Pplm, topics: Sequence[TopicBrief] = ()) -> None:
        self.name = name
        self.model = model
        self.topics = topics

    def signature(self, control: str) -> str:
        steering = "|".join(f"{name}:{value}" for name, value in vars(self.model.steering).items())
        return f"system:PPLM|{self.name}|source:{self.model.limit}|greedy|{steering}"

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        articles = [request.article for request in requests]
        bags = [content_words(_topic(request, self.topics)[0].words) for request in requests]
        texts = []
        for start in range(0, len(articles), PPLM_BATCH):
            end = start + PPLM_BATCH
            texts += self.model.generate(articles[start:end], bags[start:end])
        cut = f"Only the first {self.model.limit:,} tokens were read."
        return [
            Output(finished(text), "" if self.model.fits(article) else cut)
            for article, text in zip(articles, texts, strict=True)
        ]


class Attending:
    """CATS, with the topic model that it was trained with, if it had topics."""

    buckets: Sequence[int]

    def __init__(self, name: str, folder: Path, card: Card) -> None:
        self.name = name
        self.card = card
        self.buckets = card.lengths.starts
        self.model = cats.Cats.load(folder)
        self.lda = TopicModel.load(folder) if card.topics else None
        # The beam size, and the least and most tokens.
        self.search = card.recipe.beams, min(card.lengths.starts[1], 100), 120

    def signature(self, control: str) -> str:
        search = "beams:{}|min_tokens:{}|max_tokens:{}".format(*self.search)
        lda = self.lda.signature if self.lda else "lda:none"
        return f"system:CATS|{self.name}|{lda}|source:{self.card.recipe.source_tokens}|{search}"

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        return list(map(self._summarize, requests))

    def _summarize(self, request: Request) -> Output:
        topic, known = _topic(request, self.card.topics)
        limit = self.card.recipe.source_tokens
        source = cats.split(request.article)
        shares = self.lda.word_shares(topic.id) if self.lda and topic.phrases else {}
        text = self.model.generate(source[:limit] or ["."], shares, *self.search)
        note = ""
        if topic.phrases and not known:
            note = UNSEEN if self.lda else NO_TOPICS
        elif len(source) > limit:
            note = f"Only the first {limit:,} tokens were read."
        return Output(finished(text), note)
