"""Training examples, kept on disk and read one at a time."""

import json
import random
import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ctrlsum.control import length_bucket, oracle_keywords
from ctrlsum.control.keywords import Keyword
from ctrlsum.text import sentences, summary_sentences
from ctrlsum.training.card import Lengths

FITTING_SAMPLE = 1000


@dataclass(frozen=True)
class Example:
    """One that is `held_out` is not trained on: it tunes the tagger's thresholds and shows sample outputs."""

    article: str
    reference: str
    held_out: bool = False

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
        file.writelines(json.dumps(asdict(example)) + "\n" for example in examples)


class Examples:
    """A file's training or held-out examples. Memory holds three numbers for each."""

    def __init__(self, path: Path, *, held_out: bool = False) -> None:
        self.path, self.offsets = path, array("q")
        self.article_words, self.reference_words = array("i"), array("i")
        offset = 0
        with path.open("rb") as file:
            for line in file:
                if (example := Example(**json.loads(line))).held_out == held_out:
                    self.offsets.append(offset)
                    self.article_words.append(len(example.article.split()))
                    self.reference_words.append(len(example.reference.split()))
                offset += len(line)

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, index: int) -> Example:
        with self.path.open("rb") as file:
            file.seek(self.offsets[index])
            return Example(**json.loads(file.readline()))

    def sample(self, size: int) -> Iterator[Example]:
        return (self[index] for index in random.Random(0).sample(range(len(self)), min(size, len(self))))


def fit_lengths(examples: Examples) -> Lengths:
    """Five buckets with equal numbers of references, and their mean counts of keywords before dropout."""
    starts = tuple(int(np.ceil(q)) for q in np.quantile(examples.reference_words, [0.2, 0.4, 0.6, 0.8]))
    counts: dict[int, list[int]] = {}
    for example in examples.sample(FITTING_SAMPLE):
        counts.setdefault(length_bucket(example.reference, starts), []).append(len(example.keywords))
    # A bucket that ties have left empty takes after its neighbours.
    filled = sorted(counts)
    means = np.interp(range(5), filled, [np.mean(counts[bucket]) for bucket in filled])
    return Lengths(starts, tuple(max(1, round(mean)) for mean in means))
