"""Training examples, kept on disk and read one at a time."""

import copy
import json
import math
import random
import re
import zlib
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from ctrlsum.control import length_bucket, oracle_keywords
from ctrlsum.control.keywords import Keyword
from ctrlsum.control.topic import TopicBrief, typed_topic
from ctrlsum.text import sentences, summary_sentences, words
from ctrlsum.training.card import Lengths

FITTING_SAMPLE = 1000
# Typed topics are numbered from here, clear of any topic model's ids.
FIRST_TYPED_ID = 10_000


@dataclass(frozen=True)
class Example:
    """An article with its reference.

    One that is `held_out` is not trained on. It tunes the tagger's thresholds and gives the sample outputs.
    For a typed aspect or query, `topic` needs only its phrases: with no words, its id is ignored.
    """

    article: str
    reference: str
    held_out: bool = False
    topic: TopicBrief | None = None

    @classmethod
    def parse(cls, line: bytes) -> Self:
        data = json.loads(line)
        return cls(**data | {"topic": data["topic"] and TopicBrief(**data["topic"])})

    @cached_property
    def sentences(self) -> list[str]:
        return sentences(self.article) or [self.article]

    @cached_property
    def parts(self) -> list[str]:
        """The reference as prose: highlights get a full stop, and lose CNN's "NEW:" label."""
        bare = (
            re.sub(r" \.$", ".", text.removeprefix("NEW: ")) for text in summary_sentences(self.reference)
        )
        return [text if re.search(r"[.!?。]['\"’”)]?$", text) else text + "." for text in bare]

    @cached_property
    def keywords(self) -> list[Keyword]:
        return oracle_keywords(self.sentences, self.parts)


def write_examples(path: Path, examples: Iterable[Example]) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps(asdict(example)) + "\n" for example in _with_whole_topics(examples))


def _with_whole_topics(examples: Iterable[Example]) -> Iterator[Example]:
    """Give each typed aspect or query the words and the id that a topic model's topic would have.

    Requests that differ only in case or punctuation are one topic. A blank one is no topic at all.
    """
    typed: dict[tuple[str, ...], TopicBrief] = {}
    for example in examples:
        topic = example.topic
        if topic and not topic.words:
            key = tuple(words(topic.phrases or ""))
            if key and key not in typed:
                named = typed_topic(FIRST_TYPED_ID + len(typed), topic.phrases)
                typed[key] = replace(named, sentence=topic.sentence or "")
            example = replace(example, topic=typed.get(key))
        yield example


class Examples:
    """A file's training or held-out examples. Memory holds four numbers for each."""

    def __init__(self, path: Path, *, held_out: bool = False) -> None:
        self.path = path
        numbers = array("q")
        offset = 0
        with path.open("rb") as file:
            for line in file:
                example = Example.parse(line)
                if example.held_out == held_out:
                    sizes = len(example.article.split()), len(example.reference.split())
                    numbers.extend((offset, zlib.crc32(example.article.encode()), *sizes))
                offset += len(line)
        self._keep(np.array(numbers).reshape(-1, 4))

    def _keep(self, rows: np.ndarray) -> Self:
        self._rows = rows
        self.offsets, self.article_keys, self.article_words, self.reference_words = rows.T.tolist()
        return self

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, index: int) -> Example:
        with self.path.open("rb") as file:
            file.seek(self.offsets[index])
            return Example.parse(file.readline())

    def share(self, share: float, seed: int) -> Self:
        """The examples of a share of the articles. A larger share contains every smaller one."""
        places = self._places(seed)
        return copy.copy(self)._keep(self._rows[places < math.ceil(share * len(set(self.article_keys)))])

    def fold(self, number: int, folds: int, seed: int) -> tuple[Self, Self]:
        """The examples outside a fold, and those in it. No article is on both sides."""
        inside = self._places(seed) % folds == number
        return copy.copy(self)._keep(self._rows[~inside]), copy.copy(self)._keep(self._rows[inside])

    def _places(self, seed: int) -> np.ndarray:
        """For each example, its article's place in a seeded order."""
        keys, which = np.unique(self.article_keys, return_inverse=True)
        return np.random.default_rng(seed).permutation(len(keys))[which]

    def articles(self) -> Iterator[str]:
        return (self[index].article for index in np.unique(self.article_keys, return_index=True)[1])

    def topics(self) -> tuple[TopicBrief, ...]:
        return tuple(dict.fromkeys(topic for index in range(len(self)) if (topic := self[index].topic)))

    def sample(self, size: int) -> Iterator[Example]:
        return (self[index] for index in random.Random(0).sample(range(len(self)), min(size, len(self))))


def fit_lengths(examples: Examples) -> Lengths:
    """Five buckets with equal numbers of references, and their mean counts of keywords before dropout."""
    quintiles = np.quantile(examples.reference_words, [0.2, 0.4, 0.6, 0.8])
    starts = tuple(math.ceil(quintile) for quintile in quintiles)
    counts: dict[int, list[int]] = {}
    for example in examples.sample(FITTING_SAMPLE):
        counts.setdefault(length_bucket(example.reference, starts), []).append(len(example.keywords))
    # Ties can leave a bucket empty. Its count is then interpolated from its neighbours'.
    filled = sorted(counts)
    means = np.interp(range(5), filled, [np.mean(counts[bucket]) for bucket in filled])
    return Lengths(starts, tuple(max(1, round(mean)) for mean in means))
