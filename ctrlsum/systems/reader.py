"""What the generating systems share: each says what to read, and this searches for the summary."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ctrlsum.control import Request
from ctrlsum.control.entity import run_up
from ctrlsum.control.passages import best
from ctrlsum.control.prompts import word_budget
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.control.topic import topic_bias
from ctrlsum.neural.embedding import Embedder
from ctrlsum.neural.generation import Decoding, Generator
from ctrlsum.systems.base import Output
from ctrlsum.text import sentences


@dataclass(frozen=True)
class Reading:
    source: str
    decoding: Decoding
    # Ranks the beams. Of equals the likeliest wins.
    merit: Callable[[str], tuple[float, ...]] = lambda text: ()
    note: str = ""
    # The decoder starts with this, and it is taken off again.
    prompt: str = ""
    # If no beam has these names, search again from the words that lead up to one in `passage`.
    names: Sequence[str] = ()
    passage: str = ""
    # Words, each with what to add to its log-probability.
    bias: tuple[tuple[str, float], ...] = ()


class Reader(ABC):
    generator: Generator
    buckets: Sequence[int] = BUCKET_STARTS
    # What its training summaries began with.
    space = ""
    # How strongly decoding favours a topic's words.
    steer = 0

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder()

    @abstractmethod
    def reading(self, request: Request) -> Reading: ...

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        return [
            Output(max(beams, key=reading.merit), reading.note or self.cut_note(reading))
            for reading, beams in self.search(requests)
        ]

    def cut_note(self, reading: Reading) -> str:
        if self.generator.fits(reading.source):
            return ""
        return f"Only the first {self.generator.limit:,} tokens were read."

    def search(self, requests: Sequence[Request]) -> list[tuple[Reading, list[str]]]:
        """For each request, what was read and the beams that were found."""
        groups: dict[tuple[Decoding, bool], dict[Request, Reading]] = defaultdict(dict)
        for request in dict.fromkeys(requests):
            reading = self.reading(request)
            if self.steer and request.control == "topic":
                texts = sentences(request.article)
                signs = topic_bias(texts, request.value, request.other, self.embedder.closeness)
                reading = replace(
                    reading, bias=tuple((word, self.steer * sign) for word, sign in signs.items())
                )
            groups[reading.decoding, bool(reading.prompt)][request] = reading
        found = {}
        for (decoding, _), readings in groups.items():
            for request, beams in zip(readings, self._beams(list(readings.values()), decoding), strict=True):
                found[request] = readings[request], beams
        return [found[request] for request in requests]

    def fitted(
        self, article: str, weigh: Callable[[list[str]], np.ndarray], frame: Callable[[str], str] = str
    ) -> str:
        """The framed article if the model reads that whole; otherwise its weightiest sentences that fit."""
        if self.generator.fits(source := frame(article)):
            return source
        texts = sentences(article) or [article]
        weights, words = weigh(texts), word_budget(self.generator.limit, frame(""))
        while not self.generator.fits(source := frame(best(texts, weights, words))) and words > 20:
            words = int(0.85 * words)
        return source

    def _beams(self, readings: list[Reading], decoding: Decoding) -> list[list[str]]:
        inputs = list(dict.fromkeys((reading.source, reading.prompt, reading.bias) for reading in readings))
        sources, prompts, biases = zip(*inputs, strict=True)
        openings = [" " + prompt for prompt in prompts if prompt]
        found = self.generator.generate(sources, decoding, openings, strip=bool(openings), biases=biases)
        by_input = dict(zip(inputs, found, strict=True))
        beams = [list(map(finished, by_input[each.source, each.prompt, each.bias])) for each in readings]
        retries = {n: opening for n, each in enumerate(readings) if (opening := _opening(each, beams[n]))}
        more = self.generator.generate(
            [readings[n].source for n in retries],
            replace(decoding, max_tokens=decoding.max_tokens + 16),
            [self.space + opening for opening in retries.values()],
        )
        for n, extra in zip(retries, more, strict=True):
            beams[n] += map(finished, extra)
        return beams


def _opening(reading: Reading, beams: Sequence[str]) -> str:
    fullest = max(beams, key=lambda text: sum(name in text for name in reading.names))
    missing = [name for name in reading.names if name not in fullest]
    return run_up(reading.passage, missing[0]) if missing else ""


def finished(text: str) -> str:
    """Without a last sentence that the token limit cut off."""
    parts = sentences(text)
    return " ".join(parts[:-1]) if len(parts) > 1 and text[-1] not in ".!?\"'”’)" else text
