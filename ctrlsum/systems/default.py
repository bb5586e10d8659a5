"""The default system: every control from public pretrained models, with no training.

CTRLsum trains a model to follow keywords. This chooses instead what an ordinary summarizer reads, and which
of its beams to keep.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ctrlsum.control import Request
from ctrlsum.control.passages import CUES, best, centrality, covering, cued, earliness, salience
from ctrlsum.control.topic import topic_passage
from ctrlsum.neural.answering import Answerer
from ctrlsum.neural.generation import Decoding, Generator
from ctrlsum.systems.base import Output
from ctrlsum.systems.entities import ENTITY, for_entities
from ctrlsum.systems.reader import Reader, Reading
from ctrlsum.text import content_stems, sentences

VERSION = 1  # In every signature. Raise it whenever the same request would get another summary.
QUESTION_WORDS = 240
DECODING = {
    "none": Decoding(min_tokens=30),
    "entity": ENTITY,
    "length": Decoding(keep=4),
    "keywords": Decoding(keep=4, min_tokens=30),
    "contribution": Decoding(min_tokens=50),
    "purpose": Decoding(min_tokens=20, max_tokens=100),
}
# For each length bucket: the words to aim at, and the least and most tokens.
LENGTHS = [(22, 16, 38), (37, 40, 60), (52, 58, 80), (69, 78, 106), (90, 104, 150)]
METHODS = {
    "none": "central sentences if too long",
    "entity": "focus+rerank+forced opening",
    "length": "token limits+rerank",
    "keywords": "focus+rerank",
    "topic": "extract sentences by expected overlap",
    "question": "extract a span",
    "contribution": "focus on cue phrases",
    "purpose": "focus on cue phrases",
}


class Default(Reader):
    """Each model is loaded when a control first needs it."""

    def __init__(self, model: str, backend: str | None = None) -> None:
        self.model, self.backend = model, backend

    @cached_property
    def generator(self) -> Generator:  # type: ignore[override]
        return Generator(self.model, self.backend)

    @cached_property
    def answerer(self) -> Answerer:
        return Answerer()

    def signature(self, control: str) -> str:
        if control in DECODING:
            models = f"model:{self.model}|{self.generator.signature}|{DECODING[control]}"
        else:
            models = self.embedder.signature if control == "topic" else self.answerer.signature
        method = f"control:{control}|method:{METHODS[control]}"
        return f"system:default (untrained, not CTRLsum)|{method}|{models}|v:{VERSION}"

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        generated = iter(super().summarize([each for each in requests if each.control in DECODING]))
        return [next(generated) if each.control in DECODING else self._extract(each) for each in requests]

    def reading(self, request: Request) -> Reading:
        article, decoding = request.article, DECODING[request.control]
        if request.control == "entity":
            return for_entities(request, lambda passage: passage or self.fitted(article, salience))
        if request.control == "length":
            aim, least, most = LENGTHS[int(request.value)]
            limits = replace(decoding, min_tokens=least, max_tokens=most)
            return Reading(self.fitted(article, salience), limits, lambda t: (-abs(len(t.split()) - aim),))
        note = ""
        if request.control == "keywords":
            wanted = content_stems(request.value)
            if source := covering(sentences(article), request.value):
                return Reading(source, decoding, lambda text: (len(wanted & content_stems(text)),))
            note = "The article has none of the keywords."
        elif request.control in CUES:
            texts = sentences(article)
            if found := [text for text, cue in zip(texts, cued(texts, request.control), strict=True) if cue]:
                return Reading(best(found, centrality(found) + earliness(len(found)), 200), decoding)
            note = f"No sentence announces a {request.control}."
        return Reading(self.fitted(article, salience), decoding, note=note)

    def _extract(self, request: Request) -> Output:
        texts = sentences(request.article) or [request.article]
        if request.control == "topic":
            return Output(topic_passage(texts, request.value, request.other, self.embedder.closeness))
        passage = request.article
        if len(passage.split()) > QUESTION_WORDS:
            weights = self.embedder.closeness(texts, request.value) + 0.3 * earliness(len(texts))
            passage = best(texts, weights, QUESTION_WORDS)
        return Output(self.answerer.answer(request.value, passage))
