"""A pretrained summarizer as it is, such as BART or PEGASUS: the uncontrolled baseline."""

from collections.abc import Sequence

from ctrlsum.control import Request
from ctrlsum.neural.generation import CUT, Decoding, Generator
from ctrlsum.systems.base import Output

DECODING = Decoding(min_tokens=30)


class Plain:
    def __init__(self, model: str, backend: str | None = None) -> None:
        self.generator = Generator(model, backend)

    def signature(self, control: str) -> str:
        return f"{self.generator.signature}|{DECODING}|control:ignored"

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        articles = list(dict.fromkeys(request.article for request in requests))
        outputs = {
            article: Output(beams[0], "" if self.generator.fits(article) else CUT)
            for article, beams in zip(articles, self.generator.generate(articles, DECODING), strict=True)
        }
        return [outputs[request.article] for request in requests]
