"""Training the keyword tagger, and fitting its thresholds."""

import random
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

from transformers import DataCollatorForTokenClassification

from ctrlsum.control.keywords import Thresholds, agreement, select
from ctrlsum.neural.tagger import Tagger, article_tokens
from ctrlsum.training.examples import Example, Examples
from ctrlsum.training.loop import Draws, Reporter, fit
from ctrlsum.training.recipe import Recipe

# The values to try for each field of `Thresholds`, in order.
GRID = ((5, 10), (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4), (10, 15, 20, 30, 40), (0.0, 0.15, 0.3))
IGNORED = -100


def train_tagger(recipe: Recipe, examples: Examples, checkpoints: Path) -> Tagger:
    """Train the tagger. Each time it sees an article, it learns from one window, drawn at random."""
    tagger = Tagger(recipe.tagger, recipe.tagger_window)

    def encode(example: Example, chance: random.Random) -> dict[str, Any]:
        words = article_tokens(example.sentences)
        wanted = {(keyword.sentence, keyword.place) for keyword in example.keywords}
        ids, firsts = chance.choice(tagger.windows(words))
        labels = [IGNORED] * len(ids)
        for position, index in firsts:
            labels[position] = int((words[index].sentence, words[index].place) in wanted)
        return {"input_ids": ids, "labels": labels}

    lengths = [min(words, recipe.tagger_window) for words in examples.article_words]
    draws = Draws(examples, encode, recipe.seed)
    collate = DataCollatorForTokenClassification(tagger.tokenizer)
    fit(tagger.model, draws, lengths, collate, recipe.for_tagger(), checkpoints, Reporter("tagger", list))
    return tagger


def fit_thresholds(tagger: Tagger, examples: Iterable[Example]) -> Thresholds:
    """The thresholds whose keywords agree best with the oracle's.

    The paper tunes them by ROUGE instead, which takes far longer.
    """
    totals = dict.fromkeys((Thresholds(*values) for values in product(*GRID)), 0.0)
    for example in examples:
        scored = tagger.score(example.sentences)
        oracle = {keyword.word.lower() for keyword in example.keywords}
        for thresholds in totals:
            selected = [keyword.word.lower() for keyword in select(scored, thresholds)]
            totals[thresholds] += agreement(selected, oracle)
    return max(totals, key=totals.__getitem__)
