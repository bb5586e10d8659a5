"""The NEWTS paper's systems: a topic's prompt before the article, PPLM and CATS."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from ctrlsum.control import Request
from ctrlsum.control.passages import earliness, overlap
from ctrlsum.control.prompts import guided
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.control.topic import TopicBrief, find_topic
from ctrlsum.neural import cats
from ctrlsum.neural.generation import Decoding, Generator
from ctrlsum.neural.pplm import Pplm
from ctrlsum.systems.base import Output
from ctrlsum.systems.reader import Reader, Reading, finished
from ctrlsum.text import content_words
from ctrlsum.topics.lda import TopicModel
from ctrlsum.training.card import Card

UNSEEN = "The model was not trained on this topic, so it was given the closest one."


def _topic(request: Request, known: Sequence[TopicBrief]) -> tuple[TopicBrief, bool]:
    """Any control's words may stand for a topic."""
    return find_topic("" if request.control == "length" else request.value, known)


class Prompted(Reader):
    """A model trained here on topic-focused summaries or, for a baseline, on the generic highlights."""

    def __init__(self, name: str, generator: Generator, card: Card, *, focus: bool) -> None:
        self.name, self.generator, self.focus = name, generator, focus
        self.kind, self.topics, self.buckets = card.recipe.topic_prompt, card.topics, card.lengths.starts
        self.decoding = Decoding(card.recipe.beams, min_tokens=min(card.lengths.starts[1], 100))

    def signature(self, control: str) -> str:
        long = "focus" if self.focus else "truncate"
        return (
            f"{self.name}|prompt:{self.kind or 'none'}|long:{long}|{self.generator.signature}|{self.decoding}"
        )

    def reading(self, request: Request) -> Reading:
        topic, known = _topic(request, self.topics)
        frame = partial(guided, topic.prompt(self.kind) if self.kind and topic.phrases else "")
        source = frame(request.article)
        if self.focus:
            source = self.fitted(
                request.article, lambda t: overlap(t, topic.words) + 2 * earliness(len(t)), frame
            )
        return Reading(source, self.decoding, note=UNSEEN * (self.kind == "id" and not known))


class Steered:
    """PPLM, towards the topic's words. Those of a topic that it was not trained on come from its phrases."""

    buckets: Sequence[int] = BUCKET_STARTS

    def __init__(self, name: str, model: Pplm, topics: Sequence[TopicBrief] = ()) -> None:
        self.name, self.model, self.topics = name, model, topics

    def signature(self, control: str) -> str:
        steering = "|".join(f"{name}:{value}" for name, value in vars(self.model.steering).items())
        return f"system:PPLM|{self.name}|source:{self.model.limit}|greedy|{steering}"

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        articles = [request.article for request in requests]
        bags = [content_words(_topic(request, self.topics)[0].words) for request in requests]
        texts = (self.model.generate(articles[n : n + 8], bags[n : n + 8]) for n in range(0, len(bags), 8))
        cut = f"Only the first {self.model.limit:,} tokens were read."
        return [
            Output(finished(text), cut * (not self.model.fits(article)))
            for article, text in zip(articles, chain.from_iterable(texts), strict=True)
        ]


class Attending:
    """CATS, with the topic model that it was trained with."""

    buckets: Sequence[int]

    def __init__(self, name: str, folder: Path, card: Card) -> None:
        self.name, self.card, self.buckets = name, card, card.lengths.starts
        self.model, self.lda = cats.Cats.load(folder), TopicModel.load(folder)
        self.search = card.recipe.beams, min(card.lengths.starts[1], 100), 120

    def signature(self, control: str) -> str:
        search = "beams:{}|min_tokens:{}|max_tokens:{}".format(*self.search)
        return (
            f"system:CATS|{self.name}|{self.lda.signature}|source:{self.card.recipe.source_tokens}|{search}"
        )

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        return list(map(self._summarize, requests))

    def _summarize(self, request: Request) -> Output:
        (topic, known), limit = _topic(request, self.card.topics), self.card.recipe.source_tokens
        source, shares = cats.split(request.article), self.lda.word_shares(topic.id) if topic.phrases else {}
        text = self.model.generate(source[:limit] or ["."], shares, *self.search)
        cut = f"Only the first {limit:,} tokens were read." * (len(source) > limit)
        return Output(finished(text), UNSEEN if topic.phrases and not known else cut)
