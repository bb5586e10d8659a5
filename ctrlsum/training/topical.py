"""Training the two NEWTS systems that are not sequence-to-sequence Transformers."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DataCollatorForSeq2Seq

from ctrlsum.control.topic import TopicBrief
from ctrlsum.neural import cats
from ctrlsum.neural.generation import source_limit
from ctrlsum.neural.pplm import prompt_ids
from ctrlsum.topics.lda import TopicModel
from ctrlsum.training.examples import Example, Examples
from ctrlsum.training.loop import Draws, Reporter, fit
from ctrlsum.training.recipe import Recipe

VOCABULARY = 50_000
# Each topic is a row of an LDA model, which cannot be fitted to a different query for every article.
MAX_CATS_TOPICS = 500


def train_pplm(recipe: Recipe, examples: Examples, checkpoints: Path, stage: str) -> list[Any]:
    """Teaches the language model to summarize. It never sees a topic: steering comes afterwards."""
    tokenizer = AutoTokenizer.from_pretrained(recipe.backbone, trust_remote_code=False)
    tokenizer.pad_token = tokenizer.eos_token
    model = AutoModelForCausalLM.from_pretrained(
        recipe.backbone, trust_remote_code=False, dtype=torch.float32
    )
    # The source shares the model's positions with the cue and the summary.
    reserved = recipe.target_tokens + 8
    limit = source_limit(model.config, recipe.source_tokens + reserved) - reserved

    def encode(example: Example, chance: random.Random) -> dict[str, Any]:
        source = prompt_ids(tokenizer, example.article, limit)
        target = tokenizer.encode(" " + " ".join(example.parts))[: recipe.target_tokens]
        target.append(tokenizer.eos_token_id)
        return {"input_ids": source + target, "labels": [-100] * len(source) + target}

    draws = Draws(examples, encode, recipe.seed)
    collate = DataCollatorForSeq2Seq(tokenizer)
    fit(model, draws, examples.reference_words, collate, recipe, checkpoints, Reporter(stage, list))
    return [model.save_pretrained, tokenizer.save_pretrained]


def train_cats(
    recipe: Recipe, examples: Examples, topics: Sequence[TopicBrief], checkpoints: Path, stage: str
) -> list[Any]:
    """Seeds an LDA model from the topics' words, and trains the network from random weights.

    With no topics there is no LDA model, and the network is a plain pointer-generator.
    """
    if len(topics) > MAX_CATS_TOPICS:
        raise ValueError(
            f"CATS takes at most {MAX_CATS_TOPICS} topics, and these examples have {len(topics):,} different "
            "requests. Choose a method that reads the request, such as topic_phrases."
        )
    seeds = {topic.id: topic.words.split(",") for topic in topics}
    lda = TopicModel.seeded(examples.articles, seeds, seed=recipe.seed) if seeds else None
    counts = Counter(word for article in examples.articles() for word in set(cats.split(article)))
    counts.update(
        word for example in examples.sample(len(examples)) for word in set(cats.split(example.reference))
    )
    common = sorted(
        (word for word, count in counts.items() if count > 4), key=lambda word: (-counts[word], word)
    )
    model = cats.Cats(common[:VOCABULARY])
    shares = {id: lda.word_shares(id) for id in seeds} if lda else {}

    def encode(example: Example, chance: random.Random) -> dict[str, Any]:
        source = cats.split(example.article)[: recipe.source_tokens]
        target = cats.split(" ".join(example.parts))[: recipe.target_tokens]
        return model.encode(source, shares[example.topic.id] if example.topic else {}, target)

    draws = Draws(examples, encode, recipe.seed)
    fit(model, draws, examples.article_words, cats.collate, recipe, checkpoints, Reporter(stage, list))
    return [model.save_pretrained, lda.save] if lda else [model.save_pretrained]
