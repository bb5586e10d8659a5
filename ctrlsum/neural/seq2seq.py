"""A pretrained summarizer, with and without entity control."""

from collections.abc import Sequence

from ctrlsum.control import Request, focus, mentions
from ctrlsum.neural.generation import Decoding, Generator

DECODING = {
    "none": Decoding(min_tokens=30),
    "entity": Decoding(beams=6, keep=6, min_tokens=16, max_tokens=100),
}


class Summarizer:
    """Any sequence-to-sequence summarizer, by hub name or folder. It needs no training for control.

    For an entity it reads only the sentences that concern it, and answers with the best beam that names it.
    """

    def __init__(self, model: str, backend: str | None = None) -> None:
        self.generator = Generator(model, backend)
        tasks = getattr(self.generator.config, "task_specific_params", None) or {}
        self.prefix = tasks.get("summarization", {}).get("prefix", "")

    def signature(self, control: str) -> str:
        method = "|method:focus+rerank" if control == "entity" else ""
        return f"{self.generator.signature}|control:{control}|{DECODING[control]}{method}"

    def summarize(self, requests: Sequence[Request]) -> list[str]:
        return [self._summarize(request) for request in requests]

    def _summarize(self, request: Request) -> str:
        if request.control not in DECODING:
            raise ValueError(f"Unknown control {request.control!r}. Choose from: {', '.join(DECODING)}.")
        entity = request.value if request.control == "entity" else ""
        source = focus(request.article, entity) if entity else request.article
        (texts,) = self.generator.generate([self.prefix + source], DECODING[request.control])
        # `max` keeps the first of equals, which is the likeliest beam.
        return max(texts, key=lambda text: (entity in text, bool(mentions(text, entity))))
