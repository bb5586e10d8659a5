"""The job that trains a summarizer."""

import shutil
from collections.abc import Iterator
from dataclasses import asdict
from statistics import fmean

from annotate.actions.inputs import fix_training
from annotate.actions.training import finish_training, store_progress, work_folder
from annotate.formats.datasets import Record
from annotate.models import Training
from annotate.models.inputs import TrainingInputs
from annotate.queries.datasets import frozen_summaries
from annotate.queries.inputs import recorded
from annotate.queries.modelling import training_articles
from ctrlsum.control.topic import TopicBrief
from ctrlsum.training import Card, Example, Progress, Recipe, TrainingError, launch, prepare
from ctrlsum.training.launch import RECIPE
from modelsvc import artifacts
from modelsvc.runner import JobError, Run

POINTS = 250


def train(run: Run, training_id: int) -> None:
    """Train a model. The first attempt writes out the examples, and a later one resumes from a checkpoint."""
    training = Training.objects.get(pk=training_id)
    work = work_folder(training)
    if not (work / RECIPE).exists():
        if not training.release_id and not recorded(training, TrainingInputs):  # Release 0.1 queued it.
            with run.step():
                fix_training(training)
        prepare(work, Recipe(**training.recipe), _examples(training))
    run.log("Loading the models. The first run downloads them.")
    try:
        model = launch(work, Recorder(run, training))
    except TrainingError as error:
        raise JobError(str(error)) from error
    artifact = artifacts.write(
        "summarizer",
        lambda folder: shutil.copytree(model, folder, dirs_exist_ok=True),
        **asdict(Card.load(model)),
    )
    with run.finish():
        finish_training(training, artifact)
    shutil.rmtree(work)


def _examples(training: Training) -> Iterator[Example]:
    if not training.release:
        inputs = recorded(training, TrainingInputs)
        assert inputs
        train, validation = set(inputs.train), set(inputs.validation)
        rows = training_articles(training.corpus).values_list("pk", "text", "reference")
        for pk, text, reference in rows.iterator(500):
            if pk in train or pk in validation:
                yield Example(text, reference, held_out=pk in validation)
        return
    if not training.release.artifact:
        raise JobError("Its release has been withdrawn.")
    generic, seen = training.recipe["method"] == "highlights", set()
    for row in (row for row in frozen_summaries(training.release) if row["split"] != "test"):
        held_out = row["split"] == "validation"
        if not generic:
            yield Example(row["article"], row["summary"], held_out, _topic_of(row))
        elif row["reference"] and row["article_id"] not in seen:
            seen.add(row["article_id"])
            yield Example(row["article"], row["reference"], held_out)
    if generic and not seen:
        raise JobError("No training article of this release has a reference summary to learn from.")


def _topic_of(row: Record) -> TopicBrief:
    """A typed aspect or query has only its phrases, and a summary that had no request has not even those."""
    wording = (row.get(f"topic_{name}") or "" for name in ("words", "phrases", "sentence"))
    return TopicBrief(row.get("topic_id") or 0, *wording)


class Recorder:
    """Keeps a training's row up to date, with at most `POINTS` points for each stage."""

    def __init__(self, run: Run, training: Training) -> None:
        self.run, self.training = run, training
        self.losses: list[float] = []

    def __call__(self, now: Progress) -> None:
        self.run.progress(now.step, now.steps)
        curve = self.training.curve.setdefault(now.stage, [])
        if now.loss is not None:
            self.losses.append(now.loss)
            this_point = now.step * POINTS // now.steps
            previous_point = (now.step - 1) * POINTS // now.steps
            if this_point == previous_point:
                return
            curve.append([now.step, round(fmean(self.losses), 4)])
            self.losses.clear()
        elif now.begins:
            curve[:] = [point for point in curve if point[0] <= now.step]
            resumed = f", resumed at {now.step:,}" if now.step else ""
            self.run.log(f"The {now.stage}: {now.steps:,} steps{resumed}.")
        news = {name: value for name, value in asdict(now).items() if value not in (None, [])}
        if now.begins:
            news["seconds_left"] = None
        self.training.progress |= news
        with self.run.step():
            store_progress(self.training)
