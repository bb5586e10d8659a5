"""The default system: every control from public pretrained models, with no training.

CTRLsum trains a model to follow keywords. This chooses instead what an ordinary summarizer reads, and which
of its beams to keep.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ctrlsum.control import Request, focus
from ctrlsum.control.entity import run_up
from ctrlsum.control.passages import best, centrality, earliness
from ctrlsum.metrics.overlap import copied_whole
from ctrlsum.neural.answering import Answerer
from ctrlsum.neural.embedding import Embedder
from ctrlsum.neural.generation import CUT, Decoding, Generator
from ctrlsum.systems.base import Output
from ctrlsum.text import content_words, sentences, stem

VERSION = 1  # In every signature. Raise it whenever the same request would get another summary.
READ_WORDS = 680  # About what fits in the summarizer's 1,024 tokens.
DECODING = {
    "none": Decoding(min_tokens=30),
    "entity": Decoding(keep=4, min_tokens=16, max_tokens=64),
    "length": Decoding(keep=4),
    "keywords": Decoding(keep=4, min_tokens=30),
    "contribution": Decoding(min_tokens=50),
    "purpose": Decoding(min_tokens=20, max_tokens=100),
}
# For each length bucket: the words to aim at, and the least and most tokens.
LENGTHS = [(22, 16, 38), (37, 40, 60), (52, 58, 80), (69, 78, 106), (90, 104, 150)]
CUES = {
    "contribution": r"\bcontribution|\bth(is|e present) (paper|work|article|letter|study)\b|\bwe (\w+ )?"
    r"(propose|present|introduce|show|find|found|demonstrate|develop|derive|report|prove|conclude)",
    "purpose": r"\b(object|objective|purpose|aim|goal)s? of (the|this) (present )?(invention|disclosure)"
    r"|\b(invention|disclosure) (\w+ )?(relates|provides|is directed|concerns|pertains|seeks|aims)"
    r"|\bis a need\b",
}
METHODS = {
    "none": "central sentences if too long",
    "entity": "focus+rerank+forced opening",
    "length": "token limits+rerank",
    "keywords": "focus+rerank",
    "topic": "extract 3 sentences",
    "question": "extract a span",
    "contribution": "focus on cue phrases",
    "purpose": "focus on cue phrases",
}


@dataclass(frozen=True)
class Reading:
    """What the summarizer is to read for one request, and how its beams are ranked."""

    source: str
    decoding: Decoding
    merit: Callable[[str], tuple[float, ...]] = lambda text: ()
    note: str = ""


class ZeroShot:
    """Each model is loaded when a control first needs it."""

    def __init__(self, model: str) -> None:
        self.model = model

    @cached_property
    def generator(self) -> Generator:
        return Generator(self.model)

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder()

    @cached_property
    def answerer(self) -> Answerer:
        return Answerer()

    def signature(self, control: str) -> str:
        if control in DECODING:
            models = f"{self.generator.signature}|{DECODING[control]}"
        else:
            models = self.embedder.signature if control == "topic" else self.answerer.signature
        method = f"control:{control}|method:{METHODS[control]}"
        return f"system:default (untrained, not CTRLsum)|{method}|{models}|v:{VERSION}"

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        outputs: dict[Request, Output] = {}
        batches: dict[Decoding, dict[Request, Reading]] = defaultdict(dict)
        for request in dict.fromkeys(requests):
            if request.control == "question":
                outputs[request] = Output(
                    self.answerer.answer(request.value, self._near(request, READ_WORDS))
                )
            elif request.control == "topic":
                outputs[request] = Output(self._near(request, 110, count=3))
            else:
                reading = self._reading(request)
                batches[reading.decoding][request] = reading
        for decoding, readings in batches.items():
            outputs |= self._generate(readings, decoding)
        return [outputs[request] for request in requests]

    def _generate(self, readings: dict[Request, Reading], decoding: Decoding) -> dict[Request, Output]:
        sources = list(dict.fromkeys(reading.source for reading in readings.values()))
        by_source = dict(zip(sources, self.generator.generate(sources, decoding), strict=True))
        beams = {request: list(map(_finished, by_source[each.source])) for request, each in readings.items()}
        # Where no beam names an entity, search again from an opening that leads up to it.
        openings = {
            request: opening
            for request, reading in readings.items()
            if request.control == "entity" and (opening := _opening(request, reading.source, beams[request]))
        }
        again = [readings[request].source for request in openings]
        roomy = replace(decoding, max_tokens=decoding.max_tokens + 16)
        for request, more in zip(
            openings, self.generator.generate(again, roomy, list(openings.values())), strict=True
        ):
            beams[request] += map(_finished, more)
        # `max` keeps the first of equals, which is the likeliest beam.
        return {
            request: Output(
                max(beams[request], key=each.merit), each.note if self.generator.fits(each.source) else CUT
            )
            for request, each in readings.items()
        }

    def _reading(self, request: Request) -> Reading:
        article, decoding = request.article, DECODING[request.control]
        if request.control == "entity":
            names, source = request.entities, focus(article, request.entities)
            absent = [name for name in names if not focus(source, [name])]
            return Reading(
                source or self._whole(article),
                decoding,
                lambda text: (sum(name in text for name in names), not copied_whole(article, text)),
                f"The article does not name {', '.join(absent)}." if absent else "",
            )
        if request.control == "length":
            aim, least, most = LENGTHS[int(request.value)]
            limits = replace(decoding, min_tokens=least, max_tokens=most)
            return Reading(self._whole(article), limits, lambda text: (-abs(len(text.split()) - aim),))
        if request.control == "keywords":
            wanted = _stems(request.value)
            source = _covering(article, wanted)
            note = "" if source else "The article has none of the keywords."
            return Reading(
                source or self._whole(article), decoding, lambda text: (len(wanted & _stems(text)),), note
            )
        if cue := CUES.get(request.control):
            texts = sentences(article)
            cued = [text for text in texts if re.search(cue, text, re.IGNORECASE)]
            if not cued:
                return Reading(
                    self._whole(article), decoding, note=f"No sentence announces a {request.control}."
                )
            return Reading(best(cued, centrality(cued) + earliness(len(cued)), 200), decoding)
        return Reading(self._whole(article), decoding)

    def _whole(self, article: str) -> str:
        if self.generator.fits(article):
            return article
        texts = sentences(article)
        return best(texts, centrality(texts) + 4 * earliness(len(texts)), READ_WORDS)

    def _near(self, request: Request, words: int, count: int | None = None) -> str:
        """The sentences closest in meaning to the request's value, with a leaning towards the opening."""
        if count is None and len(request.article.split()) <= words:
            return request.article
        texts = sentences(request.article)
        vectors = self.embedder.embed([request.value, *texts])
        return best(texts, vectors[1:] @ vectors[0] + 0.3 * earliness(len(texts)), words, count)


def _stems(text: str) -> set[str]:
    return set(map(stem, content_words(text)))


def _covering(article: str, wanted: set[str]) -> str:
    """Up to five sentences, each adding the most keywords that are still missing."""
    texts = sentences(article)
    found = [_stems(text) & wanted for text in texts]
    chosen: list[int] = []
    while len(chosen) < 5 and any(found):
        chosen.append(max(range(len(texts)), key=lambda index: len(found[index])))
        found = [stems - found[chosen[-1]] for stems in found]
    return " ".join(texts[index] for index in sorted(chosen))


def _opening(request: Request, source: str, beams: Sequence[str]) -> str:
    fullest = max(beams, key=lambda text: sum(name in text for name in request.entities))
    missing = [name for name in request.entities if name not in fullest]
    return run_up(source, missing[0]) if missing else ""


def _finished(text: str) -> str:
    """Without a last sentence that the token limit cut off."""
    parts = sentences(text)
    return " ".join(parts[:-1]) if len(parts) > 1 and text[-1] not in ".!?\"'”’)" else text
