"""From an example to the source and target that a summarizer learns from."""

import random
from collections.abc import Sequence

from ctrlsum.control import length_bucket
from ctrlsum.control.keywords import dropout, joined
from ctrlsum.control.naming import name_forms
from ctrlsum.control.passages import best, earliness, overlap, salience
from ctrlsum.control.prompts import guided, length_code, word_budget
from ctrlsum.training.examples import Example
from ctrlsum.training.recipe import Recipe


def pair(example: Example, recipe: Recipe, buckets: Sequence[int], chance: random.Random) -> tuple[str, str]:
    """An example's source and target. The keywords are drawn with `chance`, so they vary by epoch."""
    parts = example.parts
    texts = example.sentences
    guide = ""
    weights = None
    if recipe.method == "keywords" and (keywords := example.keywords):
        if recipe.partial_targets and chance.random() < 0.5:
            matched = sorted({keyword.part for keyword in keywords})
            kept = sorted(chance.sample(matched, min(chance.choice([1, 1, 2]), len(matched))))
            parts = [parts[index] for index in kept]
            keywords = [keyword for keyword in keywords if keyword.part in kept]
        weights = earliness(len(texts))
        for keyword in keywords:
            weights[keyword.sentence] += 1
        guide = joined(dropout(keywords, chance))
    elif recipe.method == "length_code":
        guide = length_code(length_bucket(example.reference, buckets))
    elif recipe.method == "entity_code":
        shared = [name for name in name_forms(example.article) if name in example.reference]
        guide = " | ".join(chance.sample(shared, chance.randint(1, len(shared)))) if shared else ""
    elif recipe.topic_prompt and example.topic:
        guide = example.topic.prompt(recipe.topic_prompt)
        if recipe.focus:
            weights = overlap(texts, example.topic.words) + 2 * earliness(len(texts))
    article = example.article
    budget = word_budget(recipe.source_tokens, guide)
    if recipe.focus and len(article.split()) > budget:
        article = best(texts, salience(texts) if weights is None else weights, budget)
    return guided(guide, article), " " + " ".join(parts)
