"""What the checks read: a writer's attempt, and what the models made of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ctrlsum.checks.framing import framing
from ctrlsum.checks.limits import Length
from ctrlsum.checks.record import Typing
from ctrlsum.checks.spans import blanked
from ctrlsum.control.topic import TopicBrief
from ctrlsum.faithfulness import Claim
from ctrlsum.text import Span, is_latin, language_of, sentence_spans, stem, words

MAX_SUMMARIES = 6


@dataclass(frozen=True)
class Attempt:
    """A writer's summaries of one article. Each tuple has an item for each summary, or is left out.

    A topic is None if nothing was requested. An aspect, query or entity that a researcher typed is a topic
    with no `words`, and with its text in `phrases`.
    """

    article: str
    topics: tuple[TopicBrief | None, ...]
    summaries: tuple[str, ...]
    # The texts of other submissions that share a fingerprint with the summary.
    earlier: tuple[Sequence[str], ...] = ()
    typing: tuple[Typing | None, ...] = ()
    length: Length = field(default_factory=Length)
    # The corpus's ISO 639-1 code. If it is empty, the article's language is detected.
    language: str = ""
    # What a chat model wrote for the same task.
    chat_texts: tuple[Sequence[str], ...] = ()

    def __post_init__(self) -> None:
        count = len(self.summaries)
        if not 1 <= count <= MAX_SUMMARIES:
            raise ValueError(f"An attempt has from 1 to {MAX_SUMMARIES} summaries, not {count}.")
        for name, nothing in (("topics", None), ("earlier", ()), ("typing", None), ("chat_texts", ())):
            given = getattr(self, name)
            if not any(given):
                object.__setattr__(self, name, (nothing,) * count)
            elif len(given) != count:
                raise ValueError(f"'{name}' needs one item for each summary: {count}, not {len(given)}.")

    @cached_property
    def spoken_language(self) -> str:
        """The corpus's language or, if that was not given, the article's."""
        return self.language or language_of(self.article)

    @cached_property
    def own_texts(self) -> tuple[str, ...]:
        """The summaries with spaces in place of any chatbot's framing, which is for reviewers alone."""
        return tuple(blanked(summary, framing(summary)) for summary in self.summaries)


@dataclass(frozen=True)
class TopicSigns:
    """How one summary bears on one topic. "Drawn" is a mean over the article's passages that it draws on."""

    # The mean cosine of the summary's sentences, each with the closest of the topic's phrases.
    cosine: float
    drawn_cosine: float
    # How many of the topic's words a passage has, and the topic's LDA share of it.
    drawn_words: float
    drawn_share: float


@dataclass(frozen=True)
class Reading:
    """What the models made of one summary, without any chatbot's framing."""

    names: tuple[tuple[Span, str], ...]  # With the kind: PER, ORG, LOC or MISC.
    surprisal: tuple[tuple[int, float], ...]  # Each token's offset, and its cost to a language model in nats.
    support: tuple[float, ...]  # Each sentence's cosine with the closest passage of the article.
    topic_cosines: tuple[float, ...]  # With each of the attempt's topics, and 0 where there is none.
    topic_shares: tuple[float, ...]  # By LDA, and 0 for a typed topic. It is empty without a topic model.
    twin_cosine: float  # With the closest of the attempt's other summaries, or 0 if it is alone.
    # What the entailment model made of its sentences. It is empty if the policy has no use for them.
    claims: tuple[Claim, ...] = ()
    topic_signs: tuple[TopicSigns, ...] = ()  # For each of the attempt's topics.

    def costs(self, span: Span) -> list[float]:
        """The surprisal of each token that starts in the span."""
        return [cost for offset, cost in self.surprisal if span.start <= offset < span.end]


@dataclass(frozen=True)
class CheckedSummary:
    """What a check is given: summary number `which` (from 0) of an attempt, with the models' readings."""

    attempt: Attempt
    which: int
    readings: tuple[Reading, ...]
    lda_only: bool = False

    @property
    def summary(self) -> str:
        return self.attempt.summaries[self.which]

    @property
    def own_text(self) -> str:
        """The summary without a chatbot's framing, at the same offsets. Writers' checks read this."""
        return self.attempt.own_texts[self.which]

    @property
    def reading(self) -> Reading:
        return self.readings[self.which]

    @property
    def topic(self) -> TopicBrief | None:
        return self.attempt.topics[self.which]

    @property
    def typing(self) -> Typing | None:
        return self.attempt.typing[self.which]

    @property
    def chat_texts(self) -> Sequence[str]:
        return self.attempt.chat_texts[self.which]

    @property
    def language(self) -> str:
        """The code of the language that the summary should be in."""
        return self.attempt.spoken_language

    @cached_property
    def sentences(self) -> list[Span]:
        return sentence_spans(self.own_text, self.language)

    @cached_property
    def in_english(self) -> bool:
        """Whether the article is English. The summary may be garbled, so only its script is tested."""
        return is_latin(self.summary) and self.language == "en"

    @cached_property
    def article_words(self) -> list[str]:
        return words(self.attempt.article)

    @cached_property
    def article_stems(self) -> set[str]:
        return {stem(word, self.language) for word in set(self.article_words)}


Case = CheckedSummary  # Its name in release 0.1.
