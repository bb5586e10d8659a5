"""Topic control: NEWTS's four prompts, and the sentences and words of an article that belong to a topic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ctrlsum.control.extraction import Extractor, Writer
from ctrlsum.control.keywords import Keyword, may_be_keyword, tokens
from ctrlsum.control.passages import earliness
from ctrlsum.text import content_stems, content_words, words
from ctrlsum.topics import suggest_sentence

# The words in a typical NEWTS writer's summary, and how many of them are also in the article.
WRITTEN = 70
SHARED = 45
# The cosine of each text with a query.
Closeness = Callable[[Sequence[str], str], np.ndarray]


@dataclass(frozen=True)
class TopicBrief:
    """A topic as a writer sees it. `words` and `phrases` are comma-separated."""

    id: int
    words: str
    phrases: str
    sentence: str = ""

    def prompt(self, kind: str) -> str:
        """The topic in one of the four forms: "words", "phrases", "sentence" or "id"."""
        if kind == "sentence":
            return self.sentence or suggest_sentence([part.strip() for part in self.phrases.split(",")])
        if kind == "id":
            return f"_TID{self.id}"
        return getattr(self, kind).strip(", ")


def find_topic(phrases: str, known: Sequence[TopicBrief]) -> tuple[TopicBrief, bool]:
    """The topic with these phrases, and whether it is known. A new one borrows the closest one's id."""
    for topic in known:
        if words(topic.phrases) == words(phrases):
            return topic, True
    wanted = content_stems(phrases)

    def stems_in_common(topic: TopicBrief) -> int:
        return len(wanted & content_stems(f"{topic.words} {topic.phrases}"))

    closest = max(known, key=stems_in_common, default=None)
    return typed_topic(closest.id if closest else 0, phrases), False


def typed_topic(id: int, phrases: str) -> TopicBrief:
    """An aspect or a query as a topic. No topic model lists its words, so they are taken from its phrases."""
    listed = dict.fromkeys(content_words(phrases) or words(phrases))
    return TopicBrief(id, ", ".join(list(listed)[:10]), phrases)


def topic_weights(texts: Sequence[str], phrases: str, other: str, closeness: Closeness) -> np.ndarray:
    """How likely a writer on `phrases` is to draw on each sentence, keeping away from any `other` topic."""
    return np.exp(5.5 * _nearness(texts, phrases, other, closeness)) * earliness(len(texts))


def _nearness(texts: Sequence[str], phrases: str, other: str, closeness: Closeness) -> np.ndarray:
    near = closeness(texts, phrases)
    return near - 0.5 * closeness(texts, other) if other else near


def topic_passage(texts: Sequence[str], phrases: str, other: str, closeness: Closeness) -> str:
    return " ".join(topic_sentences(texts, phrases, other, closeness))


def topic_sentences(texts: Sequence[str], phrases: str, other: str, closeness: Closeness) -> list[str]:
    """Up to four sentences, judged only by their places and by their cosines with the phrases."""
    writer = Writer(
        WRITTEN, SHARED / WRITTEN, focus=5.5, fullness=1, number=0, quotation=0, lateness=0.5, contrast=0
    )
    return Extractor(texts, _nearness(texts, phrases, other, closeness), writer=writer).sentences()


def topic_keywords(
    texts: Sequence[str], phrases: str, other: str, closeness: Closeness, count: int
) -> list[Keyword]:
    """CTRLsum's control function for a topic: the words closest to it in its three best sentences."""
    found: dict[str, Keyword] = {}
    for sentence in np.argsort(-topic_weights(texts, phrases, other, closeness), kind="stable")[:3].tolist():
        for place, word in enumerate(tokens(texts[sentence])[:200]):
            if may_be_keyword(word):
                found.setdefault(word.lower(), Keyword(sentence, place, word))
    near = closeness(list(found), phrases).tolist()
    scored = [replace(keyword, score=score) for keyword, score in zip(found.values(), near, strict=True)]
    return sorted(sorted(scored, key=lambda keyword: -keyword.score)[:count])


def topic_bias(texts: Sequence[str], phrases: str, other: str, closeness: Closeness) -> dict[str, float]:
    """Signs for steering a decoder: 1 for the article's words on the topic, and -1 for those only on the
    other.
    """
    theirs = topic_keywords(texts, other, phrases, closeness, 12) if other else []
    ours = topic_keywords(texts, phrases, other, closeness, 12)
    return {keyword.word: -1.0 for keyword in theirs} | {keyword.word: 1.0 for keyword in ours}
