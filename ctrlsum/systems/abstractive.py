"""The default system's abstractive variant for topics: a summarizer rewrites the topic's sentences.

Like the default system, it passes every output through `ctrlsum.guard.release`.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ctrlsum.control import Request
from ctrlsum.control.extraction import TYPICAL_WRITER
from ctrlsum.guard.release import fillable, release
from ctrlsum.neural.generation import Decoding, Generator
from ctrlsum.systems import on_topic
from ctrlsum.systems.base import Output
from ctrlsum.systems.reader import ModelInput, Reader
from ctrlsum.text import language_of, sentences

VERSION = 1  # In every signature. Raise it whenever the same request would get another summary.
DECODING = Decoding(keep=4, min_tokens=70)
# The summarizer reads more than an extract would have, so that it has something to leave out.
PASSAGE_SENTENCES = 5
PASSAGE_WRITER = replace(TYPICAL_WRITER, length=120)
EXTRACTED = "The article is not in English, so its sentences were extracted and not rewritten."


class Abstractive(Reader):
    def __init__(self, model: str, backend: str | None = None) -> None:
        self.model = model
        self.backend = backend
        self.topic_reader = on_topic.TopicReader()

    @cached_property
    def generator(self) -> Generator:  # type: ignore[override]
        return Generator(self.model, self.backend)

    def signature(self, control: str) -> str:
        models = f"model:{self.model}|{self.generator.signature}|{DECODING}|{on_topic.SIGNATURE}"
        method = f"control:{control}|method:focus+rerank"
        return f"system:abstractive (untrained)|{method}|{models}|guard:article|v:{VERSION}"

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        english = [request for request in requests if language_of(request.article) == "en"]
        outputs = {}
        for request, (reading, beams) in zip(english, self.search(english), strict=True):
            note = f"{reading.note} {self.cut_note(reading)}".strip()
            outputs[request] = release(request, [sentences(beam) for beam in beams], reading.merit, note=note)
        return [outputs.get(request) or self._extract(request) for request in requests]

    def reading(self, request: Request) -> ModelInput:
        read = self.topic_reader.read(request)
        passage = " ".join(read.extractor(PASSAGE_WRITER).sentences(PASSAGE_SENTENCES))
        decoding = replace(DECODING, min_tokens=fillable(DECODING.min_tokens, passage))
        extractor = read.extractor()
        return ModelInput(passage, decoding, lambda text: (extractor.merit(text),), note=read.note)

    def _extract(self, request: Request) -> Output:
        """The guard can test a rewritten sentence only in English."""
        read = self.topic_reader.read(request)
        note = f"{read.note} {EXTRACTED}".strip()
        return release(request, [read.extractor().sentences()], note=note, language=read.language)
