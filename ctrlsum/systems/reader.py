"""The base of the systems that generate. A subclass prepares each input, and this runs the beam search."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ctrlsum.control import Request
from ctrlsum.control.entity import named_in, occurrences, run_up
from ctrlsum.control.passages import best
from ctrlsum.control.prompts import word_budget
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.control.topic import topic_bias
from ctrlsum.neural.embedding import Embedder
from ctrlsum.neural.generation import Decoding, Generator
from ctrlsum.systems.base import Output
from ctrlsum.text import sentences


@dataclass(frozen=True)
class ModelInput:
    """What a model reads for one request, and how its summary is searched for."""

    source: str
    decoding: Decoding
    # Scores a beam. The highest wins, and a tie goes to the likeliest beam.
    merit: Callable[[str], tuple[float, ...]] = lambda text: ()
    note: str = ""
    # The decoder starts with this prompt, which is then removed from the summary.
    prompt: str = ""
    # If no beam has these names, search again from the words that lead up to one in `passage`.
    names: Sequence[str] = ()
    passage: str = ""
    # Words, each with what to add to its log-probability.
    bias: tuple[tuple[str, float], ...] = ()


Reading = ModelInput  # Its name in release 0.1.


class Reader(ABC):
    """A system that has a sequence-to-sequence model read a prepared source."""

    generator: Generator
    buckets: Sequence[int] = BUCKET_STARTS
    # The space, if any, that the model's training summaries began with.
    space = ""
    # How strongly decoding favours a topic's words.
    steer = 0

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder()

    @abstractmethod
    def reading(self, request: Request) -> ModelInput:
        """Prepare the model's input for one request."""

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        return [
            Output(max(beams, key=reading.merit), reading.note or self.cut_note(reading))
            for reading, beams in self.search(requests)
        ]

    def cut_note(self, reading: ModelInput) -> str:
        """The note for a source that was too long to read whole, or an empty string."""
        if self.generator.fits(reading.source):
            return ""
        return f"Only the first {self.generator.limit:,} tokens were read."

    def search(self, requests: Sequence[Request]) -> list[tuple[ModelInput, list[str]]]:
        """For each request, what was read and the beams that were found."""
        groups: dict[tuple[Decoding, bool], dict[Request, ModelInput]] = defaultdict(dict)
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
        """The source that `frame` makes of the article, cut to the highest-weighted sentences if it is too
        long.
        """
        source = frame(article)
        if self.generator.fits(source):
            return source
        texts = sentences(article) or [article]
        weights = weigh(texts)
        words = word_budget(self.generator.limit, frame(""))
        while True:
            source = frame(best(texts, weights, words))
            if self.generator.fits(source) or words <= 20:
                return source
            words = int(0.85 * words)

    def _beams(self, readings: list[ModelInput], decoding: Decoding) -> list[list[str]]:
        inputs = list(dict.fromkeys((reading.source, reading.prompt, reading.bias) for reading in readings))
        sources, prompts, biases = zip(*inputs, strict=True)
        openings = [" " + prompt for prompt in prompts if prompt]
        found = self.generator.generate(sources, decoding, openings, strip=bool(openings), biases=biases)
        by_input = dict(zip(inputs, found, strict=True))
        beams = [list(map(finished, by_input[each.source, each.prompt, each.bias])) for each in readings]

        missing = {}
        for index, reading in enumerate(readings):
            if name := _missing_name(reading, beams[index]):
                missing[index] = name
        # A model that is led up to "Syria" may go on to write "Syrian". It is then led past the name.
        for past in (False, True):
            more = self.generator.generate(
                [readings[index].source for index in missing],
                replace(decoding, max_tokens=decoding.max_tokens + 16),
                [
                    self.space + run_up(readings[index].passage, name, past=past)
                    for index, name in missing.items()
                ],
            )
            for index, extra in zip(list(missing), more, strict=True):
                beams[index] += map(finished, extra)
                if any(occurrences(beam, missing[index]) for beam in extra):
                    del missing[index]
        return beams


def _missing_name(reading: ModelInput, beams: Sequence[str]) -> str:
    """The first name that even the fullest beam lacks, if a search can be led up to it."""
    named = max((named_in(beam, reading.names) for beam in beams), key=len)
    missing = [name for name in reading.names if name not in named]
    if missing and run_up(reading.passage, missing[0]):
        return missing[0]
    return ""


def finished(text: str) -> str:
    """The text without its last sentence, if the token limit cut that sentence off."""
    parts = sentences(text)
    return " ".join(parts[:-1]) if len(parts) > 1 and text[-1] not in ".!?\"'”’)" else text
