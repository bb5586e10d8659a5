"""What the checks read: a writer's attempt, and what the models made of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ctrlsum.control.topic import TopicBrief
from ctrlsum.faithfulness import Claim
from ctrlsum.text import Span, is_english, is_latin, sentence_spans, stem, words


@dataclass(frozen=True)
class Typing:
    """Characters typed and pasted into one box, and the time spent at it."""

    typed: int
    pasted: int
    active_seconds: float


@dataclass(frozen=True)
class Attempt:
    """A writer's two summaries of one article, each on its own topic.

    `earlier[i]` holds the texts of other submissions that share a fingerprint with summary i.
    """

    article: str
    topics: tuple[TopicBrief, TopicBrief]
    summaries: tuple[str, str]
    earlier: tuple[Sequence[str], Sequence[str]] = ((), ())
    typing: tuple[Typing | None, Typing | None] = (None, None)


@dataclass(frozen=True)
class Reading:
    """What the models made of one summary. Pairs are for the attempt's first and second topic."""

    names: tuple[tuple[Span, str], ...]  # With the kind: PER, ORG, LOC or MISC.
    surprisal: tuple[tuple[int, float], ...]  # Each token's offset, and its cost to a language model in nats.
    support: tuple[float, ...]  # Each sentence's cosine with the closest passage of the article.
    topic_cosines: tuple[float, float]
    topic_shares: tuple[float, float]
    twin_cosine: float  # With the attempt's other summary.
    # What the entailment model made of its sentences. It is empty if the policy has no use for them.
    claims: tuple[Claim, ...] = ()

    def costs(self, span: Span) -> list[float]:
        """The surprisal of each token that starts in the span."""
        return [cost for offset, cost in self.surprisal if span.start <= offset < span.end]


@dataclass(frozen=True)
class CheckedSummary:
    """What a check is given: summary number `which` (0 or 1) of an attempt, with the models' readings."""

    attempt: Attempt
    which: int
    readings: tuple[Reading, Reading]
    lda_only: bool = False

    @property
    def summary(self) -> str:
        return self.attempt.summaries[self.which]

    @property
    def reading(self) -> Reading:
        return self.readings[self.which]

    @cached_property
    def sentences(self) -> list[Span]:
        return sentence_spans(self.summary)

    @cached_property
    def in_english(self) -> bool:
        """Whether the article is English. The summary may be garbled, so only its script is tested."""
        return is_latin(self.summary) and is_english(self.attempt.article)

    @cached_property
    def article_words(self) -> list[str]:
        return words(self.attempt.article)

    @cached_property
    def article_stems(self) -> set[str]:
        return {stem(word) for word in set(self.article_words)}


Case = CheckedSummary  # Its name in release 0.1.
