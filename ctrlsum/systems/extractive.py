"""Baselines that pick three sentences, whatever the control."""

from collections.abc import Sequence

from ctrlsum.control import Request
from ctrlsum.control.passages import best, centrality
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.systems.base import Output
from ctrlsum.text import sentences


class Lead:
    """Takes the first three sentences."""

    buckets: Sequence[int] = BUCKET_STARTS

    def signature(self, control: str) -> str:
        return "method:lead|sentences:3|control:ignored"

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        return [Output(" ".join(sentences(request.article)[:3])) for request in requests]


class LexRank:
    """Takes the three most central sentences."""

    buckets: Sequence[int] = BUCKET_STARTS

    def signature(self, control: str) -> str:
        return "method:continuous lexrank|sentences:3|control:ignored"

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        documents = (sentences(request.article) for request in requests)
        return [Output(best(texts, centrality(texts), words=10**6, count=3)) for texts in documents]
