"""Starting and discarding trainings."""

import shutil
from dataclasses import asdict
from pathlib import Path

from django.conf import settings
from django.db import IntegrityError, transaction

from annotate.actions import inputs
from annotate.actions.experiments import start_when_trained
from annotate.errors import Refused
from annotate.models import Corpus, Release, Training
from annotate.queries import installation
from annotate.queries.leakage import trainings_named
from annotate.queries.modelling import training_articles
from ctrlsum.systems.names import menu
from ctrlsum.training import TOPIC_METHODS, Recipe
from modelsvc import jobs
from modelsvc.models import Artifact


@transaction.atomic
def start_training(corpus: Corpus, name: str, recipe: Recipe, release: Release | None = None) -> Training:
    installation.require(installation.TRAINING)
    if (recipe.method in TOPIC_METHODS) != bool(release):
        raise Refused("The NEWTS methods are trained on a release, and the others on articles' references.")
    if not release and not training_articles(corpus).filter(split="train").exists():
        raise Refused("No article of the training split has a reference summary. Upload some that do.")
    if name.lower() in menu() or set(name) & set(",/:"):
        raise Refused("That name could be taken for another system's. Choose one without , / or :.")
    if corpus.project.chat_presets.filter(name__iexact=name).exists():
        raise Refused(f"There is already a model named “{name}”.")
    try:
        training = corpus.trainings.create(
            project=corpus.project, name=name, recipe=asdict(recipe), release=release
        )
    except IntegrityError as error:
        raise Refused(f"There is already a model named “{name}”.") from error
    if not release:
        inputs.fix_training(training)
    training.job = jobs.enqueue("train", title=f"Train “{name}”", scope=corpus.scope, training_id=training.pk)
    training.save(update_fields=["job"])
    return training


@transaction.atomic
def discard(training: Training) -> None:
    """Free the name and the checkpoints of a training that stopped short."""
    job, folder = training.job, work_folder(training)
    if training.artifact_id or not job or job.active:
        raise Refused("Only a training that has failed or was cancelled can be discarded.")
    waiting = list(training.experiments.all())
    for experiment in waiting:
        for name, model in trainings_named(training.project_id, experiment.systems).items():
            if model == training:
                experiment.systems.remove(name)
                experiment.failures[name] = "Its training was discarded."
        experiment.save(update_fields=["systems", "failures"])
    training.delete()
    for experiment in waiting:
        start_when_trained(experiment.pk)
    job.delete()
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))


def work_folder(training: Training) -> Path:
    return settings.HOME / "training" / str(training.pk)


def store_progress(training: Training) -> None:
    training.save(update_fields=["curve", "progress"])


def finish_training(training: Training, model: Artifact) -> None:
    """Keep the trained model, and start the experiments that were waiting for it."""
    model.save()
    training.artifact = model
    training.save(update_fields=["artifact"])
    for pk in training.experiments.order_by("pk").values_list("pk", flat=True):
        start_when_trained(pk)
