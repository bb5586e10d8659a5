"""Fine-tuning any sequence-to-sequence model."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from transformers import DataCollatorForSeq2Seq

from ctrlsum.neural.generation import source_limit, task_prefix
from ctrlsum.training.backbones import load_backbone
from ctrlsum.training.examples import Example, Examples
from ctrlsum.training.loop import Draws, Reporter, fit
from ctrlsum.training.pairs import pair
from ctrlsum.training.recipe import Recipe


def train_summarizer(
    recipe: Recipe,
    examples: Examples,
    shown: Sequence[Example],
    buckets: Sequence[int],
    checkpoints: Path,
    stage: str,
) -> list[Any]:
    """Train, and return the functions that save the model and its tokenizer.

    At each checkpoint it summarizes the `shown` examples.
    """
    model, tokenizer = load_backbone(recipe, examples)
    config = model.config

    def encode(example: Example, chance: random.Random) -> dict[str, Any]:
        source, target = pair(example, recipe, buckets, chance)
        max_source = source_limit(config, recipe.source_tokens)
        max_target = source_limit(config, recipe.target_tokens)
        return {
            "input_ids": tokenizer.encode(
                task_prefix(config) + source, truncation=True, max_length=max_source
            ),
            "labels": tokenizer(text_target=target, truncation=True, max_length=max_target).input_ids,
        }

    def sample(example: Example) -> dict[str, str]:
        source, _ = pair(example, recipe, buckets, random.Random(0))
        ids = torch.tensor([encode(example, random.Random(0))["input_ids"]], device=model.device)
        settings = {"num_beams": 1, "min_length": 0, "max_length": 64, "no_repeat_ngram_size": 3}
        output = model.eval().generate(ids, do_sample=False, use_cache=True, **settings)
        return {"source": source[:300], "summary": tokenizer.decode(output[0], skip_special_tokens=True)}

    words = zip(examples.article_words, examples.reference_words, strict=True)
    lengths = [min(article, int(0.7 * recipe.source_tokens)) + reference for article, reference in words]
    reporter = Reporter(stage, lambda: list(map(sample, shown)))
    collate = DataCollatorForSeq2Seq(tokenizer, model)
    if config.model_type == "prophetnet":
        # Only its own loss trains the streams that predict further ahead.
        recipe = replace(recipe, label_smoothing=0.0)
    fit(model, Draws(examples, encode, recipe.seed), lengths, collate, recipe, checkpoints, reporter)
    return [model.save_pretrained, tokenizer.save_pretrained]
