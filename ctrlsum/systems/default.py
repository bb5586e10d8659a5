"""The default system: every control from public pretrained models, with no training.

CTRLsum trains a model to follow keywords. This system instead chooses what an ordinary summarizer reads, and
which of its beams to keep. Every output goes through `ctrlsum.guard.release`, which removes whatever the
article does not support.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

from ctrlsum.control import Request
from ctrlsum.control.passages import CUES, best, centrality, covering, cued, earliness, salience
from ctrlsum.guard.absence import NO_ANSWER, absent_answer
from ctrlsum.guard.release import Truth, fillable, release, required
from ctrlsum.neural import entailment
from ctrlsum.neural.answering import Answerer
from ctrlsum.neural.generation import Decoding, Generator
from ctrlsum.systems import on_topic
from ctrlsum.systems.base import Output
from ctrlsum.systems.entities import ENTITY, for_entities
from ctrlsum.systems.reader import ModelInput, Reader
from ctrlsum.text import content_stems, is_english, sentences

VERSION = 4  # In every signature. Raise it whenever the same request would get another summary.
QUESTION_WORDS = 240  # The answering model reads at most this many words of an article.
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
# How each control is followed, as its signature describes it.
METHODS = {
    "none": "central sentences if too long",
    "entity": "focus+rerank+forced opening",
    "length": "token limits+rerank",
    "keywords": "focus+rerank+forced opening",
    "topic": "extract sentences by expected overlap, against a general summary",
    "question": "extract a span",
    "contribution": "focus on cue phrases",
    "purpose": "focus on cue phrases",
}


class Default(Reader):
    """The default system. It loads each model when a control first needs it."""

    def __init__(self, model: str, backend: str | None = None) -> None:
        self.model = model
        self.backend = backend
        self.topic_reader = on_topic.TopicReader()

    @cached_property
    def generator(self) -> Generator:  # type: ignore[override]
        return Generator(self.model, self.backend)

    @cached_property
    def answerer(self) -> Answerer:
        return Answerer()

    def signature(self, control: str) -> str:
        if control in DECODING:
            models = f"model:{self.model}|{self.generator.signature}|{DECODING[control]}"
        elif control == "topic":
            models = f"summarizer:unused|{on_topic.SIGNATURE}"
        else:
            models = f"summarizer:unused|{self.answerer.signature}|{self.embedder.signature}"
        if control == "entity":
            models += f"|{entailment.signature_of()}"
        method = f"control:{control}|method:{METHODS[control]}"
        return f"system:default (untrained, not CTRLsum)|{method}|{models}|guard:article|v:{VERSION}"

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        searched = iter(self.search([request for request in requests if request.control in DECODING]))
        outputs = []
        for request in requests:
            if request.control == "topic":
                outputs.append(self._on_topic(request))
            elif request.control == "question":
                outputs.append(self._answer(request))
            else:
                reading, beams = next(searched)
                aim = LENGTHS[int(request.value)][0] if request.control == "length" else 0
                drafts = [sentences(beam) for beam in beams]
                note, truth = self.cut_note(reading), self.truth_for(request)
                outputs.append(release(request, drafts, reading.merit, aim=aim, note=note, truth=truth))
        return outputs

    def truth_for(self, request: Request) -> Truth | None:
        """An entity's sentences come from all over the article, so its beams most often join them wrongly."""
        if request.control != "entity" or not is_english(request.article):
            return None
        return partial(entailment.shared_entailment().score, request.article)

    def reading(self, request: Request) -> ModelInput:
        reading = self._reading(request)
        floor = fillable(reading.decoding.min_tokens, reading.source)
        return replace(reading, decoding=replace(reading.decoding, min_tokens=floor))

    def _reading(self, request: Request) -> ModelInput:
        article = request.article
        decoding = DECODING[request.control]
        if request.control == "entity":
            return for_entities(request, lambda passage: passage or self.fitted(article, salience))
        if request.control == "length":
            aim, least, most = LENGTHS[int(request.value)]
            limits = replace(decoding, min_tokens=least, max_tokens=most)
            return ModelInput(
                self.fitted(article, salience), limits, lambda text: (-abs(len(text.split()) - aim),)
            )
        if request.control == "keywords" and (passage := covering(sentences(article), request.value)):
            wanted = content_stems(request.value)

            def merit(text: str) -> tuple[float, ...]:
                return (len(wanted & content_stems(text)),)

            return ModelInput(passage, decoding, merit, names=required(request), passage=passage)
        if request.control in CUES:
            texts = sentences(article)
            if found := [text for text, cue in zip(texts, cued(texts, request.control), strict=True) if cue]:
                return ModelInput(best(found, centrality(found) + earliness(len(found)), 200), decoding)
        return ModelInput(self.fitted(article, salience), decoding)

    def _on_topic(self, request: Request) -> Output:
        read = self.topic_reader.read(request)
        return release(request, [read.extractor().sentences()], note=read.note, language=read.language)

    def _answer(self, request: Request) -> Output:
        passage = request.article
        texts = sentences(passage) or [passage]
        cosines = self.embedder.closeness(texts, request.value)
        if len(passage.split()) > QUESTION_WORDS:
            passage = best(texts, cosines + 0.3 * earliness(len(texts)), QUESTION_WORDS)
        answer = self.answerer.find(request.value, passage)
        note = absent_answer(request, answer.margin, float(cosines.max()))
        return release(request, [] if note == NO_ANSWER else [[answer.text]], note=note)
