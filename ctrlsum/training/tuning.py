"""Choosing the epochs and the beam size by cross-validation, as the NEWTS paper does."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from ctrlsum.control import Request
from ctrlsum.metrics.overlap import rouge
from ctrlsum.systems import load
from ctrlsum.training.card import Trial
from ctrlsum.training.examples import Example, Examples
from ctrlsum.training.launch import Progress
from ctrlsum.training.model import FIRST, make_model, wait_for_first
from ctrlsum.training.recipe import Recipe

STAGE = "cross-validation"
SAMPLE = 200


def cross_validate(recipe: Recipe, examples: Examples, work: Path) -> list[Trial]:
    """Each candidate's mean of ROUGE-1, 2 and L, on up to `SAMPLE` examples of each fold."""
    if len(set(examples.article_keys)) < recipe.folds:
        raise ValueError(f"{recipe.folds} folds need at least as many training articles.")
    trials = []
    for epochs in recipe.candidates("epochs"):
        folds = [_fold(replace(recipe, epochs=epochs), examples, fold, work) for fold in range(recipe.folds)]
        by_beams = zip(recipe.candidates("beams"), zip(*folds, strict=True), strict=True)
        trials += [Trial(epochs, beams, round(fmean(scores), 2)) for beams, scores in by_beams]
    return trials


def _fold(recipe: Recipe, examples: Examples, fold: int, work: Path) -> list[float]:
    """A score for each beam size. They are kept, so a resumed run skips the folds that it has done."""
    folder = work / f"fold-{fold}-epochs-{recipe.epochs}"
    kept = folder.with_suffix(".json")
    if not kept.exists():
        rest, held = examples.fold(fold, recipe.folds, recipe.seed)
        model = make_model(recipe, rest, held, folder, STAGE)
        if FIRST:
            scores = [
                _score(f"{model},backend=torch,beams={beams}", held) for beams in recipe.candidates("beams")
            ]
            (folder / "scores").write_text(json.dumps(scores))
            (folder / "scores").rename(kept)
            shutil.rmtree(folder)
        wait_for_first()
    return json.loads(kept.read_text())


def _request(example: Example) -> Request:
    if example.topic:
        return Request(example.article, "topic", example.topic.phrases)
    return Request(example.article)


def _score(name: str, held: Examples) -> float:
    system = load(name)
    cases = list(held.sample(SAMPLE))
    scores = []
    for start in range(0, len(cases), 16):
        Progress(STAGE, start, len(cases)).tell()  # The parent can cancel only when it gets a report.
        batch = cases[start : start + 16]
        requests = [_request(example) for example in batch]
        for example, output in zip(batch, system.summarize(requests), strict=True):
            found = rouge(example.reference, output.text)
            scores.append(100 * fmean(found[metric] for metric in ("rouge1", "rouge2", "rougeL")))
    return fmean(scores)
