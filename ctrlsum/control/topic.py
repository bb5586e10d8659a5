"""Topic control: NEWTS's four prompts, and the sentences and words of an article that belong to a topic."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ctrlsum.control.keywords import Keyword, may_be_keyword, tokens
from ctrlsum.control.passages import earliness
from ctrlsum.text import content_stems, content_words, stem, words
from ctrlsum.topics import suggest_sentence

# The words in a typical writer's summary, and how many of them are also in the article.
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
    near = closeness(texts, phrases)
    if other:
        near = near - 0.5 * closeness(texts, other)
    return np.exp(5.5 * near) * earliness(len(texts))


def topic_passage(texts: Sequence[str], phrases: str, other: str, closeness: Closeness) -> str:
    return " ".join(topic_sentences(texts, phrases, other, closeness))


def topic_sentences(texts: Sequence[str], phrases: str, other: str, closeness: Closeness) -> list[str]:
    """Up to four sentences that have most in common with the summary that a writer would be likely to give.

    That summary is taken to have `WRITTEN` words, `SHARED` of them drawn from the sentences by their weights.
    Each step adds the sentence that most raises the expected F1 of words, so none repeats another.
    """
    weights = topic_weights(texts, phrases, other, closeness)
    bags = [Counter(map(stem, words(text))) for text in texts]
    rates: dict[str, float] = defaultdict(float)
    scale = SHARED / (weights @ [bag.total() for bag in bags] or 1)
    for weight, bag in zip(weights, bags, strict=True):
        for word, count in bag.items():
            rates[word] += scale * weight * count

    def expected_f1(chosen: list[int]) -> float:
        said = sum((bags[index] for index in chosen), Counter[str]())
        return sum(_matches(rates[word], count) for word, count in said.items()) / (said.total() + WRITTEN)

    candidates = np.argsort(-weights, kind="stable")[:40].tolist()
    chosen: list[int] = []
    for _ in range(4):
        longer = [[*chosen, index] for index in candidates if index not in chosen]
        chosen = max([*longer, chosen], key=expected_f1)
    return [texts[index] for index in sorted(chosen)]


def _matches(rate: float, count: int) -> float:
    """The mean of min(count, X), where X is Poisson with this rate."""
    count = min(count, 20)
    return count - sum((count - k) * math.exp(-rate) * rate**k / math.factorial(k) for k in range(count))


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
