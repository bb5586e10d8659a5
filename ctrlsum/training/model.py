"""From a recipe and examples to a model's folder."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

import torch
import transformers

from ctrlsum.training.backbones import require_backbone
from ctrlsum.training.card import Card, Trial
from ctrlsum.training.examples import Examples, fit_lengths
from ctrlsum.training.launch import MODEL
from ctrlsum.training.recipe import Recipe
from ctrlsum.training.summarizer import train_summarizer
from ctrlsum.training.tagger import fit_thresholds, train_tagger
from ctrlsum.training.topical import train_cats, train_pplm

TUNING_SAMPLE = 100
# Whether this is the first of the training processes, which alone writes files.
FIRST = os.environ.get("RANK", "0") == "0"


def wait_for_first() -> None:
    if torch.distributed.is_initialized():
        torch.distributed.barrier()


def make_model(
    recipe: Recipe,
    examples: Examples,
    held_out: Examples,
    work: Path,
    stage: str,
    trials: Sequence[Trial] = (),
) -> Path:
    """Train a model and return its folder, which appears in `work` only once it is complete."""
    if (work / MODEL).exists():
        return work / MODEL
    lengths = fit_lengths(examples)
    topics = examples.topics()
    tagger = None
    draft = work / "unfinished"
    checkpoints = work / "summarizer"
    transformers.set_seed(recipe.seed)
    if recipe.method == "keywords":
        require_backbone(recipe)  # This refuses a wrong backbone before the tagger is trained.
        tagger = train_tagger(recipe, examples, work / "tagger")
        transformers.set_seed(recipe.seed)
    if recipe.method == "pplm":
        savers = train_pplm(recipe, examples, checkpoints, stage)
    elif recipe.method == "cats":
        savers = train_cats(recipe, examples, topics, checkpoints, stage)
    else:
        savers = train_summarizer(
            recipe, examples, list(held_out.sample(2)), lengths.starts, checkpoints, stage
        )
    if FIRST:
        for save in savers:
            save(draft / "summarizer")
        if tagger:
            tagger.model.save_pretrained(draft / "tagger")
            tagger.tokenizer.save_pretrained(draft / "tagger")
        with examples.path.open("rb") as file:
            digest = hashlib.file_digest(file, lambda: hashlib.sha256(repr(recipe).encode())).hexdigest()
        thresholds = fit_thresholds(tagger, held_out.sample(TUNING_SAMPLE)) if tagger else None
        Card(recipe, lengths, thresholds, len(examples), digest, topics, tuple(trials)).save(draft)
        draft.rename(work / MODEL)
    wait_for_first()
    return work / MODEL
