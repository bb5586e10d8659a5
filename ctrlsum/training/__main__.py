"""`accelerate launch -m ctrlsum.training WORK`: one process of the run that was prepared in WORK."""

import hashlib
import json
import os
import sys
from contextlib import nullcontext
from pathlib import Path

import torch
import transformers
from filelock import FileLock

from ctrlsum.neural.generation import seq2seq_config
from ctrlsum.training.card import Card
from ctrlsum.training.examples import Examples, fit_lengths
from ctrlsum.training.launch import EXAMPLES, MODEL, RECIPE, Progress
from ctrlsum.training.recipe import Recipe
from ctrlsum.training.summarizer import train_summarizer
from ctrlsum.training.tagger import fit_thresholds, train_tagger

TUNING_SAMPLE = 100
FIRST = os.environ.get("RANK", "0") == "0"


def train(work: Path) -> None:
    recipe = Recipe(**json.loads((work / RECIPE).read_text()))
    examples = Examples(work / EXAMPLES)
    if not examples:
        raise ValueError("There is no example to train on.")
    held_out = Examples(work / EXAMPLES, held_out=True) or examples
    seq2seq_config(recipe.backbone)  # A wrong name should not wait for the tagger.
    lengths = fit_lengths(examples)
    draft, tagger = work / "unfinished", None
    if recipe.method == "keywords":
        transformers.set_seed(recipe.seed)
        tagger = train_tagger(recipe, examples, work / "tagger")
    transformers.set_seed(recipe.seed)
    parts = train_summarizer(recipe, examples, list(held_out.sample(2)), lengths.starts, work / "summarizer")
    if FIRST:
        for part in parts:
            part.save_pretrained(draft / "summarizer")
        for part in (tagger.model, tagger.tokenizer) if tagger else ():
            part.save_pretrained(draft / "tagger")
        with (work / EXAMPLES).open("rb") as file:
            digest = hashlib.file_digest(file, lambda: hashlib.sha256(repr(recipe).encode())).hexdigest()
        thresholds = fit_thresholds(tagger, held_out.sample(TUNING_SAMPLE)) if tagger else None
        Card(recipe, lengths, thresholds, len(examples), digest).save(draft)
        draft.rename(work / MODEL)


def main(work: Path) -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        # The child of a worker that was killed may still be at its last step.
        with FileLock(work / "lock") if FIRST else nullcontext():
            if not (work / MODEL).exists():
                train(work)
    except torch.OutOfMemoryError:
        Progress("", error="The device ran out of memory. Lower device_batch or source_tokens.").tell()
    except (OSError, ValueError) as error:
        Progress("", error=str(error).partition("\n")[0]).tell()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
