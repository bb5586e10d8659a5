"""`accelerate launch -m ctrlsum.training WORK`: one process of the run that was prepared in WORK."""

import json
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import torch
import transformers
from filelock import FileLock

from ctrlsum.training.examples import Examples
from ctrlsum.training.launch import EXAMPLES, RECIPE, Progress
from ctrlsum.training.model import FIRST, make_model
from ctrlsum.training.recipe import Recipe
from ctrlsum.training.tuning import cross_validate


def train(work: Path) -> None:
    recipe = Recipe(**json.loads((work / RECIPE).read_text()))
    examples = Examples(work / EXAMPLES).share(recipe.share, recipe.seed)
    if not examples:
        raise ValueError("There is no example to train on.")
    trials = cross_validate(recipe, examples, work) if recipe.try_epochs or recipe.try_beams else []
    if chosen := max(trials, key=lambda trial: trial.rouge, default=None):
        recipe = replace(recipe, epochs=chosen.epochs, beams=chosen.beams)
    held_out = Examples(work / EXAMPLES, held_out=True) or examples
    make_model(recipe, examples, held_out, work, "summarizer", trials)


def main(work: Path) -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        # The child of a worker that was killed may still be at its last step.
        with FileLock(work / "lock") if FIRST else nullcontext():
            train(work)
    except torch.OutOfMemoryError:
        Progress("", error="The device ran out of memory. Lower device_batch or source_tokens.").tell()
    except (OSError, ValueError) as error:
        Progress("", error=str(error).partition("\n")[0]).tell()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
